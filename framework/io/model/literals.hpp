#pragma once

#include <nef/array.hpp>

#include <optional>
#include <string_view>

// Locale-independent parsers of YAML 1.2 scalars. Each returns nullopt for any other text.
namespace nef::reader {

std::optional<bool> parse_boolean_literal(std::string_view text);
std::optional<Index> parse_integer_literal(std::string_view text);
/// Also accepts `.inf` and `.nan`, and true and false as 1 and 0.
std::optional<double> parse_number_literal(std::string_view text);

/// Returns the nearest integer, or nullopt if its magnitude exceeds 2^53 or `value` differs from it
/// by more than 1e-9. The tolerance allows for rounding errors, as in `0.3/0.1`.
std::optional<Index> to_integer(double value);

} // namespace nef::reader
