#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nef::cli {

/// Splits `list` at the commas outside brackets and YAML quotes, and trims whitespace from each
/// item.
std::vector<std::string> split_list(std::string_view list);

} // namespace nef::cli
