#pragma once

#include <nef/array.hpp>

#include <Eigen/Core>

// Eigen objects cross the library boundary only as maps, since compiler flags change Eigen's
// allocator. A view does not own its elements, and is valid only while their storage is.
namespace nef {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using VectorView = Eigen::Map<const Eigen::VectorXd>;
using MutableVectorView = Eigen::Map<Eigen::VectorXd>;
using MatrixView = Eigen::Map<const RowMajorMatrix>;
using MutableMatrixView = Eigen::Map<RowMajorMatrix>;

/// Returns a view of `values`.
inline VectorView as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

/// Returns a view of all elements of `array`, which must outlive the view.
inline VectorView as_vector(const Array& array) { return as_vector(array.values()); }
/// Returns a `rows()` x `cols()` view of `array`, which must outlive the view.
inline MatrixView as_matrix(const Array& array) {
  return {array.values().data(), array.rows(), array.cols()};
}
/// Returns a writable `rows()` x `cols()` view, under the same rules as Array::edit.
inline MutableMatrixView edit_as_matrix(Array& array) {
  return {array.edit().data(), array.rows(), array.cols()};
}

} // namespace nef
