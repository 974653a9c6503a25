#pragma once

#include <nef/random.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

// Reference implementations of matrix arithmetic.
namespace nef::test {

inline Array make_random_matrix(Index rows, Index cols, std::uint64_t seed) {
  Array matrix = Array::zeros({rows, cols});
  Random(seed).fill_normal(matrix.edit());
  return matrix;
}

inline Array multiply_matrices_naively(const Array& a, const Array& b) {
  Array out = Array::zeros({a.rows(), b.cols()});
  const Index inner_size = a.cols();
  const Index cols = b.cols();
  const double* left = a.values().data();
  const double* right = b.values().data();
  double* sums = out.edit().data();
  for (Index row = 0; row < a.rows(); ++row) {
    for (Index k = 0; k < inner_size; ++k) {
      for (Index col = 0; col < cols; ++col) {
        sums[row * cols + col] += left[row * inner_size + k] * right[k * cols + col];
      }
    }
  }
  return out;
}

/// Returns max |actual - expected| / max |expected|, or infinity if the shapes differ or a value is
/// not finite.
inline double compute_relative_difference(const Array& actual, const Array& expected) {
  if (actual.shape() != expected.shape() || !actual.is_finite() || !expected.is_finite()) {
    return std::numeric_limits<double>::infinity();
  }
  double difference = 0;
  double scale = 0;
  for (Index i = 0; i < expected.size(); ++i) {
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
    scale = std::max(scale, std::abs(expected[i]));
  }
  return difference == 0 ? 0 : difference / scale;
}

} // namespace nef::test
