#include "framework/graph/resolve.hpp"

#include <nef/rule_state.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

struct Attribute {
  std::string name;
  Shape shape;
};

/// The probeable attributes of an object. The first is the default.
using Attributes = std::vector<Attribute>;

Attributes list_ensemble_attributes(const EnsembleData& ensemble) {
  Attributes attributes{{"decoded_output", {ensemble.dimensions}},
                        {"input", {ensemble.dimensions}}};
  if (!ensemble.direct) {
    attributes.push_back({"scaled_encoders", {ensemble.n_neurons, ensemble.dimensions}});
  }
  return attributes;
}

Attributes list_neuron_attributes(const EnsembleData& ensemble) {
  const Shape per_neuron_shape{get_checked_neuron_count(ensemble, "target")};
  Attributes attributes{{"output", per_neuron_shape}, {"input", per_neuron_shape}};
  for (const StateVariable& variable : ensemble.options.neuron_type->state()) {
    attributes.push_back({variable.name, per_neuron_shape});
  }
  return attributes;
}

Attributes list_connection_attributes(const ConnectionData& connection, bool needs_weight_shape) {
  const LearningShape weight_shape = connection.weight_shape;
  Shape weights{weight_shape.rows, weight_shape.cols};
  if (needs_weight_shape && !connection.decoded && !connection.is_plastic()) {
    weights =
        connection.options.transform.weights(connection.get_transform_shape(), Random()).shape();
  }
  return {{"output", {weight_shape.rows}},
          {"input",
           {connection.decoded ? weight_shape.cols : connection.pre.selection.get_source_size()}},
          {"weights", weights}};
}

Attributes list_rule_attributes(const Graph& graph, const ConnectionData& connection,
                                Index rule_index) {
  const LearningRuleType& rule = connection.options.learning_rule_type.list[rule_index];
  const LearningShape shape = get_learning_shape(graph, connection, rule_index);
  Attributes attributes;
  if (rule->input() == RuleInput::error || rule->input() == RuleInput::decoded_error) {
    attributes.push_back({"error", {get_rule_input_size(graph, connection, rule_index)}});
  }
  for (const Trace& trace : rule->traces()) {
    attributes.push_back({trace.name, {trace.side == Side::pre ? shape.cols : shape.rows}});
  }
  if (rule->learns() == Learns::encoders) {
    const Shape encoders{shape.rows, connection.post.selection.get_source_size()};
    attributes.push_back({"scaled_encoders", encoders});
    attributes.push_back({"delta", encoders});
  } else {
    attributes.push_back({"delta", {shape.rows, shape.cols}});
  }
  if (const auto* state = dynamic_cast<const ProbeableState*>(&*rule)) {
    attributes.push_back({state->state_name(), state->state_shape(shape)});
  }
  return attributes;
}

Attributes list_probe_attributes(const Graph& graph, const Endpoint& target,
                                 std::string_view requested_name) {
  switch (target.kind) {
  case Kind::node:
    return {{"output", {graph.nodes[target.id].size_out}}};
  case Kind::ensemble:
    return list_ensemble_attributes(graph.ensembles[target.id]);
  case Kind::neurons:
    return list_neuron_attributes(graph.ensembles[target.id]);
  case Kind::connection:
    return list_connection_attributes(graph.connections[target.id], requested_name == "weights");
  case Kind::learning_rule:
    return list_rule_attributes(graph, graph.connections[target.id], target.rule);
  case Kind::probe:
  case Kind::network:
    break;
  }
  throw ModelError(ErrorCode::invalid_type,
                   fmt::format("{} is {}, which cannot be probed; name a node, an ensemble or a "
                               "connection",
                               graph.get_object(target.kind, target.id).path,
                               describe_kind(target.kind)),
                   "target");
}

Attribute find_attribute(const Graph& graph, const Endpoint& target,
                         const std::string& requested_name) {
  const Attributes attributes = list_probe_attributes(graph, target, requested_name);
  std::vector<std::string> names;
  for (const Attribute& attribute : attributes) {
    if (requested_name.empty() || attribute.name == requested_name) {
      return attribute;
    }
    names.push_back(attribute.name);
  }
  throw ModelError(ErrorCode::unknown_name,
                   fmt::format("{} has no attribute '{}' to probe; {}",
                               graph.get_object(target.kind, target.id).path, requested_name,
                               format_suggestion(requested_name, names)),
                   "attr");
}

} // namespace

void resolve(ProbeData& probe, const Graph& graph, const Endpoint& target,
             const Defaults& defaults) {
  ProbeOptions& options = probe.options;
  const bool has_explicit_solver = options.solver.has_value();
  options.inherit(defaults.probe);
  if (!options.solver.has_value()) {
    options.solver = defaults.connection.solver;
  }
  options.record = options.record.value_or(true);
  Parameters::from_object(options).check();

  const Attribute attribute = find_attribute(graph, target, options.attr);
  const Index size = count_elements(attribute.shape);
  if (size == 0) {
    throw ModelError(ErrorCode::shape_mismatch, "the target has no output to record", "target");
  }
  options.attr = attribute.name;
  probe.target = make_port(graph, target, size, "target");
  probe.shape = attribute.shape;
  if (attribute.shape.size() == 1) {
    probe.shape = {probe.target.selection.size()};
  } else if (!std::holds_alternative<std::monostate>(target.slice)) {
    throw ModelError(
        ErrorCode::unsupported,
        fmt::format("attr '{}' cannot be sliced; remove the slice from target", options.attr),
        "target");
  }

  const bool is_decodable = options.attr == "decoded_output" && target.kind == Kind::ensemble;
  probe.decoded = is_decodable && !graph.ensembles[target.id].direct;
  if (has_explicit_solver && !is_decodable) {
    throw ModelError(ErrorCode::conflict,
                     "solver applies only to an ensemble's decoded_output; remove solver",
                     "solver");
  }
  if (has_explicit_solver && options.solver && options.solver->full_weights()) {
    throw ModelError(ErrorCode::conflict,
                     "a solver with weights: true needs a post ensemble, which a probe does not "
                     "have; set weights to false",
                     "solver");
  }
  if (probe.decoded && !options.solver) {
    throw ModelError(ErrorCode::missing_value, "a probe of an ensemble needs a solver", "solver");
  }
}

} // namespace nef
