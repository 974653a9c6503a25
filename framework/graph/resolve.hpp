#pragma once

#include <nef/graph.hpp>

#include <string_view>

// Converts an object's options into validated graph data. Each `resolve` throws ModelError, to
// which Network adds the object's path and source location.
namespace nef {

void resolve(NodeData& node, const NodeOutput& output, NodeOptions options);
/// The next three overloads expect `options` to contain the object's explicit options. They apply
/// `defaults` and compute the remaining members.
void resolve(EnsembleData& ensemble, const Defaults& defaults);
void resolve(ConnectionData& connection, const Graph& graph, const Endpoint& pre,
             const Endpoint& post, const Defaults& defaults);
void resolve(ProbeData& probe, const Graph& graph, const Endpoint& target,
             const Defaults& defaults);

/// Sets `decoded`, `full_weights` and `weight_shape`, which depend on whether pre and post have
/// neurons. Throws ModelError if a decoded connection has no solver.
void derive_weights(ConnectionData& connection, const Graph& graph);

/// Returns the size of the list in `graph` that ids of `kind` index.
Index get_object_count(const Graph& graph, Kind kind);
/// Throws ModelError if `network` contains values that were computed for a dt other than `dt`.
void check_locked_dt(const NetworkData& network, double dt);
/// Throws ModelError unless `handle` refers to an object of `graph`.
void check_handle(const Graph& graph, const Endpoint& handle);
/// Returns `endpoint` with its slice resolved against `size`. Throws ModelError with `key` if the
/// slice is invalid.
Port make_port(const Graph& graph, const Endpoint& endpoint, Index size, const char* key);
/// Returns `ensemble.n_neurons`. Throws ModelError with `key` if the ensemble is Direct.
Index get_checked_neuron_count(const EnsembleData& ensemble, const char* key);

/// Returns whether the connection's weight matrix has one row per neuron of post.
bool has_post_neuron_rows(const ConnectionData& connection);
/// Returns the shape of the matrix that the connection's learning rule at index `rule` updates.
LearningShape get_learning_shape(const Graph& graph, const ConnectionData& connection, Index rule);
Index get_rule_input_size(const Graph& graph, const ConnectionData& connection, Index rule);

/// Returns a noun phrase for error messages, such as "an ensemble".
std::string_view describe_kind(Kind kind);

/// Calls `action`. Rethrows a ModelError with `key` set on each diagnostic that has no key.
template <class Action> decltype(auto) call_with_error_key(const char* key, const Action& action) {
  try {
    return action();
  } catch (const ModelError& error) {
    std::vector<Diagnostic> diagnostics = error.faults();
    for (Diagnostic& diagnostic : diagnostics) {
      diagnostic.key = diagnostic.key.empty() ? key : diagnostic.key;
    }
    throw ModelError(std::move(diagnostics));
  }
}

} // namespace nef
