#include "framework/expression/lexer.hpp"

#include "framework/expression/expression_error.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

namespace nef::expression {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords{"if"sv, "else"sv, "and"sv, "or"sv, "not"sv, "None"sv};
constexpr std::array symbols{"**"sv, "//"sv, "<="sv, ">="sv, "=="sv, "!="sv, "+"sv, "-"sv,
                             "*"sv,  "/"sv,  "%"sv,  "@"sv,  "^"sv,  "<"sv,  ">"sv, "("sv,
                             ")"sv,  "["sv,  "]"sv,  ","sv,  ":"sv,  "."sv,  "="sv};

/// Common invalid operators, each with the replacement that the error message suggests.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> operator_substitutions{
    {{"−", "-"},
     {"–", "-"},
     {"×", "*"},
     {"·", "*"},
     {"÷", "/"},
     {"≤", "<="},
     {"≥", ">="},
     {"≠", "!="},
     {"²", "**2"},
     {"³", "**3"},
     {"&", "and"},
     {"|", "or"},
     {"!", "not"},
     {"~", "not"},
     {"?", "a if condition else b"}}};

struct Utf8Character {
  char32_t code_point = 0;
  std::size_t byte_count = 0;
};

/// Decodes the first UTF-8 character of `text`, which must not be empty.
Utf8Character decode_first_character(std::string_view text) {
  const auto lead_byte = static_cast<unsigned char>(text.front());
  if (lead_byte < 0x80) {
    return {lead_byte, 1};
  }
  const std::size_t byte_count = lead_byte < 0xE0 ? 2 : lead_byte < 0xF0 ? 3 : 4;
  bool is_valid = lead_byte >= 0xC2 && lead_byte <= 0xF4 && byte_count <= text.size();
  char32_t code_point = lead_byte & (0x7F >> byte_count);
  for (std::size_t k = 1; is_valid && k < byte_count; ++k) {
    const auto byte = static_cast<unsigned char>(text[k]);
    is_valid = (byte & 0xC0) == 0x80;
    code_point = (code_point << 6) | (byte & 0x3F);
  }
  if (!is_valid) {
    reject_expression(ErrorCode::syntax, "the text is not valid UTF-8; save the file as UTF-8");
  }
  return {code_point, byte_count};
}

bool is_in_range(char32_t code_point, char32_t first, char32_t last) {
  return code_point >= first && code_point <= last;
}
bool is_digit(char32_t code_point) { return is_in_range(code_point, '0', '9'); }

bool is_space(char32_t code_point) {
  return code_point == ' ' || is_in_range(code_point, '\t', '\r') || code_point == 0xA0 ||
         code_point == 0x3000 || is_in_range(code_point, 0x2000, 0x200A) || code_point == 0x202F;
}

/// Returns whether `code_point` can start a name, independently of the locale. Non-ASCII code
/// points are letters, except in the punctuation and operator blocks.
bool is_letter(char32_t code_point) {
  if (code_point < 0xC0) {
    return is_in_range(code_point, 'a', 'z') || is_in_range(code_point, 'A', 'Z') ||
           code_point == '_' || code_point == U'µ';
  }
  if (is_in_range(code_point, 0x2000, 0x2BFF)) {
    // Joiners, subscripts and letter-like symbols are letters.
    return is_in_range(code_point, 0x200C, 0x200D) || is_in_range(code_point, 0x2080, 0x209C) ||
           is_in_range(code_point, 0x2100, 0x214F);
  }
  return code_point != U'×' && code_point != U'÷' && !is_in_range(code_point, 0x3000, 0x3003) &&
         !is_in_range(code_point, 0xFF01, 0xFF0F);
}

bool is_name_character(char32_t code_point) {
  return is_letter(code_point) || is_digit(code_point);
}

/// Returns the length in bytes of the longest prefix of `text` whose characters satisfy
/// `predicate`.
std::size_t count_prefix_bytes(std::string_view text, bool (*predicate)(char32_t)) {
  std::size_t length = 0;
  while (length < text.size()) {
    const Utf8Character next = decode_first_character(text.substr(length));
    if (!predicate(next.code_point)) {
      break;
    }
    length += next.byte_count;
  }
  return length;
}

bool has_digit_at(std::string_view text, std::size_t offset) {
  return offset < text.size() && is_digit(text[offset]);
}

bool has_one_of_at(std::string_view text, std::size_t offset, std::string_view choices) {
  return offset < text.size() && choices.find(text[offset]) != std::string_view::npos;
}

/// Returns the end offset of the digits that start at `offset`. Single underscores may separate
/// them.
std::size_t skip_digits(std::string_view text, std::size_t offset) {
  while (has_digit_at(text, offset)) {
    offset += has_one_of_at(text, offset + 1, "_") && has_digit_at(text, offset + 2) ? 2 : 1;
  }
  return offset;
}

Token read_number(std::string_view text) {
  const std::size_t integer_end = skip_digits(text, 0);
  std::size_t end = integer_end;
  if (has_one_of_at(text, end, ".")) {
    end = skip_digits(text, end + 1);
  }
  if (has_one_of_at(text, end, "eE")) {
    const std::size_t exponent = end + (has_one_of_at(text, end + 1, "+-") ? 2 : 1);
    end = has_digit_at(text, exponent) ? skip_digits(text, exponent) : end;
  }
  Token token{end == integer_end ? Token::Kind::integer : Token::Kind::real, text.substr(0, end)};
  std::string digits(token.text);
  std::erase(digits, '_');
  if (std::from_chars(digits.data(), digits.data() + digits.size(), token.number).ec !=
      std::errc()) {
    reject_expression(ErrorCode::invalid_value, "{} is beyond the range of double precision",
                      make_excerpt(token.text));
  }
  return token;
}

[[noreturn]] void reject_character(std::string_view text) {
  const Utf8Character first = decode_first_character(text);
  const std::string_view character_text = text.substr(0, first.byte_count);
  for (const auto& [invalid_symbol, replacement] : operator_substitutions) {
    if (character_text == invalid_symbol) {
      reject_expression(ErrorCode::syntax, "'{}' is not an operator; write '{}'", invalid_symbol,
                        replacement);
    }
  }
  reject_expression(ErrorCode::syntax, "invalid character '{}' (U+{:04X}) in an expression",
                    make_excerpt(character_text), static_cast<unsigned>(first.code_point));
}

Token scan_token(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  if (has_digit_at(text, text.front() == '.' ? 1 : 0)) {
    return read_number(text);
  }
  if (const std::size_t length = count_prefix_bytes(text, is_name_character); length > 0) {
    const std::string_view identifier = text.substr(0, length);
    const bool is_keyword = std::ranges::find(keywords, identifier) != keywords.end();
    return {is_keyword ? Token::Kind::symbol : Token::Kind::name, identifier};
  }
  for (const std::string_view symbol : symbols) {
    if (text.starts_with(symbol)) {
      return {Token::Kind::symbol, text.substr(0, symbol.size())};
    }
  }
  reject_character(text);
}

} // namespace

Token consume_token(std::string_view& text) {
  text.remove_prefix(count_prefix_bytes(text, is_space));
  const Token token = scan_token(text);
  text.remove_prefix(token.text.size());
  return token;
}

} // namespace nef::expression
