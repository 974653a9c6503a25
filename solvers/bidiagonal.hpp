#pragma once

#include <nef/array.hpp>

#include <deque>
#include <vector>

namespace nef {

struct Bidiagonal {
  std::vector<double> diagonal{};
  std::vector<double> superdiagonal{}; ///< Same size as `diagonal`; the last element is 0.
};

/// A singular value decomposition that stores the singular vectors implicitly, as Givens rotations.
class BidiagonalSvd {
public:
  explicit BidiagonalSvd(Bidiagonal matrix);

  /// Multiplies `right_hand_side` by the pseudoinverse in place. Singular values of at most `rcond`
  /// times the largest are treated as zero.
  void solve(std::span<double> right_hand_side, double rcond) const;

private:
  struct Rotation {
    int first = 0;
    int second = 0;
    double cos = 1;
    double sin = 0;

    void apply(double& x, double& y) const;
  };

  static Rotation make_givens_rotation(Index first, Index second, double& x, double y);
  void chase_bulge(Index first, Index last);
  void clear_row(Index row, Index last);
  void clear_last_column(Index last);

  std::vector<double> diagonal_; ///< The signed singular values, after construction.
  std::vector<double> superdiagonal_;
  std::deque<Rotation> row_rotations_;
  std::deque<Rotation> column_rotations_;
};

} // namespace nef
