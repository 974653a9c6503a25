#pragma once

#include "framework/expression/emitter.hpp"
#include "framework/expression/tree.hpp"

#include <functional>

namespace nef::expression {

/// Maps an index into `Formula::Tree::names` to the value of that name.
using Resolver = std::function<SymbolicValue(std::size_t)>;

/// Compiles `tree` and returns its value. Calls `resolve` at most once for each name, and never
/// from the untaken branch of a constant condition. Throws ExpressionError.
SymbolicValue compile(const Formula::Tree& tree, InstructionEmitter& emitter,
                      const Resolver& resolve);

} // namespace nef::expression
