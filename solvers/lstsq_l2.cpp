#include "solvers/normal_equations.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>

namespace nef {
namespace {

Array solve(const LstsqL2& solver, DecodingProblem& problem) {
  const auto regularize_and_solve = [&](Rows gram, Rows right_hand_sides, double max_rate) {
    const double sigma = solver.reg * max_rate;
    add_ridge(gram, static_cast<double>(problem.n_points()) * sigma * sigma);
    solve_gram(gram, right_hand_sides, problem.pool(), "increase reg, or use Lstsq");
  };
  if (problem.n_points() < problem.n_neurons()) {
    const Array& activities = problem.activities();
    return solve_with_smaller_gram(
        problem, activities.matrix(), [&](Rows gram, Rows right_hand_sides) {
          regularize_and_solve(gram, right_hand_sides, std::ranges::max(activities.values()));
        });
  }
  NormalEquations equations = build_normal_equations(problem, problem.target_values());
  regularize_and_solve(equations.gram.get_view(), equations.right_hand_sides.edit_matrix(),
                       equations.rates.get_max_rate());
  return equations.right_hand_sides;
}

} // namespace

void LstsqL2::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
}

std::shared_ptr<const SolverModel> LstsqL2::make() const { return make_solver(*this, solve); }

} // namespace nef
