#pragma once

#include <nef/array.hpp>

#include <cstdint>
#include <vector>

namespace nef {

/// The operation of an Instruction. Below, a, b and c are its operands, which are flat vectors.
enum class Op : std::uint8_t {
  // No operands.
  constant, ///< The elements of `values`.
  input,    ///< The entire input vector x.
  time,
  dt,

  // Rearrangements.
  gather,      ///< result[k] = a[positions[k]].
  concatenate, ///< Any number of operands, in order.
  lookup,      ///< result[k] = a[positions[k] + b[k]], where b has `size` values or one.
  index, ///< a[k] as an index into `length` items. An invalid index is an error unless b[0] is 0.

  // Reductions: result[k] is computed from the k-th block of `length` elements of a.
  sum,
  product,
  reduce_min,
  reduce_max,
  argmin,
  argmax,

  /// Row-major a (rows x length) times b (length x columns), where columns = b's size / length.
  matmul,

  // The remaining operations are elementwise, with NumPy's semantics. Each operand has `size`
  // elements or one.
  select, ///< b if a is not 0, otherwise c.

  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power, ///< a**2 is compiled to a*a, and a**0.5 to sqrt(a).
  minimum,
  maximum,
  arctan2,
  hypot,
  less,
  less_equal,
  equal,
  not_equal,

  negate,
  abs,
  sign,
  floor,
  ceil,
  round,
  trunc,
  sqrt,
  exp,
  expm1,
  log,
  log1p,
  log2,
  log10,
  sin,
  cos,
  tan,
  arcsin,
  arccos,
  arctan,
  sinh,
  cosh,
  tanh,
};

/// One operation, whose result has `size` elements. Op describes the use of the other members.
struct Instruction {
  Op op = Op::constant;
  Index size = 0;
  std::vector<Index> operands{}; ///< Indices of earlier instructions.
  Index length = 0;
  std::vector<Index> positions{};
  Array values{};
};

/// An expression as straight-line code, which is traversed forward for evaluation or analysis and
/// backward for differentiation. The last instruction is the result, and depends on all the others.
/// Constant subexpressions are folded.
struct Program {
  std::vector<Instruction> instructions{};

  Index size_out() const { return instructions.back().size; }
};

} // namespace nef
