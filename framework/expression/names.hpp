#pragma once

#include <nef/expression.hpp>

#include <span>
#include <string>
#include <string_view>

namespace nef::expression {

/// Returns the value of `name` in `scope`, or else of the built-in constant `name`. Otherwise
/// throws an ExpressionError that suggests the most similar name from `scope` and `variables`.
Array find_constant(std::string_view name, const Scope& scope,
                    std::span<const std::string_view> variables = {});

} // namespace nef::expression
