#pragma once

#include <nef/endpoint.hpp>
#include <nef/options.hpp>

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

// A model as plain data: flattened, checked, and with all defaults applied. Network writes it, and
// the later stages read it.
namespace nef {

/// The fields that all objects of a model have.
struct Object {
  std::string path{};                     ///< The dotted path from the root network.
  Index network = 0;                      ///< The index of the parent in Graph::networks.
  std::shared_ptr<const Origin> origin{}; ///< The source locations, or null.
  /// The object's own seed, or else that of the nearest enclosing network that has one.
  std::optional<Index> seed{};
  /// The length of the prefix of `path` that names the object that specifies `seed`.
  std::size_t seed_owner_path_length{0};

  /// Returns the random stream for building the object. It is derived from `seed` if that is set,
  /// and otherwise from `model_seed`.
  Random make_random_stream(Index model_seed) const;
  /// Returns the random stream for run-time noise. It depends only on `model_seed` and `path`.
  Random make_noise_stream(Index model_seed) const;
  /// Returns a diagnostic with this object's path and the source location of `key`.
  Diagnostic make_diagnostic(ErrorCode code, std::string message, std::string key = {}) const;

  /// Calls `action` and returns its result. Rethrows a ModelError with this object's path and
  /// source location.
  template <class Action> decltype(auto) with_error_context(const Action& action) const {
    try {
      return action();
    } catch (const ModelError& error) {
      throw error.with_context(path, origin.get());
    }
  }
};

/// An endpoint with its slice resolved.
struct Port {
  Kind kind = Kind::node;
  Index id = 0;
  Index rule = 0;
  Selection selection{};
};

/// A node with its sizes resolved.
struct NodeData : Object {
  NodeOutput::Source output{};
  Index size_in = 0;
  Index size_out = 0;
  std::string label{};

  bool is_passthrough() const { return std::holds_alternative<std::monostate>(output); }
  /// Returns whether the output is an External process, which the host sets.
  bool is_external() const;
};

/// An ensemble with its options resolved.
struct EnsembleData : Object {
  Index n_neurons = 0;
  Index dimensions = 0;
  EnsembleOptions options{};
  /// Whether the ensemble has no neurons, so that its functions are evaluated on every step.
  bool direct = false;
};

/// A connection with its endpoints and options resolved.
struct ConnectionData : Object {
  Port pre{};
  Port post{};
  Index function_size = 0; ///< The size of the transform's input.
  ConnectionOptions options{};
  bool decoded = false; ///< Whether pre is an ensemble that has neurons.
  /// Whether the connection is decoded and its weights target the neurons of post directly.
  bool full_weights = false;

  TransformShape get_transform_shape() const { return {post.selection.size(), function_size}; }
  /// The shape of the complete matrix from pre (its neurons, if `decoded`) to post (its neurons, if
  /// `full_weights`).
  LearningShape weight_shape{};
  /// Returns whether the weights can change after the build. If so, they are stored as one matrix.
  bool is_plastic() const;
};

/// A probe with its target and options resolved.
struct ProbeData : Object {
  Port target{};
  ProbeOptions options{}; ///< `attr` is never empty.
  Shape shape{};          ///< The shape of one sample.
  bool decoded = false;   ///< Whether the probe needs its own decoders.
};

/// A network, which groups objects and provides their defaults.
struct NetworkData : Object {
  Defaults defaults{}; ///< The network's own defaults, excluding inherited ones.
  std::string label{};
  /// The time step, in seconds, for which the network's values were computed. See Network::lock_dt.
  std::optional<double> locked_dt{};
};

/// All objects of a model. An object's id is its index in the vector for its kind.
struct Graph {
  Settings settings{};
  std::vector<NetworkData> networks{}; ///< Element 0 is the root network.
  std::vector<NodeData> nodes{};
  std::vector<EnsembleData> ensembles{};
  std::vector<ConnectionData> connections{};
  std::vector<ProbeData> probes{};
  /// The objects and ports by path. Probes have a separate namespace, `probe_ids`, so a probe may
  /// have the same name as its target.
  std::unordered_map<std::string, Endpoint> objects{};
  std::unordered_map<std::string, Index> probe_ids{};
  std::shared_ptr<const void> identity{}; ///< The Endpoint::model of this model's handles.

  /// Returns the object of `kind` with index `id`, without a bounds check.
  const Object& get_object(Kind kind, Index id) const;
  /// Returns the id of `handle`. Throws ModelError unless it is an unsliced `kind` of this model.
  Index get_id(const Endpoint& handle, Kind kind) const;
  /// Returns the total neuron count, excluding direct ensembles.
  Index n_neurons() const;
};

/// Runs the checks that need the complete graph: the settings, cycles without a synapse, and
/// constraints that depend on dt. Throws ModelError if one fails.
void validate(const Graph& graph);

/// Selects a debugging mode: neuron types as specified, rate neurons, or no neurons.
enum class NeuronMode { as_given, rate, direct };

/// Returns `graph` with its neuron types replaced according to `mode`. In direct mode, an ensemble
/// uses rate neurons if its neurons are connected, probed or used by a learning rule, or if it
/// decodes with a table or NoSolver. Other ensembles have no neurons and no current noise. Throws
/// ModelError if a probe records state that no longer exists.
Graph with_neuron_mode(Graph graph, NeuronMode mode);

} // namespace nef
