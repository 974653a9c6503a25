#pragma once

#include <nef/built_model.hpp>
#include <nef/decoding_problem.hpp>

#include <vector>

namespace nef {

/// A connection or probe that decodes an ensemble.
struct DecoderConsumer {
  Kind kind = Kind::connection;
  Index id = 0;
};

/// Targets of one ensemble that have the same solver and points, and so are solved together.
struct DecodingJob {
  Index ensemble = 0;
  Solver solver{};
  EvalPoints points{};
  /// The ensemble or connection that defines `points`.
  const Object* points_owner = nullptr;
  std::vector<Target> targets{};
  /// For each target, the connections and probes that use its decoders.
  std::vector<std::vector<DecoderConsumer>> consumers{};

  /// Returns whether the points are an explicit list, so that held-out points cannot be sampled.
  bool has_listed_points() const;
  DecodingProblem make_problem(const Graph& graph, const Tuning& tuning, Index seed,
                               SolveContext context) const;
};

/// Returns, for each ensemble, the connections and probes that decode it.
std::vector<std::vector<DecoderConsumer>> group_consumers_by_ensemble(const Graph& graph);

DecodingJob make_decoding_job(const Graph& graph, DecoderConsumer consumer);
/// Groups `consumers`, which must decode the same ensemble, into the minimum number of jobs.
std::vector<DecodingJob> make_merged_jobs(const Graph& graph,
                                          const std::vector<DecoderConsumer>& consumers);

/// Returns a reference to the decoders of `consumer` in `model`, a const or mutable BuiltModel.
template <class Model> auto& get_consumer_decoders(Model& model, DecoderConsumer consumer) {
  return consumer.kind == Kind::probe ? model.probe_decoders[consumer.id]
                                      : model.connections[consumer.id].decoders;
}

} // namespace nef
