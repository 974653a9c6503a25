#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace nef {

/// The signed integer type of all sizes, counts and indices.
using Index = std::ptrdiff_t;
/// The extent of each axis of an array. An empty shape denotes a scalar.
using Shape = std::vector<Index>;

/// A non-owning view of a row-major `rows` x `cols` matrix whose rows start `stride` elements
/// apart. Indices are not checked.
template <class T> struct RowsOf {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  T& operator()(Index row, Index col) const { return data[row * stride + col]; }
  std::span<T> operator[](Index row) const {
    return {data + row * stride, static_cast<std::size_t>(cols)};
  }
  /// Returns a view of `count` rows, starting at row `first`.
  RowsOf slice_rows(Index first, Index count) const {
    return {data + first * stride, count, cols, stride};
  }
  /// Returns a view of `count` columns, starting at column `first`.
  RowsOf slice_cols(Index first, Index count) const { return {data + first, rows, count, stride}; }
  operator RowsOf<const T>() const { return {data, rows, cols, stride}; }
};
using Rows = RowsOf<double>;
using ConstRows = RowsOf<const double>;

/// Matches an Eigen matrix, vector or expression, without including Eigen.
template <class M>
concept EigenDense = requires(const M& matrix) {
  M::ColsAtCompileTime;
  { matrix.eval()(0, 0) } -> std::convertible_to<double>;
};

/// A row-major, copy-on-write array of doubles, of any rank. Element access is not bounds-checked.
/// Views are valid until the array is edited, assigned or destroyed.
class Array {
public:
  /// Constructs an unset array: `has_value()` is false, unlike for an array with zero elements.
  Array() = default;
  /// Constructs an array of rank 0.
  Array(double scalar);
  /// Constructs a vector. It is a template so that {{1}, {-1}} selects the matrix constructor.
  template <class = void>
  Array(std::initializer_list<double> vector) : Array(std::vector<double>(vector)) {}
  /// Constructs a matrix. Throws ModelError if the rows differ in length.
  Array(std::initializer_list<std::initializer_list<double>> rows);
  Array(std::vector<double> vector);
  /// Copies an Eigen object. A compile-time column vector has rank 1, and any other type rank 2.
  template <EigenDense M> Array(const M& matrix) {
    const auto& dense = matrix.eval();
    *this = M::ColsAtCompileTime == 1 ? zeros({dense.rows()}) : zeros({dense.rows(), dense.cols()});
    const Rows out = edit_matrix();
    for (Index row = 0; row < out.rows; ++row) {
      for (Index col = 0; col < out.cols; ++col) {
        out(row, col) = static_cast<double>(dense(row, col));
      }
    }
  }

  /// Returns an array of zeros. Throws ModelError if `shape` is invalid (see count_elements).
  static Array zeros(Shape shape);
  /// Returns an array with every element equal to `value`. Throws like `zeros`.
  static Array filled(Shape shape, double value);
  /// Returns an array of the row-major `values`. Throws ModelError if their count does not match
  /// `shape`.
  static Array from(Shape shape, std::vector<double> values);
  /// Returns the `size` x `size` identity matrix.
  static Array identity(Index size);

  bool has_value() const { return values_ != nullptr; }
  const Shape& shape() const { return shape_; }
  Index rank() const { return std::ssize(shape_); }
  /// Returns the element count, which is 0 for an unset array.
  Index size() const { return has_value() ? std::ssize(*values_) : 0; }
  /// Returns the extent of the first axis, or 1 for a scalar. A vector is treated as a column.
  Index rows() const { return shape_.empty() ? size() : shape_.front(); }
  /// Returns the product of the extents of all axes but the first.
  Index cols() const;

  /// Returns a view of all elements, in row-major order.
  std::span<const double> values() const {
    return has_value() ? std::span<const double>(*values_) : std::span<const double>();
  }
  /// Returns the element at the flat, row-major index `position`.
  double operator[](Index position) const { return values_->data()[position]; }
  double operator()(Index row, Index col) const { return (*this)[row * cols() + col]; }
  /// Returns a `rows()` x `cols()` view.
  ConstRows matrix() const { return {values().data(), rows(), cols(), cols()}; }

  /// Returns a writable view, after copying the elements if another array shares them. Finish
  /// writing before copying the array, since the copy would share later writes.
  std::span<double> edit();
  /// Returns a writable `rows()` x `cols()` view, under the same rules as `edit`.
  Rows edit_matrix() { return {edit().data(), rows(), cols(), cols()}; }

  /// Returns an array that shares these elements. Throws ModelError if `shape` has a different
  /// element count.
  Array reshape(Shape shape) const;
  /// Returns the `cols()` x `rows()` transpose.
  Array transpose() const;
  /// Returns whether no element is infinite or NaN.
  bool is_finite() const;
  /// Compares shapes and elements exactly.
  bool operator==(const Array& other) const;

private:
  Shape shape_;
  std::shared_ptr<std::vector<double>> values_;
};

using NamedArrays = std::map<std::string, Array, std::less<>>;

/// Returns the product of the extents in `shape`. Throws ModelError if an extent is negative or the
/// size in bytes overflows.
Index count_elements(const Shape& shape);

/// Formats `shape` for a message: "a number", "3 values" or "a 2 x 3 array".
std::string format_shape(const Shape& shape);

} // namespace nef
