#pragma once

#include <nef/program.hpp>

#include <array>

namespace nef::expression {

/// A strided view of one value per element and row. A stride of 0 broadcasts; `row_stride` is 0
/// or 1.
struct Operand {
  const double* data = nullptr;
  Index size = 0;
  Index element_stride = 0;
  Index row_stride = 0;

  /// Returns an operand that has the same values in every row.
  static Operand make_constant(const double* data, Index size) {
    return {data, size, size == 1 ? 0 : 1, 0};
  }
  /// Returns an operand with the layout [element][row].
  static Operand make_varying(const double* data, Index size, Index row_count) {
    return {data, size, size == 1 ? 0 : row_count, 1};
  }
  const double* get_element(Index k) const { return data + k * element_stride; }
  double operator()(Index k, Index row) const { return get_element(k)[row * row_stride]; }
};

/// The arguments that apply one instruction to `row_count` rows. `out` receives `size` elements per
/// row, in the layout [element][row]. `size` and `row_count` must be at least 1. If `row_count` >
/// 1, at least one operand must vary by row.
struct KernelCall {
  const Instruction* instruction = nullptr;
  double* out = nullptr;
  Index size = 0;
  Index row_count = 1;
  std::array<Operand, 3> operands{};
};

/// A kernel's result for a row does not depend on `row_count`. It may throw ExpressionError.
using Kernel = void (*)(const KernelCall&);

/// Returns the kernel for `op`, or null if `op` has no operands. The kernel for Op::concatenate
/// copies one operand. If `is_scalar`, every call must have `size` = 1 and `row_count` = 1.
Kernel select_kernel(Op op, bool is_scalar);

} // namespace nef::expression
