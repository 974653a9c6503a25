#pragma once

#include "framework/engine/kernels.hpp"

#include <algorithm>
#include <variant>

namespace nef {

/// A matrix packed in the layout that the kernels require.
template <class T> struct DenseMatrix {
  MatrixLayout<T> layout;
  AlignedVector<T> entries;
  /// All readers of `entries` except the product kernels must call `flush_pending_updates` first.
  PendingRankOneUpdates pending_updates{};

  DenseMatrix(const Array& values, bool has_sparse_input)
      : layout(MatrixLayout<T>::choose_for_shape(values.rows(), values.cols(), has_sparse_input)),
        entries(layout.size()) {
    assign(values);
  }

  /// Also zeroes the padding, which a non-finite update can reach, and drops pending updates.
  void reset(const Array& values) {
    std::ranges::fill(entries, T{0});
    pending_updates.count = 0;
    assign(values);
  }

  void assign(const Array& values) {
    const ConstRows source = values.matrix();
    layout.for_each([&](Index row, Index col, Index offset) {
      entries[offset] = static_cast<T>(source(row, col));
    });
  }

  /// Copies the entries to `out` in row-major order, without padding.
  void copy_to(double* out) const {
    layout.for_each([&](Index row, Index col, Index offset) {
      out[row * layout.cols + col] = entries[offset];
    });
  }

  Array to_array() const {
    Array result = Array::zeros({layout.rows, layout.cols});
    copy_to(result.edit().data());
    return result;
  }
};

/// Adds `matrix.pending_updates` to `matrix.entries` and clears them.
void flush_pending_updates(DenseMatrix<double>& matrix);

/// A matrix of either precision.
using AnyMatrix = std::variant<DenseMatrix<float>, DenseMatrix<double>>;

} // namespace nef
