#pragma once

#include "framework/expression/excerpt.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace nef::expression {

/// An error in an expression, without the source text. It does not derive from ModelError, so that
/// a ModelError thrown by a Scope propagates unchanged.
class ExpressionError : public Error {
public:
  using Error::Error;
};

template <class... Arguments>
[[noreturn]] void reject_expression(ErrorCode code, fmt::format_string<Arguments...> format,
                                    Arguments&&... arguments) {
  throw ExpressionError(code, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Calls `action`. Rethrows an ExpressionError as a ModelError that has the same code and quotes
/// `text`.
template <class Action> auto with_expression_context(std::string_view text, const Action& action) {
  try {
    return action();
  } catch (const ExpressionError& error) {
    throw ModelError(error.code(), fmt::format("in '{}': {}", make_excerpt(text), error.what()));
  }
}

} // namespace nef::expression
