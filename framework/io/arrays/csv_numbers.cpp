#include "framework/io/arrays/csv_numbers.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/arrays/csv_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>

namespace nef {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view unicode_minus = "−";

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  for (char& character : result) {
    character =
        character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
  }
  return result;
}

std::string_view strip_sign(std::string_view cell) {
  if (cell.starts_with(unicode_minus)) {
    return cell.substr(unicode_minus.size());
  }
  return cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
}

std::optional<double> parse_double(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_fully_parsed = error == std::errc() && end == text.data() + text.size();
  return is_fully_parsed ? std::optional(value) : std::nullopt;
}

bool starts_with_fullwidth_digit(std::string_view text) {
  const std::string_view first = text.substr(0, std::string_view("０").size());
  return first >= "０" && first <= "９";
}

/// Returns whether `mark` is at the position of a thousands separator in `cell`, as in 12,345.
bool may_be_thousands_separator(std::string_view cell, char mark) {
  const std::string_view number = strip_sign(cell);
  const std::size_t offset = number.find_first_not_of(digits);
  return offset >= 1 && offset <= 3 && number[offset] == mark && number.front() != '0' &&
         number.size() == offset + 4 && number.find_first_not_of(digits, offset + 1) == npos;
}

} // namespace

std::optional<double> parse_cell(std::string_view cell) {
  if (const std::optional<double> value = parse_double(cell)) {
    return value;
  }
  std::string text = to_lower_case(strip_sign(cell));
  if (text.size() == cell.size() && (text == "true" || text == "false")) {
    return text == "true" ? 1 : 0;
  }
  std::ranges::replace(text, ',', '.');
  const bool is_negative = cell.starts_with('-') || cell.starts_with(unicode_minus);
  return parse_double((is_negative ? "-" : text.starts_with('-') ? "+" : "") + text);
}

bool is_label(std::string_view cell) {
  constexpr std::string_view missing_value_tokens[] = {"",     "na",   "n/a", "<na>",
                                                       "null", "none", "?"};
  const std::string text = to_lower_case(strip_sign(cell));
  if (std::ranges::find(missing_value_tokens, text) != std::end(missing_value_tokens) ||
      text.starts_with('#') || starts_with_fullwidth_digit(text) || parse_cell(cell)) {
    return false;
  }
  const auto is_letter = [](char character) {
    return (character >= 'a' && character <= 'z') || static_cast<unsigned char>(character) >= 0x80;
  };
  if (text.find_first_of(digits) == npos) {
    return true;
  }
  const bool starts_like_number = text.find_first_of("0123456789.,") == 0;
  return starts_like_number ? text.find(' ') != npos && std::ranges::count_if(text, is_letter) > 2
                            : std::ranges::any_of(text, is_letter);
}

void DecimalSeparatorValidator::record_cell(std::string_view cell, int line) {
  const auto record_separator = [&](char character, SeparatorUse& mark) {
    if (!mark.is_unambiguous && cell.find(character) != npos) {
      mark = mark.line == 0 ? SeparatorUse{cell, line} : mark;
      mark.is_unambiguous = !may_be_thousands_separator(cell, character);
    }
  };
  record_separator('.', point_);
  record_separator(',', comma_);
}

void DecimalSeparatorValidator::check(char separator) const {
  if (point_.line > 0 && comma_.line > 0) {
    reject_line(ErrorCode::ambiguous_file, comma_.line,
                fmt::format("'{}' has a comma, but '{}' on line {} has a point; use one decimal "
                            "separator, and no thousands separators",
                            make_excerpt(comma_.first_cell), make_excerpt(point_.first_cell),
                            point_.line));
  }
  // Points are thousands separators only in the locales whose CSV files use semicolons.
  const SeparatorUse& mark = comma_.line > 0 || separator != ';' ? comma_ : point_;
  if (mark.line > 0 && !mark.is_unambiguous) {
    reject_line(
        ErrorCode::ambiguous_file, mark.line,
        fmt::format("'{0}' could contain a decimal or a thousands separator; write {0}0 for a "
                    "decimal separator, or else save the file without thousands separators",
                    mark.first_cell));
  }
}

} // namespace nef
