#include "framework/kernels/linear_algebra.hpp"

#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/product_tile.hpp"
#include "framework/kernels/vector_loops.hpp"

#include <algorithm>
#include <cmath>

// The factorization bisects the matrix recursively, so matrix products dominate its cost.
namespace nef {
namespace {

/// Maximum row count of the recursion's base case, which uses unblocked loops.
constexpr Index leaf_rows = 8;

/// Returns `size / 2`, rounded up to a multiple of `leaf_rows`.
Index compute_split_index(Index size) { return count_ranges(size / 2, leaf_rows) * leaf_rows; }

/// Solves U' X = `block` in place, where U is the upper triangular `factor`.
void solve_columns(ConstRows factor, Rows block, ThreadPool& pool) {
  if (factor.rows <= leaf_rows) {
    for (Index row = 0; row < factor.rows; ++row) {
      for (Index previous_row = 0; previous_row < row; ++previous_row) {
        vectors::add_multiple(-factor(previous_row, row), &block(previous_row, 0), &block(row, 0),
                              block.cols);
      }
      vectors::scale(1 / factor(row, row), &block(row, 0), block.cols);
    }
    return;
  }
  const Index top_size = compute_split_index(factor.rows);
  const Index bottom_size = factor.rows - top_size;
  solve_columns(get_diagonal_block(factor, 0, top_size), block.slice_rows(0, top_size), pool);
  subtract_product(
      transpose_operand(factor.slice_rows(0, top_size).slice_cols(top_size, bottom_size)),
      block.slice_rows(0, top_size), block.slice_rows(top_size, bottom_size), pool);
  solve_columns(get_diagonal_block(factor, top_size, bottom_size),
                block.slice_rows(top_size, bottom_size), pool);
}

bool factor_leaf(Rows matrix) {
  for (Index row = 0; row < matrix.rows; ++row) {
    const Index length = matrix.cols - row;
    for (Index previous_row = 0; previous_row < row; ++previous_row) {
      vectors::add_multiple(-matrix(previous_row, row), &matrix(previous_row, row),
                            &matrix(row, row), length);
    }
    const double pivot = matrix(row, row);
    if (!std::isfinite(pivot) || pivot <= 0) {
      return false;
    }
    vectors::scale(1 / std::sqrt(pivot), &matrix(row, row), length);
  }
  return true;
}

/// Solves U' U x = b for all `right_hand_sides`, loading each row of `factor` once per pass.
void solve_row_batch(ConstRows factor, Rows right_hand_sides) {
  const Index size = factor.rows;
  for (Index i = 0; i < size; ++i) {
    for (Index rhs_index = 0; rhs_index < right_hand_sides.rows; ++rhs_index) {
      double* x = &right_hand_sides(rhs_index, i);
      *x /= factor(i, i);
      vectors::add_multiple(-*x, &factor(i, i) + 1, x + 1, size - i - 1);
    }
  }
  for (Index i = size - 1; i >= 0; --i) {
    for (Index rhs_index = 0; rhs_index < right_hand_sides.rows; ++rhs_index) {
      double* x = &right_hand_sides(rhs_index, i);
      *x = (*x - vectors::dot(&factor(i, i) + 1, x + 1, size - i - 1)) / factor(i, i);
    }
  }
}

} // namespace

bool factor_cholesky(Rows matrix, ThreadPool& pool) {
  if (matrix.rows <= leaf_rows) {
    return factor_leaf(matrix);
  }
  const Index top_size = compute_split_index(matrix.rows);
  const Index bottom_size = matrix.rows - top_size;
  const Rows leading_block = get_diagonal_block(matrix, 0, top_size);
  const Rows off_diagonal_block = matrix.slice_rows(0, top_size).slice_cols(top_size, bottom_size);
  const Rows trailing_block = get_diagonal_block(matrix, top_size, bottom_size);
  if (!factor_cholesky(leading_block, pool)) {
    return false;
  }
  for_each_range(pool, off_diagonal_block.cols, ProductTile::max_cols,
                 [&](Index first, Index count) {
                   solve_columns(leading_block, off_diagonal_block.slice_cols(first, count), pool);
                 });
  subtract_gram(off_diagonal_block, trailing_block, pool);
  return factor_cholesky(trailing_block, pool);
}

void solve_cholesky(ConstRows factor, Rows right_hand_sides, ThreadPool& pool) {
  constexpr Index rows_per_batch = 8;
  for_each_range(pool, right_hand_sides.rows, rows_per_batch, [&](Index first, Index count) {
    solve_row_batch(factor, right_hand_sides.slice_rows(first, count));
  });
}

void mirror_upper(Rows matrix) {
  constexpr Index strip_width = 32;
  for (Index first = 0; first < matrix.cols; first += strip_width) {
    for (Index row = first + 1; row < matrix.rows; ++row) {
      for (Index col = first; col < std::min(row, first + strip_width); ++col) {
        matrix(row, col) = matrix(col, row);
      }
    }
  }
}

} // namespace nef
