#include "solvers/bidiagonal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

// The Golub-Kahan iteration: Golub and Van Loan, Matrix Computations, section 8.6.
namespace nef {

void BidiagonalSvd::Rotation::apply(double& x, double& y) const {
  const double rotated_x = cos * x + sin * y;
  y = cos * y - sin * x;
  x = rotated_x;
}

/// Returns the rotation that maps (x, y) to (length, 0), and overwrites `x` with that length.
BidiagonalSvd::Rotation BidiagonalSvd::make_givens_rotation(Index first, Index second, double& x,
                                                            double y) {
  Rotation rotation{static_cast<int>(first), static_cast<int>(second)};
  double length = std::sqrt(x * x + y * y);
  if (length < 1e-140 || length > 1e140) { // The squares may have underflowed or overflowed.
    length = std::hypot(x, y);
  }
  if (length > 0) {
    rotation.cos = std::exchange(x, length) / length;
    rotation.sin = y / length;
  }
  return rotation;
}

BidiagonalSvd::BidiagonalSvd(Bidiagonal matrix)
    : diagonal_(std::move(matrix.diagonal)), superdiagonal_(std::move(matrix.superdiagonal)) {
  double norm = 0;
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    norm = std::max(norm, std::abs(diagonal_[i]) + std::abs(superdiagonal_[i]));
  }
  // The comparison is false for NaN, so the loop terminates on any input.
  const auto is_significant = [norm](double value) {
    return std::abs(value) > std::numeric_limits<double>::epsilon() * norm;
  };
  for (Index last = std::ssize(diagonal_) - 1; last > 0;) {
    Index first = last;
    while (first > 0 && is_significant(superdiagonal_[first - 1]) &&
           is_significant(diagonal_[first])) {
      --first;
    }
    if (!is_significant(superdiagonal_[last - 1])) {
      --last;
    } else if (is_significant(diagonal_[first])) {
      chase_bulge(first, last);
    } else if (first < last) {
      clear_row(first, last);
    } else {
      clear_last_column(last);
    }
  }
}

void BidiagonalSvd::chase_bulge(Index first, Index last) {
  std::vector<double>& d = diagonal_;
  std::vector<double>& e = superdiagonal_;
  // Wilkinson's shift, from the trailing 2 x 2 block of B' B, scaled to avoid overflow and
  // underflow.
  const double scale = std::abs(d[last - 1]);
  const auto multiply_scaled = [scale](double a, double b) { return (a / scale) * (b / scale); };
  const double upper = 1 + (last - 1 > first ? multiply_scaled(e[last - 2], e[last - 2]) : 0);
  const double lower =
      multiply_scaled(d[last], d[last]) + multiply_scaled(e[last - 1], e[last - 1]);
  const double coupling = multiply_scaled(d[last - 1], e[last - 1]);
  const double half_gap = (upper - lower) / 2;
  const double signed_root = std::copysign(std::hypot(half_gap, coupling), half_gap);
  double start = multiply_scaled(d[first], d[first]) -
                 (lower - coupling * coupling / (half_gap + signed_root));
  double bulge = multiply_scaled(d[first], e[first]);
  for (Index i = first; i < last; ++i) {
    const Rotation column_rotation =
        make_givens_rotation(i, i + 1, i > first ? e[i - 1] : start, bulge);
    column_rotation.apply(d[i], e[i]);
    bulge = 0;
    column_rotation.apply(bulge, d[i + 1]);
    const Rotation row_rotation = make_givens_rotation(i, i + 1, d[i], bulge);
    row_rotation.apply(e[i], d[i + 1]);
    bulge = 0;
    if (i + 1 < last) {
      row_rotation.apply(bulge, e[i + 1]);
    }
    column_rotations_.push_back(column_rotation);
    row_rotations_.push_back(row_rotation);
  }
}

/// Splits the matrix below a row whose diagonal value is negligible.
void BidiagonalSvd::clear_row(Index row, Index last) {
  diagonal_[row] = 0;
  double bulge = std::exchange(superdiagonal_[row], 0);
  for (Index i = row + 1; i <= last; ++i) {
    row_rotations_.push_back(make_givens_rotation(i, row, diagonal_[i], std::exchange(bulge, 0)));
    row_rotations_.back().apply(superdiagonal_[i], bulge);
  }
}

/// Splits off a last column whose diagonal value is negligible.
void BidiagonalSvd::clear_last_column(Index last) {
  diagonal_[last] = 0;
  double bulge = std::exchange(superdiagonal_[last - 1], 0);
  for (Index i = last - 1; i >= 0 && bulge != 0; --i) {
    column_rotations_.push_back(
        make_givens_rotation(i, last, diagonal_[i], std::exchange(bulge, 0)));
    if (i > 0) {
      column_rotations_.back().apply(superdiagonal_[i - 1], bulge);
    }
  }
}

void BidiagonalSvd::solve(std::span<double> right_hand_side, double rcond) const {
  for (const Rotation& rotation : row_rotations_) {
    rotation.apply(right_hand_side[rotation.first], right_hand_side[rotation.second]);
  }
  const auto get_magnitude = [](double value) { return std::abs(value); };
  const double cutoff = rcond * std::abs(std::ranges::max(diagonal_, {}, get_magnitude));
  for (std::size_t i = 0; i < right_hand_side.size(); ++i) {
    right_hand_side[i] = std::abs(diagonal_[i]) > cutoff ? right_hand_side[i] / diagonal_[i] : 0;
  }
  // Swapping the two coordinates applies the inverse rotation.
  std::for_each(column_rotations_.rbegin(), column_rotations_.rend(),
                [&](const Rotation& rotation) {
                  rotation.apply(right_hand_side[rotation.second], right_hand_side[rotation.first]);
                });
}

} // namespace nef
