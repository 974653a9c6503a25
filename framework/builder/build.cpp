#include <nef/built_model.hpp>

#include "framework/builder/error_collection.hpp"
#include "framework/builder/provenance.hpp"
#include "framework/builder/saved_arrays.hpp"
#include "framework/builder/saved_parameters.hpp"
#include "framework/builder/solve_decoders.hpp"
#include "framework/builder/weights.hpp"

#include <nef/decoding_problem.hpp>

#include <algorithm>
#include <utility>

namespace nef {
namespace {

/// Samples every tuning and transform. Their errors are independent, so all are reported.
void sample_parameters(BuiltModel& model, ThreadPool& pool) {
  const Graph& graph = *model.graph;
  const Index n_ensembles = std::ssize(graph.ensembles);
  for_each_collecting_errors(
      pool, n_ensembles + std::ssize(graph.connections), [&](Index object_index) {
        if (object_index < n_ensembles) {
          model.ensembles[object_index] = sample_tuning(graph.ensembles[object_index], model.seed);
        } else {
          const Index id = object_index - n_ensembles;
          model.connections[id].transform = sample_transform(graph.connections[id], model.seed);
        }
      });
}

/// Computes the weight matrix of each plastic or full-weights connection that has none yet.
void build_weight_matrices(BuiltModel& model, ThreadPool& pool) {
  for (Index id = 0; id < std::ssize(model.connections); ++id) {
    const ConnectionData& connection = model.graph->connections[id];
    if ((connection.is_plastic() || connection.full_weights) &&
        !model.connections[id].weights.has_value()) {
      connection.with_error_context([&] { combine_weight_factors(model, id, pool); });
    }
  }
}

} // namespace

BuiltModel build(std::shared_ptr<const Graph> graph, Index seed, ThreadPool& pool,
                 const NamedArrays* saved) {
  BuiltModel model{.graph = std::move(graph), .seed = seed};
  model.ensembles.resize(model.graph->ensembles.size());
  model.connections.resize(model.graph->connections.size());
  model.probe_decoders.resize(model.graph->probes.size());
  model.callback_fingerprints.resize(model.connections.size());
  if (saved != nullptr) {
    // Edited objects are rebuilt with the checkpoint's seed, so that `seed` affects only the run.
    model.seed = find_saved_seed(*saved, "meta/seed").value_or(seed);
    load_parameters(model, *saved, pool);
  } else {
    sample_parameters(model, pool);
  }
  solve_decoders(model, pool);
  build_weight_matrices(model, pool);
  if (std::exchange(model.seed, seed) != seed) { // Fingerprints use the points of the run's seed.
    std::ranges::fill(model.callback_fingerprints, Array());
  }
  fingerprint_callbacks(model, pool);
  return model;
}

} // namespace nef
