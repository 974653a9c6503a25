#include "framework/expression/emitter.hpp"

#include "framework/expression/expression_error.hpp"
#include "framework/expression/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nef::expression {
namespace {

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& other_shape = a.size() >= b.size() ? b : a;
  auto extent = result.end() - std::ssize(other_shape);
  for (const Index other_extent : other_shape) {
    if (*extent == 1) {
      *extent = other_extent;
    } else if (other_extent != 1 && other_extent != *extent) {
      reject_expression(
          ErrorCode::shape_mismatch,
          "cannot broadcast {} with {}; the sizes of each axis must match, or one must be 1",
          format_shape(a), format_shape(b));
    }
    ++extent;
  }
  return result;
}

/// Evaluates `instruction` on constant `operands`, with the same kernel as at run time.
Array fold_constants(const Instruction& instruction, std::span<const SymbolicValue> operands) {
  std::vector<double> values;
  if (instruction.op == Op::concatenate) {
    values.reserve(instruction.size);
    for (const SymbolicValue& operand : operands) {
      const std::span<const double> operand_values = operand.constant.values();
      values.insert(values.end(), operand_values.begin(), operand_values.end());
    }
    return values;
  }
  values.resize(instruction.size);
  KernelCall call{.instruction = &instruction, .out = values.data(), .size = instruction.size};
  std::ranges::transform(operands, call.operands.begin(), [](const SymbolicValue& operand) {
    return Operand::make_constant(operand.constant.values().data(), operand.constant.size());
  });
  select_kernel(instruction.op, instruction.size == 1)(call);
  return values;
}

Shape drop_first_axis(const Shape& shape) { return {shape.begin() + !shape.empty(), shape.end()}; }

} // namespace

std::optional<double> SymbolicValue::get_scalar() const {
  return constant.size() == 1 ? std::optional(constant[0]) : std::nullopt;
}

Index SymbolicValue::require_integer(const char* description) const {
  if (!is_constant()) {
    reject_expression(ErrorCode::invalid_value,
                      "{} must be a constant, because array shapes are fixed at compile time",
                      description);
  }
  if (size() != 1) {
    reject_expression(ErrorCode::shape_mismatch, "{} must be a scalar, got {}", description,
                      format_shape(shape));
  }
  if (constant[0] != std::floor(constant[0])) {
    reject_expression(ErrorCode::invalid_value, "{} must be an integer, got {}; use floor or round",
                      description, constant[0]);
  }
  constexpr double max_exact_integer = 0x1p53;
  return static_cast<Index>(std::clamp(constant[0], -max_exact_integer, max_exact_integer));
}

std::vector<Index> compute_strides(const Shape& shape) {
  std::vector<Index> strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), Index{1}, std::multiplies());
  return strides;
}

Index InstructionEmitter::reserve(const Shape& shape) {
  if (std::ssize(shape) > max_rank) {
    reject_expression(ErrorCode::limit_exceeded, "an array has {} axes, but the limit is {}",
                      shape.size(), max_rank);
  }
  double bound = 1; // Empty axes count as 1, so that strides cannot overflow either.
  for (const Index extent : shape) {
    bound *= static_cast<double>(std::max<Index>(extent, 1));
  }
  if (bound > static_cast<double>(max_values - reserved_value_count_)) {
    reject_expression(ErrorCode::limit_exceeded,
                      "the expression needs more than {} values; read large arrays from a file",
                      max_values);
  }
  reserved_value_count_ += static_cast<Index>(bound);
  return count_elements(shape);
}

std::vector<Index> InstructionEmitter::compute_offsets(const Shape& shape,
                                                       std::span<const Index> strides,
                                                       Index start) {
  std::vector<Index> result(reserve(shape), start);
  if (result.empty()) {
    return result;
  }
  Index filled_count = 1;
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    for (Index k = filled_count; k < filled_count * shape[axis]; ++k) {
      result[k] = result[k - filled_count] + strides[axis];
    }
    filled_count *= shape[axis];
  }
  return result;
}

