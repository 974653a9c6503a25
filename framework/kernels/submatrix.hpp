#pragma once

#include <nef/endpoint.hpp>

namespace nef {

/// Copies the columns of `source` in `selection` to `destination`.
inline void select_columns(ConstRows source, const Selection& selection, Rows destination) {
  for (Index row = 0; row < source.rows; ++row) {
    for (Index col = 0; col < destination.cols; ++col) {
      destination(row, col) = source(row, selection[col]);
    }
  }
}

/// Returns the columns of `source` in `selection`.
inline Array extract_columns(ConstRows source, const Selection& selection) {
  Array destination = Array::zeros({source.rows, selection.size()});
  select_columns(source, selection, destination.edit_matrix());
  return destination;
}

/// Returns the rows of `source` (elements, for a vector) at the indices in `rows`.
inline Array extract_rows(const Array& source, const std::vector<Index>& rows) {
  Shape shape = source.shape();
  shape.front() = std::ssize(rows);
  Array destination = Array::zeros(shape);
  const ConstRows in = source.matrix();
  const Rows out = destination.edit_matrix();
  for (Index row = 0; row < out.rows; ++row) {
    for (Index col = 0; col < out.cols; ++col) {
      out(row, col) = in(rows[row], col);
    }
  }
  return destination;
}

/// Returns `count` rows of `source`, starting at row `first`.
inline Array copy_row_range(const Array& source, Index first, Index count) {
  const auto values = source.values().subspan(first * source.cols(), count * source.cols());
  return Array::from({count, source.cols()}, {values.begin(), values.end()});
}

} // namespace nef
