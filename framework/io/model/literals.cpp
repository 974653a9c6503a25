#include "framework/io/model/literals.hpp"

#include <charconv>
#include <cmath>
#include <limits>

namespace nef::reader {
namespace {

template <class T, class... Base>
std::optional<T> parse_exact(std::string_view text, Base... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [parse_end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && parse_end == end ? std::optional(value) : std::nullopt;
}

} // namespace

std::optional<bool> parse_boolean_literal(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") {
    return true;
  }
  if (text == "false" || text == "False" || text == "FALSE") {
    return false;
  }
  return {};
}

std::optional<Index> parse_integer_literal(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0o")) {
    return parse_exact<Index>(text.substr(2), text[1] == 'x' ? 16 : 8);
  }
  return parse_exact<Index>(text.substr(text.starts_with('+') ? 1 : 0), 10);
}

std::optional<double> parse_number_literal(std::string_view text) {
  if (const auto boolean = parse_boolean_literal(text)) {
    return *boolean ? 1 : 0;
  }
  if (const auto integer = parse_integer_literal(text)) {
    return static_cast<double>(*integer);
  }
  const double sign = text.starts_with('-') ? -1 : 1;
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (text == ".inf" || text == ".Inf" || text == ".INF") {
    return sign * std::numeric_limits<double>::infinity();
  }
  if (text == ".nan" || text == ".NaN" || text == ".NAN") {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // from_chars would also accept identifiers such as "infinity", which may name params.
  const auto value =
      text.find_first_of("0123456789.") == 0 ? parse_exact<double>(text) : std::nullopt;
  return value ? std::optional(sign * *value) : std::nullopt;
}

std::optional<Index> to_integer(double value) {
  constexpr double max_exact_integer = 0x1p53;
  const double nearest = std::round(value);
  if (std::abs(nearest) <= max_exact_integer && std::abs(value - nearest) <= 1e-9) {
    return static_cast<Index>(nearest);
  }
  return {};
}

} // namespace nef::reader
