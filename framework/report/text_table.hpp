#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nef {

/// Formats `rows` in aligned columns. `alignment` has 'l' (left) or 'r' (right) for each column.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view alignment, std::string_view indent = {});

} // namespace nef
