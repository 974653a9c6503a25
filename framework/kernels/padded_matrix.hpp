#pragma once

#include "framework/core/aligned_memory.hpp"

#include <algorithm>

namespace nef::train {

template <class T> inline constexpr Index values_per_cache_line = vector_bytes / sizeof(T);

/// A matrix whose rows are cache-line aligned and zero-padded, as the training kernels require.
template <class T> class Matrix {
public:
  Matrix() = default;
  Matrix(Index rows, Index cols)
      : rows_(rows), cols_(cols), values_(rows * compute_stride(cols) + values_per_cache_line<T>) {}

  /// Returns a row stride of an odd number of cache lines, which avoids cache set conflicts between
  /// the elements of a column.
  static Index compute_stride(Index cols) {
    return round_up(cols, values_per_cache_line<T>) | values_per_cache_line<T>;
  }

  RowsOf<T> get_view() { return {values_.data(), rows_, cols_, compute_stride(cols_)}; }
  RowsOf<const T> get_view() const { return {values_.data(), rows_, cols_, compute_stride(cols_)}; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  void clear() { std::fill(values_.begin(), values_.end(), T{0}); }

private:
  Index rows_ = 0;
  Index cols_ = 0;
  AlignedVector<T> values_; ///< One extra cache line allows a vector load at any element.
};

template <class From, class To> void copy_rows(RowsOf<From> source, RowsOf<To> destination) {
  for (Index row = 0; row < source.rows; ++row) {
    for (Index col = 0; col < source.cols; ++col) {
      destination(row, col) = static_cast<To>(source(row, col));
    }
  }
}

template <class From, class To> void copy_transposed(RowsOf<From> source, RowsOf<To> destination) {
  for (Index col = 0; col < source.cols; ++col) {
    for (Index row = 0; row < source.rows; ++row) {
      destination(col, row) = static_cast<To>(source(row, col));
    }
  }
}

} // namespace nef::train
