#include "solvers/geometric/integral_system.hpp"

#include "framework/kernels/linear_algebra.hpp"
#include "solvers/normal_equations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef::geometric {

Array evaluate_targets(const DecodingProblem& problem, const std::vector<Target>& targets,
                       ConstRows points) {
  Index output_count = 0;
  for (const Target& target : targets) {
    output_count += target.size;
  }
  Array values = Array::zeros({points.rows, output_count});
  Index first = 0;
  for (const Target& target : targets) {
    problem.evaluate_target(target, points, values.edit_matrix().slice_cols(first, target.size));
    first += target.size;
  }
  return values;
}

void IntegralSystem::solve(ThreadPool& pool, std::string_view hint) {
  const Rows matrix = gamma.get_view();
  add_ridge(matrix, sigma * sigma);
  for (Index i = 0; i < matrix.rows; ++i) {
    if (!std::isfinite(matrix(i, i))) {
      throw ModelError(ErrorCode::not_finite,
                       fmt::format("the regularized mean square rate of neuron {} is not finite; "
                                   "check gain, bias, neuron_type and reg",
                                   i),
                       "solver");
    }
  }
  solve_gram(matrix, upsilon.edit_matrix(), pool, hint);
}

Integrals IntegralSystem::to_integrals() const {
  const Rows upper = gamma.get_view();
  Array full_gamma = Array::zeros({upper.rows, upper.cols});
  for (Index row = 0; row < upper.rows; ++row) {
    std::ranges::copy(upper[row].subspan(row), &full_gamma.edit_matrix()(row, row));
  }
  mirror_upper(full_gamma.edit_matrix());
  return {full_gamma, upsilon, sigma};
}

} // namespace nef::geometric
