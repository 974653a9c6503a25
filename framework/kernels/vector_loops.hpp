#pragma once

#include <nef/array.hpp>

#include <array>

// Auto-vectorized loops whose rounding does not depend on the alignment of their arrays.
namespace nef::vectors {

/// Computes y += factor x.
inline void add_multiple(double factor, const double* __restrict x, double* __restrict y,
                         Index size) {
  for (Index i = 0; i < size; ++i) {
    y[i] += factor * x[i];
  }
}

inline void scale(double factor, double* x, Index size) {
  for (Index i = 0; i < size; ++i) {
    x[i] *= factor;
  }
}

/// Applies a Givens rotation to `pair[0]` and `pair[1]`.
inline void rotate(double cos, double sin, double* pair) {
  const double first = pair[0];
  pair[0] = cos * first + sin * pair[1];
  pair[1] = cos * pair[1] - sin * first;
}

inline double dot(const double* x, const double* y, Index size) {
  constexpr Index lanes = 8;
  std::array<double, lanes> sums{};
  Index i = 0;
  for (; i + lanes <= size; i += lanes) {
    // GCC compiles this loop to one vector operation, but its unrolled form to shuffles.
#pragma GCC unroll 1
    for (Index lane = 0; lane < lanes; ++lane) {
      sums[lane] += x[i + lane] * y[i + lane];
    }
  }
  double tail_sum = 0;
  for (; i < size; ++i) {
    tail_sum += x[i] * y[i];
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) +
         tail_sum;
}

} // namespace nef::vectors
