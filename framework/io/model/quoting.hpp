#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nef::reader {

struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Returns the values in `yaml` whose brackets, braces or commas YAML parses as flow syntax, as in
/// `{pre: a[0]}` and `output: [1, 0] * t`. The spans are sorted, and each is within one line.
std::vector<TextSpan> find_unquoted_values(std::string_view yaml);

/// Returns the offset of the first bracket or brace that exceeds `limits::max_yaml_depth`, if any.
std::optional<std::size_t> find_depth_overflow(std::string_view yaml);

/// Returns the `range` of `yaml`, with double quotes around each of `values`, which must be sorted
/// and within `range`.
std::string insert_quotes(std::string_view yaml, TextSpan range, std::span<const TextSpan> values);

} // namespace nef::reader
