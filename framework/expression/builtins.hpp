#pragma once

#include "framework/expression/emitter.hpp"
#include "framework/expression/tree.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace nef::expression {

struct Arguments {
  std::vector<SymbolicValue> values{};
  std::optional<Index> axis{};

  const SymbolicValue& operator[](std::size_t index) const { return values[index]; }
  std::size_t size() const { return values.size(); }
};

bool is_builtin(std::string_view name);
/// Returns the index of the built-in function `name`. Throws ExpressionError, with a suggestion, if
/// `name` is unknown.
std::size_t find_builtin(std::string_view name);
/// Throws ExpressionError if the function of `call` does not accept its argument count or `axis`.
void check_arguments(const SyntaxNode& call);
/// Returns whether the function has the result type int in Python.
bool returns_integer(std::size_t builtin_index);
SymbolicValue call_builtin(std::size_t builtin_index, InstructionEmitter& emitter,
                           const Arguments& arguments);

} // namespace nef::expression
