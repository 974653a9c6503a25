#pragma once

#include <nef/graph.hpp>
#include <nef/thread_pool.hpp>
#include <nef/tuning.hpp>

#include <memory>
#include <vector>

namespace nef {

/// The built parameters of a connection: either `weights`, or its factors `decoders` and
/// `transform`.
struct BuiltConnection {
  /// The decoders, function size x pre neurons, if the connection is decoded. Connections and
  /// probes that decode the same target share this array's storage, from which the planner infers
  /// that the target needs decoding only once.
  Array decoders{};
  /// The result of Transform::weights.
  Array transform{};
  /// The complete matrix, of shape ConnectionData::weight_shape. It is set instead of the factors
  /// if the connection is plastic or has full weights, or was loaded in this form.
  Array weights{};
  /// Whether `weights` were loaded from a connection that was learned, trainable or writable, and
  /// so cannot be built again from the model.
  bool has_adapted_weights = false;

  /// Returns `weights` if it is set, and otherwise the product of `transform` and `decoders`.
  /// Without decoders, returns `transform` unchanged.
  Array compute_weights() const;
};

/// A graph with all parameters sampled and all decoders solved. Each vector is indexed like the
/// corresponding vector of the graph.
struct BuiltModel {
  std::shared_ptr<const Graph> graph{};
  Index seed = 0;
  std::vector<Tuning> ensembles{};
  std::vector<BuiltConnection> connections{};
  /// The decoders of each probe, probe size x neurons. They are unset unless the probe is decoded.
  std::vector<Array> probe_decoders{};
  /// For each connection that decodes a callback, a summary of the callback's values. Checkpoints
  /// store it to detect edits, without calling the callback after the build.
  std::vector<Array> callback_fingerprints{};

  /// Returns every built parameter, keyed by "PATH/NAME" or "probes/PATH/NAME".
  NamedArrays collect_parameters() const;
};

/// Samples the parameters and solves the decoders of a validated `graph`. The result does not
/// depend on the size of `pool`. If `saved` is not null, its arrays, keyed as by
/// BuiltModel::collect_parameters, replace sampling and solving. Throws ModelError, naming the
/// object, if the build fails or `saved` does not match the graph.
BuiltModel build(std::shared_ptr<const Graph> graph, Index seed, ThreadPool& pool,
                 const NamedArrays* saved = nullptr);

} // namespace nef
