#pragma once

#include "framework/kernels/matrix_product.hpp"

// Dense linear algebra for solvers. Results do not depend on the size of the thread pool. A
// symmetric matrix is stored in its upper triangle (column >= row); the elements below the diagonal
// are scratch space.
namespace nef {

template <class T> RowsOf<T> get_diagonal_block(RowsOf<T> matrix, Index first, Index size) {
  return matrix.slice_rows(first, size).slice_cols(first, size);
}

/// Overwrites the symmetric `matrix` with the upper triangular U such that `matrix` = U' U. Returns
/// false, leaving `matrix` unspecified, if it is not positive definite to working precision.
[[nodiscard]] bool factor_cholesky(Rows matrix, ThreadPool& pool);

/// Overwrites each row b of `right_hand_sides` with the solution x of U' U x = b, where U is
/// `factor`. Rows are solved independently.
void solve_cholesky(ConstRows factor, Rows right_hand_sides, ThreadPool& pool);

/// Copies the upper triangle of `matrix` to its lower triangle.
void mirror_upper(Rows matrix);

} // namespace nef
