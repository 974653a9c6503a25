#pragma once

#include "framework/core/aligned_memory.hpp"

#include <algorithm>

namespace nef {

/// The storage layout of a matrix of T for the kernels, zero-padded to full vectors.
template <class T> struct MatrixLayout {
  static constexpr Index lanes = vector_bytes / Index{sizeof(T)};
  static constexpr Index panel_rows = 4 * lanes;

  Index rows = 0;
  Index cols = 0;
  /// If true, storage is row-major, which suits dot products with a few long rows. If false, it
  /// consists of column-major panels of `panel_rows` rows, so that zero inputs can be skipped.
  bool is_row_major = false;

  /// Returns the faster layout for a `rows` x `cols` matrix.
  static MatrixLayout choose_for_shape(Index rows, Index cols, bool has_sparse_input) {
    const Index max_row_major_rows = has_sparse_input ? 6 : 3 * lanes;
    return {rows, cols, rows <= max_row_major_rows && cols >= 4 * rows};
  }

  Index get_row_stride() const { return round_up(cols, lanes); }
  Index get_panel_width(Index first_row) const {
    return std::min(panel_rows, round_up(rows, lanes) - first_row);
  }
  Index size() const {
    return is_row_major ? rows * get_row_stride() : round_up(rows, lanes) * cols;
  }
  Index get_offset(Index row, Index col) const {
    const Index first_row = row - row % panel_rows;
    return is_row_major ? row * get_row_stride() + col
                        : first_row * cols + col * get_panel_width(first_row) + row - first_row;
  }

  /// Calls `visit(row, col, offset)` for each entry.
  template <class Visit> void for_each(const Visit& visit) const {
    for (Index row = 0; row < rows; ++row) {
      const Index start = get_offset(row, 0);
      const Index stride = get_offset(row, 1) - start;
      for (Index col = 0; col < cols; ++col) {
        visit(row, col, start + col * stride);
      }
    }
  }
};

} // namespace nef
