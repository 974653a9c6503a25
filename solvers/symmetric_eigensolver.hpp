#pragma once

#include <nef/thread_pool.hpp>

#include <deque>
#include <vector>

namespace nef {

/// The eigendecomposition of a symmetric matrix. The eigenvectors are stored implicitly, as
/// reflections and rotations. For a few right-hand sides, that is much cheaper than forming them.
class SymmetricEigensolver {
public:
  /// Reads and overwrites the upper triangle of `matrix`, which must outlive this object.
  explicit SymmetricEigensolver(Rows matrix);

  /// Returns the eigenvalues, unsorted.
  const std::vector<double>& get_eigenvalues() const { return diagonal_; }
  /// Overwrites `vector` with its coordinates in the eigenvector basis.
  void to_eigenbasis(std::span<double> vector) const;
  void from_eigenbasis(std::span<double> vector) const;

private:
  /// A Givens rotation of coordinates `first` and `first + 1`.
  struct Rotation {
    Index first = 0;
    double cos = 1;
    double sin = 0;
  };

  void tridiagonalize();
  void diagonalize();
  void chase_bulge(Index first, Index last);

  /// After construction, each row holds a Householder vector to the right of the diagonal.
  Rows matrix_;
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
  std::deque<Rotation> rotations_;
};

} // namespace nef
