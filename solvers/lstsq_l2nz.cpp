#include "solvers/normal_equations.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>

namespace nef {
namespace {

Array solve(const LstsqL2nz& solver, DecodingProblem& problem) {
  NormalEquations equations = build_normal_equations(problem, problem.target_values());
  const double sigma = solver.reg * equations.rates.get_max_magnitude();
  std::vector<double> ridges(problem.n_neurons());
  for (Index neuron = 0; neuron < problem.n_neurons(); ++neuron) {
    ridges[neuron] = static_cast<double>(problem.n_points()) * sigma * sigma *
                     equations.rates.get_nonzero_fraction(neuron);
  }
  const double max_ridge = std::ranges::max(ridges);
  const Rows gram = equations.gram.get_view();
  for (Index neuron = 0; neuron < gram.rows; ++neuron) {
    gram(neuron, neuron) += ridges[neuron] == 0 ? max_ridge : ridges[neuron];
  }
  solve_gram(gram, equations.right_hand_sides.edit_matrix(), problem.pool(),
             "increase reg, or use Lstsq");
  return equations.right_hand_sides;
}

} // namespace

void LstsqL2nz::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
}

std::shared_ptr<const SolverModel> LstsqL2nz::make() const { return make_solver(*this, solve); }

} // namespace nef
