#include "solvers/pseudoinverse.hpp"

#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/matrix_product.hpp"
#include "solvers/bidiagonal.hpp"
#include "solvers/reflections.hpp"
#include "solvers/two_sided_update.hpp"

// Householder reflections reduce the matrix to triangular form, then to bidiagonal form: Golub and
// Van Loan, Matrix Computations, sections 5.2 and 5.4. The singular vectors are never formed
// explicitly.
namespace nef {
namespace {

constexpr Index band_rows = 64;

/// Applies a sequence of reflections to each row of `rows`. The rows of `panel` are their
/// Householder vectors.
void reflect_rows(ConstRows panel, Rows rows, ThreadPool& pool) {
  const Array panel_gram = compute_matrix_product(panel, transpose_operand(panel), pool);
  Array projections = compute_matrix_product(panel, transpose_operand(rows), pool);
  const Rows projection_rows = projections.edit_matrix();
  for (Index i = 0; i < projection_rows.rows; ++i) {
    for (Index previous_row = 0; previous_row < i; ++previous_row) {
      vectors::add_multiple(-panel_gram(i, previous_row), &projection_rows(previous_row, 0),
                            &projection_rows(i, 0), projection_rows.cols);
    }
  }
  subtract_product(transpose_operand(projections), panel, rows, pool);
}

/// Reduces rows [`first`, `end`) of `wide` to lower triangular form. Writes the result to
/// `triangle`, and overwrites each row of `wide` with its Householder vector.
void triangularize(Rows wide, Index first, Index end, Rows triangle, ThreadPool& pool) {
  constexpr Index leaf_rows = 16;
  constexpr Index max_panel_rows = 96;
  while (end - first > leaf_rows) {
    const Index count = std::min(max_panel_rows, (end - first) / 2);
    triangularize(wide, first, first + count, triangle, pool);
    const Rows right = wide.slice_cols(first, wide.cols - first);
    reflect_rows(right.slice_rows(first, count),
                 right.slice_rows(first + count, end - first - count), pool);
    first += count;
  }
  for (Index row = first; row < end; ++row) {
    std::copy_n(&wide(row, 0), row, &triangle(row, 0));
    std::fill_n(&wide(row, 0), row, 0.0);
    triangle(row, row) = make_reflection(&wide(row, row), wide.cols - row).image;
    for (Index lower_row = row + 1; lower_row < end; ++lower_row) {
      reflect(wide[row], row, wide[lower_row]);
    }
  }
}

/// Applies `update` to the rows and columns of `matrix` from `trailing_start`. Sets the same
/// columns of `sums` to the sum of the updated rows, each weighted by its first element. `bands` is
/// scratch space, with one row per `band_rows` rows of `matrix`.
void update_trailing_block(const TwoSidedUpdate& update, Rows matrix, Index trailing_start,
                           Rows bands, std::span<double> sums, ThreadPool& pool) {
  const Index size = matrix.rows - trailing_start;
  const Index partition_count = size > 2 * band_rows ? pool.size() : 1;
  // Each band is always assigned to the same thread, so it stays in that core's cache.
  const auto update_partition = [&](Index partition) {
    for (Index band = partition; band < bands.rows; band += partition_count) {
      const Index first = std::max(trailing_start, band * band_rows);
      const Index count = std::min(matrix.rows, (band + 1) * band_rows) - first;
      if (count > 0) {
        std::fill_n(&bands(band, trailing_start), size, 0.0);
        update_rows({update.u + first - trailing_start, update.v, update.w, update.w_dot_v},
                    matrix.slice_rows(first, count).slice_cols(trailing_start, size),
                    &bands(band, trailing_start));
      }
    }
  };
  if (partition_count > 1) {
    pool.for_each_partition(update_partition);
  } else {
    update_partition(0);
  }
  std::ranges::fill(sums, 0.0);
  for (Index band = trailing_start / band_rows; band < bands.rows; ++band) {
    vectors::add_multiple(1, bands[band].data() + trailing_start, sums.data() + trailing_start,
                          size);
  }
}

/// Reduces the square matrix in `right` to bidiagonal form. On return, row i of `left` holds a left
/// Householder vector from column i, and row i of `right` holds a right one from column i + 1. Each
/// step makes one pass over the trailing submatrix.
Bidiagonal bidiagonalize(Rows left, Rows right, ThreadPool& pool) {
  const Index n = right.rows;
  Bidiagonal result;
  std::vector<double> w(n);
  // The sum of the trailing rows, each weighted by its first element.
  std::vector<double> sums(n);
  Array bands = Array::zeros({count_ranges(n, band_rows), n});
  for (Index row = 0; row < n; ++row) {
    vectors::add_multiple(right(row, 0), &right(row, 0), sums.data(), n);
  }
  for (Index step = 0; step < n; ++step) {
    const Index trailing_start = step + 1;
    const double* u = left[step].data();
    double* v = right[step].data();
    for (Index row = step; row < n; ++row) {
      left(step, row) = right(row, step);
    }
    const HouseholderReflection column = make_reflection(&left(step, step), n - step);
    for (Index col = trailing_start; col < n; ++col) {
      w[col] = column.scale * (sums[col] - column.image * v[col]);
      v[col] -= u[step] * w[col];
    }
    result.diagonal.push_back(column.image);
    result.superdiagonal.push_back(make_reflection(v + trailing_start, n - trailing_start).image);
    const double w_dot_v =
        vectors::dot(w.data() + trailing_start, v + trailing_start, n - trailing_start);
    update_trailing_block(
        {u + trailing_start, v + trailing_start, w.data() + trailing_start, w_dot_v}, right,
        trailing_start, bands.edit_matrix(), sums, pool);
  }
  return result;
}

/// Multiplies each row of `right_hand_sides` by the pseudoinverse of the square `matrix`, in place.
void solve_square(Array matrix, Rows right_hand_sides, double rcond, ThreadPool& pool) {
  const Index n = matrix.rows();
  Array reflections = Array::zeros({n, n});
  const Rows left = reflections.edit_matrix();
  const Rows right = matrix.edit_matrix();
  const BidiagonalSvd svd(bidiagonalize(left, right, pool));
  pool.for_each(right_hand_sides.rows, [&](Index row) {
    for (Index i = 0; i < n; ++i) {
      reflect(left[i], i, right_hand_sides[row]);
    }
    svd.solve(right_hand_sides[row], rcond);
    for (Index i = n - 1; i >= 0; --i) {
      reflect(right[i], i + 1, right_hand_sides[row]);
    }
  });
}

} // namespace

Array apply_pseudoinverse(const Array& matrix, const Array& right_hand_sides, double rcond,
                          ThreadPool& pool) {
  const bool is_tall = matrix.rows() >= matrix.cols();
  Array reflections = is_tall ? matrix.transpose() : matrix;
  const Rows wide = reflections.edit_matrix();
  Array triangle = Array::zeros({wide.rows, wide.rows});
  triangularize(wide, 0, wide.rows, triangle.edit_matrix(), pool);

  Array result = Array::zeros({right_hand_sides.rows(), matrix.cols()});
  const Rows solutions = result.edit_matrix();
  pool.for_each(solutions.rows, [&](Index row) {
    const std::span<const double> input_row = right_hand_sides.matrix()[row];
    std::vector<double> right_hand_side(input_row.begin(), input_row.end());
    for (Index i = 0; is_tall && i < wide.rows; ++i) {
      reflect(wide[i], i, right_hand_side);
    }
    std::copy_n(right_hand_side.begin(), wide.rows, solutions[row].begin());
  });
  solve_square(is_tall ? triangle.transpose() : std::move(triangle),
               solutions.slice_cols(0, wide.rows), rcond, pool);
  pool.for_each(is_tall ? 0 : solutions.rows, [&](Index row) {
    for (Index i = wide.rows - 1; i >= 0; --i) {
      reflect(wide[i], i, solutions[row]);
    }
  });
  return result;
}

} // namespace nef
