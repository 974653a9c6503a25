#include "framework/kernels/matrix_product.hpp"

#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/product_tile.hpp"

#include <algorithm>

namespace nef {
namespace {

constexpr Index tile_rows = 2 * ProductTile::max_cols;
constexpr Index tile_cols = ProductTile::max_cols;
/// Minimum multiplication count at which parallel dispatch outweighs the cost of waking a thread.
constexpr Index min_parallel_multiplications = 4'000'000;

enum class OutputRegion { all, upper_triangle };

void zero_rows(Rows out) {
  for (Index row = 0; row < out.rows; ++row) {
    std::ranges::fill(out[row], 0.0);
  }
}

void compute_tiled_product(const MatrixOperand& a, const MatrixOperand& b, Rows out,
                           UpdateMode update, OutputRegion region, ThreadPool& pool) {
  if (a.cols == 0) {
    if (update == UpdateMode::overwrite) {
      zero_rows(out);
    }
    return;
  }
  const Index tiles_per_row = count_ranges(out.cols, tile_cols);
  const Index n_tiles = count_ranges(out.rows, tile_rows) * tiles_per_row;
  const auto compute_tiles = [&](Index first, Index count) {
    for (Index tile = first; tile < first + count; ++tile) {
      const Index row = tile / tiles_per_row * tile_rows;
      const Index col = tile % tiles_per_row * tile_cols;
      const Index cols = std::min(tile_cols, out.cols - col);
      const bool is_upper_triangle = region == OutputRegion::upper_triangle;
      const Index rows = std::min(tile_rows, (is_upper_triangle ? col + cols : out.rows) - row);
      if (rows > 0) {
        compute_tile({a.get_block(row, 0, rows, a.cols), b.get_block(0, col, b.rows, cols),
                      out.slice_rows(row, rows).slice_cols(col, cols), update,
                      is_upper_triangle ? std::optional(row - col) : std::nullopt});
      }
    }
  };
  const bool is_parallel = out.rows * out.cols >= min_parallel_multiplications / a.cols;
  for_each_range(pool, n_tiles, is_parallel ? 1 : n_tiles, compute_tiles);
}

} // namespace

Array compute_matrix_product(const MatrixOperand& a, const MatrixOperand& b, ThreadPool& pool) {
  Array out = Array::zeros({a.rows, b.cols});
  multiply(a, b, out.edit_matrix(), pool);
  return out;
}

void multiply(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool) {
  compute_tiled_product(a, b, out, UpdateMode::overwrite, OutputRegion::all, pool);
}

void add_product(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool) {
  compute_tiled_product(a, b, out, UpdateMode::add, OutputRegion::all, pool);
}

void subtract_product(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool) {
  compute_tiled_product(a, b, out, UpdateMode::subtract, OutputRegion::all, pool);
}

void add_gram(const MatrixOperand& a, Rows out, ThreadPool& pool) {
  compute_tiled_product(transpose_operand(a), a, out, UpdateMode::add, OutputRegion::upper_triangle,
                        pool);
}

void subtract_gram(const MatrixOperand& a, Rows out, ThreadPool& pool) {
  compute_tiled_product(transpose_operand(a), a, out, UpdateMode::subtract,
                        OutputRegion::upper_triangle, pool);
}

} // namespace nef
