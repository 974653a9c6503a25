#include "framework/core/parallel_ranges.hpp"
#include "solvers/normal_equations.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

// LstsqNoise and LstsqMultNoise, which regularize by adding noise to the activities.
namespace nef {
namespace {

/// Computes decoders after replacing each activity by `perturb_rate(rate, standard normal
/// deviate)`.
template <class PerturbRate>
Array fit_perturbed_activities(DecodingProblem& problem, const PerturbRate& perturb_rate) {
  constexpr Index rows_per_task = 256;
  const ConstRows activities = problem.activities().matrix();
  const ScratchMatrix scratch(problem.context(), activities.rows, activities.cols);
  const Rows noisy_activities = scratch.get_view();
  const Random random = problem.random();
  for_each_range(problem.pool(), noisy_activities.rows, rows_per_task,
                 [&](Index first, Index count) {
                   for (Index row = first; row < first + count; ++row) {
                     random.at_step(row).fill_normal(noisy_activities[row]);
                     for (Index neuron = 0; neuron < noisy_activities.cols; ++neuron) {
                       noisy_activities(row, neuron) =
                           perturb_rate(activities(row, neuron), noisy_activities(row, neuron));
                     }
                   }
                 });
  return solve_with_smaller_gram(problem, noisy_activities, [&](Rows gram, Rows right_hand_sides) {
    solve_gram(gram, right_hand_sides, problem.pool(), "increase noise, or use LstsqL2");
  });
}

Array solve_additive(const LstsqNoise& solver, DecodingProblem& problem) {
  RateSummary rates(problem.n_neurons());
  rates.add(problem.activities().matrix());
  const double deviation = solver.noise * rates.get_max_magnitude();
  return fit_perturbed_activities(
      problem, [=](double rate, double deviate) { return rate + deviation * deviate; });
}

Array solve_multiplicative(const LstsqMultNoise& solver, DecodingProblem& problem) {
  const double noise = solver.noise;
  return fit_perturbed_activities(
      problem, [=](double rate, double deviate) { return rate * (1 + noise * deviate); });
}

} // namespace

void LstsqNoise::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  parameters
      .add("noise", noise,
           "The standard deviation of the noise, as a fraction of the maximum rate.")
      .at_least(0);
}

void LstsqMultNoise::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  parameters.add("noise", noise, "The standard deviation of the noise, as a fraction of each rate.")
      .at_least(0);
}

std::shared_ptr<const SolverModel> LstsqNoise::make() const {
  return make_solver(*this, solve_additive);
}

std::shared_ptr<const SolverModel> LstsqMultNoise::make() const {
  return make_solver(*this, solve_multiplicative);
}

} // namespace nef
