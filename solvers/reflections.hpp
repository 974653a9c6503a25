#pragma once

#include "framework/kernels/vector_loops.hpp"

#include <algorithm>
#include <cmath>

// Householder reflections I - v v', each stored as its vector v.
namespace nef {

struct HouseholderReflection {
  double image = 0; ///< The first element of the reflected x; the others are zero.
  double scale = 0; ///< v = scale * (x - image * e_1).
};

/// Overwrites `x` with the v for which (I - v v') x is a multiple of the first basis vector e_1.
inline HouseholderReflection make_reflection(double* x, Index size) {
  constexpr double min_norm = 1e-140; // Below this, squares lose precision to underflow.
  const double length = std::sqrt(vectors::dot(x, x, size));
  if (length < min_norm) {
    std::fill_n(x, size, 0.0);
    return {};
  }
  const double image = -std::copysign(length, x[0]);
  const double scale = 1 / (std::sqrt(length) * std::sqrt(length + std::abs(x[0])));
  x[0] -= image;
  vectors::scale(scale, x, size);
  return {image, scale};
}

/// Reflects the elements of `x` from index `first`. The same elements of `row` hold v.
inline void reflect(std::span<const double> row, Index first, std::span<double> x) {
  const Index size = std::ssize(row) - first;
  const double* v = row.data() + first;
  vectors::add_multiple(-vectors::dot(v, x.data() + first, size), v, x.data() + first, size);
}

} // namespace nef
