#pragma once

#include "framework/core/size_limit.hpp"
#include <nef/program.hpp>

#include <optional>
#include <span>
#include <vector>

namespace nef::expression {

/// Maximum number of values in one expression, including intermediate results.
constexpr Index max_values = scale_size_limit(Index{1} << 28);
/// Maximum number of multiplications in one matrix product.
constexpr Index max_products = scale_size_limit(Index{1} << 33);
constexpr Index max_rank = 8;

/// The value of a subexpression: a constant, or the result of an instruction.
struct SymbolicValue {
  Shape shape{};
  Array constant{}; ///< Row-major values. `constant.shape()` may differ from `shape`.
  Index instruction = -1;

  static SymbolicValue from_constant(const Array& value) { return {value.shape(), value}; }
  bool is_constant() const { return constant.has_value(); }
  Index size() const { return count_elements(shape); }
  Index get_rank() const { return std::ssize(shape); }
  SymbolicValue reshape(Shape other_shape) const {
    return {std::move(other_shape), constant, instruction};
  }
  /// Returns the value if this is a constant of size 1.
  std::optional<double> get_scalar() const;
  /// Returns the value of an integer constant of size 1. Otherwise throws an ExpressionError whose
  /// message starts with `description`.
  Index require_integer(const char* description) const;
};

/// Implements NumPy's operations on symbolic values. An operation on constants is evaluated
/// immediately; any other appends instructions to the program. Methods throw ExpressionError.
class InstructionEmitter {
public:
  /// Emits a run-time variable. `op` is Op::input, Op::time or Op::dt.
  SymbolicValue emit_variable(Op op, Shape shape);
  SymbolicValue emit_elementwise(Op op, std::vector<SymbolicValue> operands);
  SymbolicValue broadcast(const SymbolicValue& input, const Shape& shape);
  /// Reduces `input` over `axis`, which may be negative, or over all axes if `axis` is empty.
  SymbolicValue reduce(Op op, const SymbolicValue& input, std::optional<Index> axis = {});
  SymbolicValue matmul(const SymbolicValue& a, const SymbolicValue& b);
  /// Reorders axes: axis k of the result is axis `order[k]` of `input`.
  SymbolicValue permute(const SymbolicValue& input, std::span<const Index> order);
  SymbolicValue transpose(const SymbolicValue& input);
  /// Concatenates `inputs` along the first axis. A scalar is treated as a vector of size 1.
  SymbolicValue concatenate(std::span<const SymbolicValue> inputs);

  /// Sets the size and operands of `instruction`, emits or folds it, and returns its result, which
  /// has the shape `shape`.
  SymbolicValue emit(Instruction instruction, Shape shape, std::span<const SymbolicValue> operands);
  /// Returns `start` + dot(`strides`, index) for each index into `shape`, in row-major order.
  std::vector<Index> compute_offsets(const Shape& shape, std::span<const Index> strides,
                                     Index start = 0);
  /// Returns the element count of `shape`, and counts it toward `max_values`. Call before
  /// allocating.
  Index reserve(const Shape& shape);

  /// Returns a program of the instructions that `result` depends on.
  Program finish(const SymbolicValue& result) &&;

private:
  Index get_or_emit_instruction(const SymbolicValue& input);

  std::vector<Instruction> instructions_;
  Index reserved_value_count_ = 0;
};

/// Returns the row-major stride of each axis of `shape`, in elements.
std::vector<Index> compute_strides(const Shape& shape);

} // namespace nef::expression