Index InstructionEmitter::get_or_emit_instruction(const SymbolicValue& input) {
  if (!input.is_constant()) {
    return input.instruction;
  }
  instructions_.push_back({.size = input.size(), .values = input.constant.reshape(input.shape)});
  return std::ssize(instructions_) - 1;
}

SymbolicValue InstructionEmitter::emit_variable(Op op, Shape shape) {
  instructions_.push_back({.op = op, .size = reserve(shape)});
  return {.shape = std::move(shape), .instruction = std::ssize(instructions_) - 1};
}

SymbolicValue InstructionEmitter::emit(Instruction instruction, Shape shape,
                                       std::span<const SymbolicValue> operands) {
  instruction.size = reserve(shape);
  if (instruction.size == 0) {
    return SymbolicValue::from_constant(Array::zeros(shape));
  }
  if (std::ranges::all_of(operands, &SymbolicValue::is_constant)) {
    return {std::move(shape), fold_constants(instruction, operands)};
  }
  for (const SymbolicValue& operand : operands) {
    if (operand.size() > 0) {
      instruction.operands.push_back(get_or_emit_instruction(operand));
    }
  }
  instructions_.push_back(std::move(instruction));
  return {.shape = std::move(shape), .instruction = std::ssize(instructions_) - 1};
}

SymbolicValue InstructionEmitter::broadcast(const SymbolicValue& input, const Shape& shape) {
  std::vector<Index> strides = compute_strides(input.shape);
  for (Index axis = 0; axis < input.get_rank(); ++axis) {
    strides[axis] = input.shape[axis] == 1 ? 0 : strides[axis];
  }
  strides.insert(strides.begin(), shape.size() - strides.size(), 0);
  return emit({.op = Op::gather, .positions = compute_offsets(shape, strides)}, shape, {&input, 1});
}

SymbolicValue InstructionEmitter::emit_elementwise(Op op, std::vector<SymbolicValue> operands) {
  Shape shape;
  for (const SymbolicValue& operand : operands) {
    shape = broadcast_shapes(shape, operand.shape);
  }
  if (op == Op::power && operands[1].get_scalar() == 2) {
    op = Op::multiply;
    operands[1] = operands[0];
  } else if (op == Op::power && operands[1].get_scalar() == 0.5) {
    op = Op::sqrt;
    operands.pop_back();
  }
  for (SymbolicValue& operand : operands) {
    if (operand.size() != 1 && operand.size() != count_elements(shape)) {
      operand = broadcast(operand, shape);
    }
  }
  return emit({.op = op}, std::move(shape), operands);
}

SymbolicValue InstructionEmitter::permute(const SymbolicValue& input,
                                          std::span<const Index> order) {
  if (std::ranges::is_sorted(order)) {
    return input;
  }
  const std::vector<Index> old_strides = compute_strides(input.shape);
  Shape shape;
  std::vector<Index> strides;
  for (const Index axis : order) {
    shape.push_back(input.shape[axis]);
    strides.push_back(old_strides[axis]);
  }
  return emit({.op = Op::gather, .positions = compute_offsets(shape, strides)}, shape, {&input, 1});
}

