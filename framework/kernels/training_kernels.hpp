#pragma once

#include <nef/array.hpp>

namespace nef::train {

/// A read-only view with row and column strides, which can be transposed without copying.
template <class T> struct StridedMatrixView {
  const T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 1;

  static StridedMatrixView from_rows(RowsOf<const T> matrix) {
    return {matrix.data, matrix.rows, matrix.cols, matrix.stride};
  }
  StridedMatrixView transpose() const { return {data, cols, rows, col_stride, row_stride}; }
};

/// The coefficients of one Adam update, including the bias corrections.
struct AdamCoefficients {
  double beta1 = 0;
  double beta2 = 0;
  double step = 0;
  double epsilon = 0;
  double decay_factor = 1; ///< Weight decay: multiplies the parameters before the update.
};

/// The traversal order of a matrix's blocks. A recurrent loop reverses it on every step, to start
/// with the weights that are still in the L1 cache.
enum class Direction { ascending, descending };

/// The matrix products of a connection. `weights` is inputs x outputs, so the forward and gradient
/// products can skip zero inputs. An operand with a column per output must consist of full rows of
/// a Matrix.
template <class T> struct ProductKernels {
  using In = RowsOf<const T>;
  using Out = RowsOf<T>;

  /// Computes out += in weights.
  void (*forward)(In in, In weights, Out out, Direction direction);
  /// Computes in_gradient += out_gradient weights'. If `gradient_mask.data` is not null, skips the
  /// elements at which `gradient_mask` is zero.
  void (*backward)(In out_gradient, In weights, In gradient_mask, Out in_gradient,
                   Direction direction);
  /// Computes weight_gradient += in' out_gradient.
  void (*accumulate_weight_gradient)(In in, In out_gradient, Out weight_gradient);
  /// Computes out = a b, or out += a b if `accumulates`, without skipping zeros.
  void (*multiply_dense)(StridedMatrixView<T> a, In b, Out out, bool accumulates);
};

/// Elementwise kernels for views of equal shape. A stride of 0 broadcasts a row.
template <class T> struct ElementKernels {
  using In = RowsOf<const T>;
  using Out = RowsOf<T>;

  /// Computes out += scale in.
  void (*add_scaled)(In in, T scale, Out out);
  /// Computes out += a b, elementwise.
  void (*add_product)(In a, In b, Out out);
  void (*scale)(T factor, Out values);
  double (*compute_sum_of_squares)(In values);
  /// Returns the sum of (a - b)^2. If `gradient.data` is not null, adds scale (a - b) to
  /// `gradient`.
  double (*compute_squared_error)(In a, In b, T scale, Out gradient);
  void (*apply_adam_update)(const AdamCoefficients& coefficients, In gradient, Out mean, Out square,
                            Out values);
};

/// Returns the kernels for the best instruction set of this CPU. The argument's type selects the
/// precision.
ProductKernels<float> get_product_kernels(float);
ProductKernels<double> get_product_kernels(double);
ElementKernels<float> get_element_kernels(float);
ElementKernels<double> get_element_kernels(double);

} // namespace nef::train
