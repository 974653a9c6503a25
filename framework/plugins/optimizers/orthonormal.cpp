#include "framework/plugins/optimizers/orthonormal.hpp"

#include <Eigen/QR>

namespace nef {
namespace {

template <class T> void orthonormalize(RowsOf<T> matrix) {
  using EigenMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  Eigen::Map<EigenMatrix, 0, Eigen::OuterStride<>> columns(matrix.data, matrix.cols, matrix.rows,
                                                           Eigen::OuterStride<>(matrix.stride));
  const Eigen::HouseholderQR<EigenMatrix> factors(columns);
  columns = EigenMatrix(factors.householderQ());
}

} // namespace

void orthonormalize_rows(RowsOf<float> matrix) { orthonormalize(matrix); }
void orthonormalize_rows(RowsOf<double> matrix) { orthonormalize(matrix); }

} // namespace nef