SymbolicValue InstructionEmitter::transpose(const SymbolicValue& input) {
  std::vector<Index> order(input.shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  return permute(input, order);
}

SymbolicValue InstructionEmitter::reduce(Op op, const SymbolicValue& input,
                                         std::optional<Index> axis) {
  SymbolicValue segments = input.reshape({input.size()});
  if (axis) {
    if (*axis < -input.get_rank() || *axis >= input.get_rank()) {
      reject_expression(ErrorCode::index_out_of_range, "axis {} is out of range for {}", *axis,
                        format_shape(input.shape));
    }
    std::vector<Index> order(input.shape.size());
    std::iota(order.begin(), order.end(), 0);
    const auto reduced_axis = (*axis < 0 ? order.end() : order.begin()) + *axis;
    std::rotate(reduced_axis, reduced_axis + 1, order.end());
    segments = permute(input, order);
  }
  const Index length = segments.shape.back();
  const Shape shape(segments.shape.begin(), segments.shape.end() - 1);
  if (length > 0) {
    return emit({.op = op, .length = length}, shape, {&segments, 1});
  }
  if (op != Op::sum && op != Op::product) {
    reject_expression(ErrorCode::invalid_value, "an empty array has no minimum or maximum");
  }
  return broadcast(SymbolicValue::from_constant(op == Op::sum ? 0.0 : 1.0), shape);
}

SymbolicValue InstructionEmitter::matmul(const SymbolicValue& a, const SymbolicValue& b) {
  if (a.get_rank() == 0 || b.get_rank() == 0 || a.get_rank() > 2 || b.get_rank() > 2) {
    reject_expression(ErrorCode::shape_mismatch,
                      "a matrix product requires vectors or matrices, got {} and {}; use * to "
                      "multiply by a scalar",
                      format_shape(a.shape), format_shape(b.shape));
  }
  const Index length = a.shape.back();
  if (length != b.shape.front()) {
    reject_expression(
        ErrorCode::shape_mismatch,
        "cannot take the matrix product of {} and {}; the inner sizes, {} and {}, must match",
        format_shape(a.shape), format_shape(b.shape), length, b.shape.front());
  }
  if (a.is_constant() && !b.is_constant() && a.get_rank() == 2 && b.get_rank() == 1) {
    return matmul(b, transpose(a)); // Same sums, but vectorized across the outputs.
  }
  Shape shape(a.shape.begin(), a.shape.end() - 1);
  shape.insert(shape.end(), b.shape.begin() + 1, b.shape.end());
  if (length == 0) {
    return broadcast(SymbolicValue::from_constant(0.0), shape);
  }
  if (count_elements(shape) > max_products / length) {
    reject_expression(ErrorCode::limit_exceeded,
                      "the matrix product of {} and {} exceeds the limit of {} multiplications; "
                      "read the result from a file",
                      format_shape(a.shape), format_shape(b.shape), max_products);
  }
  return emit({.op = Op::matmul, .length = length}, shape, std::array{a, b});
}

SymbolicValue InstructionEmitter::concatenate(std::span<const SymbolicValue> inputs) {
  Shape shape = inputs.empty() ? Shape() : drop_first_axis(inputs.front().shape);
  Index length = 0;
  for (const SymbolicValue& input : inputs) {
    if (drop_first_axis(input.shape) != shape) {
      reject_expression(ErrorCode::shape_mismatch, "cannot concatenate {} and {} in one list",
                        format_shape(inputs.front().shape), format_shape(input.shape));
    }
    length += input.shape.empty() ? 1 : input.shape.front();
  }
  shape.insert(shape.begin(), length);
  return inputs.size() == 1 ? inputs.front().reshape(shape)
                            : emit({.op = Op::concatenate}, shape, inputs);
}

Program InstructionEmitter::finish(const SymbolicValue& result) && {
  const Index last_index = get_or_emit_instruction(result);
  std::vector<bool> is_live(last_index + 1);
  is_live[last_index] = true;
  for (Index index = last_index; index >= 0; --index) {
    for (const Index operand : instructions_[index].operands) {
      is_live[operand] = is_live[operand] || is_live[index];
    }
  }
  Program program;
  std::vector<Index> new_index(last_index + 1);
  for (Index index = 0; index <= last_index; ++index) {
    if (is_live[index]) {
      for (Index& operand : instructions_[index].operands) {
        operand = new_index[operand];
      }
      new_index[index] = std::ssize(program.instructions);
      program.instructions.push_back(std::move(instructions_[index]));
    }
  }
  return program;
}

} // namespace nef::expression
