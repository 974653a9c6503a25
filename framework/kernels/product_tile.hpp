#pragma once

#include "framework/kernels/matrix_product.hpp"

#include <optional>

namespace nef {

enum class UpdateMode { overwrite, add, subtract };

/// A block of a matrix product, computed by one thread.
struct ProductTile {
  /// Maximum tile width, chosen so that the packed columns of `b` fit in the L2 cache.
  static constexpr Index max_cols = 240;

  MatrixOperand a;
  MatrixOperand b;
  Rows out;
  UpdateMode update_mode;
  /// If set, only elements with `col >= row + *diagonal_offset` must be computed.
  std::optional<Index> diagonal_offset;
};

/// Computes `tile` with the best instruction set of this CPU. Requires `tile.a.cols` >= 1.
void compute_tile(const ProductTile& tile);

} // namespace nef
