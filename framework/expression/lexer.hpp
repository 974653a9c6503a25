#pragma once

#include <cstdint>
#include <string_view>

namespace nef::expression {

struct Token {
  enum class Kind : std::uint8_t { end, integer, real, name, symbol };

  Kind kind = Kind::end; ///< Keywords are symbols.
  std::string_view text{};
  double number = 0;
};

/// Removes the first token from `text` and returns it. Throws ExpressionError.
Token consume_token(std::string_view& text);

} // namespace nef::expression
