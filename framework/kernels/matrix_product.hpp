#pragma once

#include <nef/array.hpp>
#include <nef/thread_pool.hpp>

#include <utility>

// Matrix products for the builder and solvers. Each result element is summed in order along the
// inner dimension, so it is independent of the pool size and of the other rows and columns. `out`
// must not overlap an operand.
namespace nef {

/// A read-only strided view of a matrix or its transpose.
struct MatrixOperand {
  MatrixOperand(ConstRows matrix)
      : data(matrix.data), rows(matrix.rows), cols(matrix.cols), row_stride(matrix.stride) {}
  MatrixOperand(Rows matrix) : MatrixOperand(ConstRows(matrix)) {}
  MatrixOperand(const Array& matrix) : MatrixOperand(matrix.matrix()) {}

  double operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }
  MatrixOperand get_block(Index row, Index col, Index n_rows, Index n_cols) const {
    MatrixOperand submatrix = *this;
    submatrix.data += row * row_stride + col * col_stride;
    submatrix.rows = n_rows;
    submatrix.cols = n_cols;
    return submatrix;
  }

  const double* data;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride = 1;
};

inline MatrixOperand transpose_operand(MatrixOperand matrix) {
  std::swap(matrix.rows, matrix.cols);
  std::swap(matrix.row_stride, matrix.col_stride);
  return matrix;
}

/// Returns the product a b.
Array compute_matrix_product(const MatrixOperand& a, const MatrixOperand& b, ThreadPool& pool);
/// Computes out = a b.
void multiply(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool);
/// Computes out += a b.
void add_product(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool);
/// Computes out -= a b.
void subtract_product(const MatrixOperand& a, const MatrixOperand& b, Rows out, ThreadPool& pool);

/// Adds a' a to the upper triangle of `out`. Elements below the diagonal become unspecified.
void add_gram(const MatrixOperand& a, Rows out, ThreadPool& pool);
/// Subtracts a' a from the upper triangle of `out`. Elements below the diagonal become unspecified.
void subtract_gram(const MatrixOperand& a, Rows out, ThreadPool& pool);

} // namespace nef
