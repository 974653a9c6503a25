#include "solvers/symmetric_eigensolver.hpp"

#include "solvers/reflections.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

// Householder's reduction, then the QR iteration with Wilkinson's shift: Golub and Van Loan,
// Matrix Computations, section 8.3.
namespace nef {
namespace {

/// Applies M -= v w' + w v' to one row. All three pointers start at the diagonal index.
void update_row(double* __restrict row, const double* v, const double* w, Index size) {
  const double v_diagonal = v[0];
  const double w_diagonal = w[0];
  for (Index i = 0; i < size; ++i) {
    row[i] -= v_diagonal * w[i] + w_diagonal * v[i];
  }
}

} // namespace

SymmetricEigensolver::SymmetricEigensolver(Rows matrix)
    : matrix_(matrix), diagonal_(matrix.rows), off_diagonal_(matrix.rows) {
  tridiagonalize();
  diagonalize();
}

void SymmetricEigensolver::tridiagonalize() {
  const Index n = matrix_.rows;
  // Each reflection is deferred by one step, so that a single pass over the matrix both applies it
  // and computes the next matrix-vector product.
  std::vector<double> w(n);
  std::vector<double> next_w(n);
  for (Index step = 0; step < n; ++step) {
    const auto apply_pending_reflection = [&](Index row) {
      if (step > 0) {
        update_row(&matrix_(row, row), &matrix_(step - 1, row), &w[row], n - row);
      }
    };
    apply_pending_reflection(step);
    diagonal_[step] = matrix_(step, step);
    const Index trailing_start = step + 1;
    double* v = &matrix_(step, 0);
    off_diagonal_[step] = make_reflection(v + trailing_start, n - trailing_start).image;
    std::ranges::fill(next_w, 0.0);
    for (Index row = trailing_start; row < n; ++row) {
      apply_pending_reflection(row);
      const double* values = &matrix_(row, row);
      next_w[row] += vectors::dot(values, v + row, n - row);
      vectors::add_multiple(v[row], values + 1, next_w.data() + row + 1, n - row - 1);
    }
    const double v_dot_w =
        vectors::dot(v + trailing_start, next_w.data() + trailing_start, n - trailing_start);
    vectors::add_multiple(-v_dot_w / 2, v + trailing_start, next_w.data() + trailing_start,
                          n - trailing_start);
    w.swap(next_w);
  }
}

void SymmetricEigensolver::diagonalize() {
  double norm = 0;
  for (Index i = 0; i < matrix_.rows; ++i) {
    norm = std::max(norm, std::abs(diagonal_[i]) + std::abs(off_diagonal_[i]));
  }
  const double tolerance = std::numeric_limits<double>::epsilon() * norm;
  // The comparison is false for NaN, so the loop terminates on any input.
  const auto is_coupled = [&](Index i) { return std::abs(off_diagonal_[i]) > tolerance; };
  for (Index last = matrix_.rows - 1; last > 0;) {
    Index first = last;
    while (first > 0 && is_coupled(first - 1)) {
      --first;
    }
    if (first == last) {
      --last;
    } else {
      chase_bulge(first, last);
    }
  }
}

void SymmetricEigensolver::chase_bulge(Index first, Index last) {
  std::vector<double>& d = diagonal_;
  std::vector<double>& e = off_diagonal_;
  const double half_gap = (d[last - 1] - d[last]) / 2;
  const double signed_root = std::copysign(std::hypot(half_gap, e[last - 1]), half_gap);
  const double shift = d[last] - e[last - 1] * e[last - 1] / (half_gap + signed_root);
  double x = d[first] - shift;
  double bulge = e[first];
  for (Index i = first; i < last && bulge != 0; ++i) {
    const double length = std::hypot(x, bulge);
    const double cos = x / length;
    const double sin = bulge / length;
    if (i > first) {
      e[i - 1] = length;
    }
    const double rotation_term = sin * (d[i + 1] - d[i]) + 2 * cos * e[i];
    d[i] += sin * rotation_term;
    d[i + 1] -= sin * rotation_term;
    x = e[i] = cos * rotation_term - e[i];
    if (i + 1 < last) {
      bulge = sin * e[i + 1];
      e[i + 1] *= cos;
    }
    rotations_.push_back({i, cos, sin});
  }
}

void SymmetricEigensolver::to_eigenbasis(std::span<double> vector) const {
  for (Index row = 0; row < matrix_.rows; ++row) {
    reflect(matrix_[row], row + 1, vector);
  }
  for (const Rotation& rotation : rotations_) {
    vectors::rotate(rotation.cos, rotation.sin, &vector[rotation.first]);
  }
}

void SymmetricEigensolver::from_eigenbasis(std::span<double> vector) const {
  std::for_each(rotations_.rbegin(), rotations_.rend(), [&](const Rotation& rotation) {
    vectors::rotate(rotation.cos, -rotation.sin, &vector[rotation.first]);
  });
  for (Index row = matrix_.rows - 1; row >= 0; --row) {
    reflect(matrix_[row], row + 1, vector);
  }
}

} // namespace nef
