#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/steady_rates.hpp"
#include "framework/kernels/submatrix.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace nef {
namespace {

/// Returns the minimum magnitude that is retained when the fraction `drop` of `decoders` is
/// dropped.
double compute_drop_threshold(const Array& decoders, double drop) {
  std::vector<double> magnitudes(decoders.size());
  std::ranges::transform(decoders.values(), magnitudes.begin(),
                         [](double value) { return std::abs(value); });
  const auto rank = static_cast<Index>(std::nearbyint(drop * static_cast<double>(decoders.size())));
  if (rank >= decoders.size()) {
    return std::numeric_limits<double>::infinity();
  }
  std::ranges::nth_element(magnitudes, magnitudes.begin() + rank);
  return magnitudes[rank];
}

/// Solves for one output's decoders, using only the neurons whose `initial_decoders` have a
/// magnitude of at least `threshold`. Leaves the other elements of `out` unchanged.
void solve_retained_neurons(const Solver& solver, const DecodingProblem& full_problem,
                            const Array& points, Target target,
                            std::span<const double> initial_decoders, double threshold,
                            std::span<double> out) {
  std::vector<Index> retained_neurons;
  for (Index neuron = 0; neuron < full_problem.n_neurons(); ++neuron) {
    if (std::abs(initial_decoders[neuron]) >= threshold) {
      retained_neurons.push_back(neuron);
    }
  }
  if (retained_neurons.empty()) {
    return;
  }
  DecodingProblem problem(select_tuning_neurons(full_problem.tuning(), retained_neurons),
                          {std::move(target)}, {.values = points, .scale = false},
                          full_problem.context(), full_problem.random());
  const Array decoders = problem.solve(solver);
  for (Index i = 0; i < std::ssize(retained_neurons); ++i) {
    out[retained_neurons[i]] = decoders[i];
  }
}

Array solve(const LstsqDrop& solver, DecodingProblem& problem) {
  const Array initial_decoders = problem.solve(solver.solver1);
  const Array& points = problem.points();
  const Array target_values = problem.target_values().transpose();
  Array decoders = Array::zeros(initial_decoders.shape());
  const Rows out = decoders.edit_matrix();
  for (const Target& target : problem.targets()) {
    const double threshold = compute_drop_threshold(
        copy_row_range(initial_decoders, target.first_output, target.size), solver.drop);
    for_each_range(problem.pool(), target.size, 1, [&](Index element, Index /*count*/) {
      const Index output = target.first_output + element;
      solve_retained_neurons(
          solver.solver2, problem, points,
          {.table = copy_row_range(target_values, output, 1).transpose(), .owner = target.owner},
          initial_decoders.matrix()[output], threshold, out[output]);
    });
  }
  return decoders;
}

} // namespace

void LstsqDrop::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  parameters.add("drop", drop, "The fraction of the weights to set to zero.")
      .at_least(0)
      .at_most(1);
  parameters.add("solver1", solver1,
                 "The solver for the first pass, which identifies the smallest weights.");
  parameters.add("solver2", solver2,
                 "The solver for the second pass, which fits the remaining weights.");
}

std::shared_ptr<const SolverModel> LstsqDrop::make() const {
  if (!solver1 || !solver2) {
    const std::string key = solver1 ? "solver2" : "solver1";
    throw ModelError(ErrorCode::missing_value,
                     key + " must be a solver, not none: specify one, such as LstsqL2", key);
  }
  return make_solver(*this, solve, FullWeights::solved_directly);
}

} // namespace nef
