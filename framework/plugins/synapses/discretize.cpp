#include "framework/plugins/synapses/discretize.hpp"

#include <nef/eigen.hpp>
#include <nef/error.hpp>

#include <Eigen/LU>
#include <fmt/core.h>
#include <unsupported/Eigen/MatrixFunctions>

namespace nef {
namespace {

using Matrix = Eigen::MatrixXd;

void require_finite(bool is_finite, double dt) {
  if (!is_finite) {
    throw ModelError(ErrorCode::not_finite,
                     fmt::format("the discretized linear system is not finite at dt = {}: check "
                                 "that the system is stable, or use a smaller dt",
                                 dt));
  }
}

SystemMatrices require_finite_system(SystemMatrices system, double dt) {
  for (const Array* matrix : {&system.a, &system.b, &system.c, &system.d}) {
    require_finite(matrix->is_finite(), dt);
  }
  return system;
}

} // namespace

SystemMatrices discretize_zero_order_hold(const SystemMatrices& system, double dt) {
  // Augment the state with the constant input, so that one matrix exponential gives both a and b.
  const Index order = system.b.rows();
  const Index input_count = system.b.cols();
  Matrix augmented = Matrix::Zero(order + input_count, order + input_count);
  augmented.topLeftCorner(order, order) = dt * as_matrix(system.a);
  augmented.topRightCorner(order, input_count) = dt * as_matrix(system.b);
  require_finite(std::isfinite(augmented.cwiseAbs().sum()), dt);
  const Matrix transition = augmented.exp();
  return require_finite_system({transition.topLeftCorner(order, order),
                                transition.topRightCorner(order, input_count), system.c, system.d},
                               dt);
}

SystemMatrices discretize_bilinear(const SystemMatrices& system, double dt, double alpha) {
  const Matrix a = dt * as_matrix(system.a);
  const Matrix b = dt * as_matrix(system.b);
  const Matrix c = as_matrix(system.c);
  const Matrix identity = Matrix::Identity(a.rows(), a.cols());
  const Matrix implicit_inverse = Matrix(identity - alpha * a).partialPivLu().solve(identity);
  const Matrix next_a = identity + Matrix(implicit_inverse * a);
  const Matrix next_b = implicit_inverse * b;
  const Matrix next_c = c * implicit_inverse;
  const Matrix next_d = as_matrix(system.d) + alpha * Matrix(c * next_b);
  return require_finite_system({next_a, next_b, next_c, next_d}, dt);
}

} // namespace nef
