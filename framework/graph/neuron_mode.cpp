#include "framework/graph/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// Returns whether the connection's function exists only as decoders, and so cannot be evaluated
/// without neurons.
bool is_defined_by_decoders(const ConnectionData& connection) {
  return connection.options.table ||
         (connection.decoded && !connection.options.solver->fits_targets());
}

/// Returns, for each ensemble, whether removing its neurons would change the model's semantics.
std::vector<bool> find_ensembles_requiring_neurons(const Graph& graph) {
  std::vector<bool> needs_neurons(graph.ensembles.size());
  const auto mark_required = [&](const Port& port, bool includes_ensemble_port) {
    if (port.kind == Kind::neurons || (port.kind == Kind::ensemble && includes_ensemble_port)) {
      needs_neurons[port.id] = true;
    }
  };
  std::vector<bool> is_probed(graph.connections.size());
  for (const ProbeData& probe : graph.probes) {
    mark_required(probe.target, probe.options.attr == "scaled_encoders");
    if (probe.target.kind == Kind::connection) {
      is_probed[probe.target.id] = true;
    }
  }
  // A connection from a passthrough without inputs, such as an EnsembleArray's neuron_input, or to
  // a passthrough without readers does not require neurons.
  std::vector<bool> has_input(graph.nodes.size());
  std::vector<bool> is_read(graph.nodes.size());
  for (const ConnectionData& connection : graph.connections) {
    if (connection.post.kind == Kind::node) {
      has_input[connection.post.id] = true;
    }
    if (connection.pre.kind == Kind::node) {
      is_read[connection.pre.id] = true;
    }
  }
  for (const ProbeData& probe : graph.probes) {
    if (probe.target.kind == Kind::node) {
      is_read[probe.target.id] = true;
    }
  }
  const auto is_unused_passthrough = [&](const Port& port, const std::vector<bool>& is_used) {
    return port.kind == Kind::node && graph.nodes[port.id].is_passthrough() && !is_used[port.id];
  };
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    const ConnectionData& connection = graph.connections[id];
    const bool exposes_weights = is_probed[id] || connection.is_plastic();
    const bool has_learning_rule = !connection.options.learning_rule_type.list.empty();
    if (exposes_weights || has_learning_rule ||
        !(is_unused_passthrough(connection.pre, has_input) ||
          is_unused_passthrough(connection.post, is_read))) {
      mark_required(connection.pre, exposes_weights || is_defined_by_decoders(connection));
      mark_required(connection.post,
                    has_learning_rule || (exposes_weights && connection.full_weights));
    }
  }
  return needs_neurons;
}

void check_state_probe(const Graph& graph, const ProbeData& probe) {
  const std::string& attr = probe.options.attr;
  if (probe.target.kind != Kind::neurons || attr == "output" || attr == "input") {
    return;
  }
  const std::vector<StateVariable> state =
      graph.ensembles[probe.target.id].options.neuron_type->state();
  if (!std::ranges::contains(state, attr, &StateVariable::name)) {
    throw ModelError(probe.make_diagnostic(
        ErrorCode::unknown_name,
        fmt::format("rate neurons have no {}; remove this probe to run without spikes", attr),
        "attr"));
  }
}

} // namespace

Graph with_neuron_mode(Graph graph, NeuronMode mode) {
  if (mode == NeuronMode::as_given) {
    return graph;
  }
  const std::vector<bool> needs_neurons = find_ensembles_requiring_neurons(graph);
  std::unordered_map<std::string, NeuronType> rate_types;
  for (Index id = 0; id < std::ssize(graph.ensembles); ++id) {
    EnsembleData& ensemble = graph.ensembles[id];
    if (mode == NeuronMode::direct && !ensemble.direct && !needs_neurons[id]) {
      ensemble.direct = true;
      ensemble.options.noise = none; // The noise is a neuron current, not in the output's units.
    }
    if (!ensemble.direct) {
      NeuronType& rate_type = rate_types[ensemble.options.neuron_type.key()];
      if (!rate_type) {
        rate_type = as_rate_type(ensemble.options.neuron_type);
      }
      ensemble.options.neuron_type = rate_type;
    }
  }
  for (ConnectionData& connection : graph.connections) {
    derive_weights(connection, graph);
  }
  for (ProbeData& probe : graph.probes) {
    check_state_probe(graph, probe);
    probe.decoded = probe.decoded && !graph.ensembles[probe.target.id].direct;
  }
  return graph;
}

} // namespace nef
