#pragma once

#include "framework/expression/emitter.hpp"

#include <optional>
#include <span>
#include <variant>

namespace nef::expression {

struct NewAxis {};

struct Slice {
  std::optional<Index> start{};
  std::optional<Index> stop{};
  std::optional<Index> step{};
};

/// One comma-separated item of a subscript. A SymbolicValue is an index or an array of indices.
using Subscript = std::variant<NewAxis, Slice, SymbolicValue>;

/// Emits NumPy's `array[subscripts]`. An invalid non-constant index throws at run time only in rows
/// where `active_mask` is not 0.
SymbolicValue emit_subscript(InstructionEmitter& emitter, const SymbolicValue& array,
                             std::span<const Subscript> subscripts,
                             const SymbolicValue& active_mask);

} // namespace nef::expression
