#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/linear_algebra.hpp"
#include "solvers/active_set.hpp"
#include "solvers/normal_equations.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>

namespace nef {
namespace {

/// Minimizes |y - A d|^2 / 2m + l1 max(A) |d|_1 + l2 max(A)^2 |d|^2 / 2 for each output.
Array solve(const LstsqL1& solver, DecodingProblem& problem) {
  NormalEquations equations = build_normal_equations(problem, problem.target_values());
  const auto n_points = static_cast<double>(problem.n_points());
  const double max_rate = std::abs(equations.rates.get_max_rate());
  const Rows hessian = equations.gram.get_view();
  add_ridge(hessian, n_points * solver.l2 * max_rate * max_rate);
  mirror_upper(hessian);
  const ActiveSet::Penalty penalty{.l1 = n_points * solver.l1 * max_rate, .non_negative = false};
  const Rows right_hand_sides = equations.right_hand_sides.edit_matrix();
  for_each_range(problem.pool(), right_hand_sides.rows, 1, [&](Index output, Index /*count*/) {
    ActiveSet active_set(hessian, penalty);
    // Every step reduces the loss, so the result is usable even if the step limit is reached.
    active_set.minimize(right_hand_sides[output], solver.max_iter * problem.n_neurons());
    std::ranges::copy(active_set.get_solution(), right_hand_sides[output].begin());
  });
  return equations.right_hand_sides;
}

} // namespace

void LstsqL1::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  parameters.add("l1", l1, "The L1 penalty, which drives decoders to zero.").at_least(0);
  parameters.add("l2", l2, "The L2 penalty.").at_least(0);
  parameters.add("max_iter", max_iter, "The maximum number of active-set iterations per neuron.")
      .at_least(1)
      .at_most(1e9);
}

std::shared_ptr<const SolverModel> LstsqL1::make() const {
  return make_solver(*this, solve, FullWeights::solved_directly);
}

} // namespace nef
