#pragma once

#include <nef/program.hpp>

namespace nef::expression {

/// Minimum vector size for `apply_simd_function`. Its rounding differs from that of the C library,
/// so the choice depends only on the vector size, never on the row count.
inline constexpr Index min_simd_size = 16;

/// Applies `op` (sin, cos, exp, log or tanh) to `count` values, with an error of a few ulp. `out`
/// may equal `in`.
void apply_simd_function(Op op, const double* in, double* out, Index count);

} // namespace nef::expression
