#pragma once

#include "framework/builder/decoding_jobs.hpp"
#include "framework/builder/spike_noise.hpp"

#include <nef/compare.hpp>

#include <memory>
#include <optional>

namespace nef {

/// Measures solvers on one decoded connection or probe, with one seed.
class SolverEvaluator {
public:
  /// `problem` is the decoding problem of `consumer`, with no points sampled yet. `noise` must
  /// outlive this object. Throws ModelError if the function of `consumer` fails at a training or
  /// held-out point.
  SolverEvaluator(std::shared_ptr<const Graph> graph, Index seed, DecoderConsumer consumer,
                  const DecodingProblem& problem, SpikeNoise& noise);

  /// Appends this seed's values to `score`. Throws ModelError if `solver` rejects the problem.
  void evaluate_solver(const Solver& solver, Score& score);

private:
  /// Returns a model that holds only the connection's transform and its post ensemble's tuning, or
  /// nullopt unless the builder would use `solver` to solve for full weights.
  std::optional<BuiltModel> sample_weight_parameters(const Solver& solver) const;

  std::shared_ptr<const Graph> graph_;
  Index seed_;
  DecoderConsumer consumer_;
  DecodingProblem unsampled_problem_;
  DecodingProblem training_problem_;
  std::optional<DecodingProblem> held_out_problem_;
  SpikeNoise& noise_;
};

} // namespace nef
