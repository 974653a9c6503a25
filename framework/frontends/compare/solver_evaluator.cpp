#include "framework/frontends/compare/solver_evaluator.hpp"

#include "framework/builder/weights.hpp"
#include "framework/frontends/compare/spiking_error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

namespace nef {
namespace {

constexpr Index held_out_count_multiplier = 4;
constexpr Index min_held_out_count = 10'000;

double compute_target_rms(DecodingProblem& problem) {
  const std::span<const double> values = problem.target_values().values();
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

} // namespace

SolverEvaluator::SolverEvaluator(std::shared_ptr<const Graph> graph, Index seed,
                                 DecoderConsumer consumer, const DecodingProblem& problem,
                                 SpikeNoise& noise)
    : graph_(std::move(graph)), seed_(seed), consumer_(consumer), unsampled_problem_(problem),
      training_problem_(problem), noise_(noise) {
  graph_->get_object(consumer.kind, consumer.id).with_error_context([&] {
    training_problem_.target_values();
    if (!make_decoding_job(*graph_, consumer).has_listed_points()) {
      held_out_problem_ = problem.make_held_out_problem(
          std::max(min_held_out_count, held_out_count_multiplier * problem.n_points()));
      held_out_problem_->target_values();
    }
  });
}

std::optional<BuiltModel> SolverEvaluator::sample_weight_parameters(const Solver& solver) const {
  if (consumer_.kind != Kind::connection || !solver->full_weights() || solver->compositional()) {
    return std::nullopt;
  }
  const ConnectionData& connection = graph_->connections[consumer_.id];
  const Port& post = connection.post;
  if (post.kind != Kind::ensemble || graph_->ensembles[post.id].direct) {
    return std::nullopt;
  }
  BuiltModel model{.graph = graph_, .seed = seed_};
  model.ensembles.resize(post.id + 1);
  model.ensembles[post.id] = sample_tuning(graph_->ensembles[post.id], seed_);
  model.connections.resize(consumer_.id + 1);
  model.connections[consumer_.id].transform = sample_transform(connection, seed_);
  return model;
}

void SolverEvaluator::evaluate_solver(const Solver& solver, Score& score) {
  const std::optional<BuiltModel> weight_parameters = sample_weight_parameters(solver);
  const auto make_solver_problem = [&](DecodingProblem problem) {
    return weight_parameters ? make_weight_problem(*weight_parameters, consumer_.id, problem)
                             : problem;
  };
  // The measured time includes any sampling of points and rates by the solver.
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const Array decoders = make_solver_problem(unsampled_problem_).solve(solver);
  const std::chrono::duration<double, std::milli> duration = Clock::now() - start;
  score.milliseconds.push_back(duration.count());

  const auto append_error = [&](DecodingProblem& problem, bool with_spikes,
                                std::vector<double>& rmses, std::vector<double>& percentages) {
    DecodingProblem solver_problem = make_solver_problem(problem);
    const DecodingError error = with_spikes
                                    ? compute_spiking_error(solver_problem, decoders, noise_)
                                    : compute_decoding_error(solver_problem, decoders);
    if (std::isnan(error.rmse)) {
      throw ModelError(ErrorCode::not_finite,
                       fmt::format("the RMSE of {} with {} is NaN", solver.to_string(),
                                   problem.tuning().neuron_type.to_string()),
                       "solver");
    }
    // With full weights, the error is in units of current. Convert it to the units of the target.
    rmses.push_back(weight_parameters ? error.get_relative_error() * compute_target_rms(problem)
                                      : error.rmse);
    percentages.push_back(100 * error.get_relative_error());
  };
  append_error(training_problem_, false, score.training_rmse, score.training_error);
  if (held_out_problem_) {
    append_error(*held_out_problem_, false, score.held_out_rmse, score.held_out_error);
  }
  append_error(held_out_problem_ ? *held_out_problem_ : training_problem_, !noise_.is_noiseless(),
               score.spiking_rmse, score.spiking_error);
}

} // namespace nef
