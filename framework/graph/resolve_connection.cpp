#include "framework/graph/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

bool has_neurons(const Graph& graph, const Port& port) {
  return port.kind == Kind::ensemble && !graph.ensembles[port.id].direct;
}

[[noreturn]] void reject_endpoint(const Graph& graph, const Endpoint& endpoint, const char* key) {
  const std::string& path = graph.get_object(endpoint.kind, endpoint.id).path;
  const std::string hint =
      endpoint.kind == Kind::network
          ? fmt::format("use an object in the network, such as {}.input or {}.output", path, path)
      : endpoint.kind == Kind::connection
          ? fmt::format("to supply a learning signal, connect to {}.learning_rule", path)
          : "use a node, an ensemble or an ensemble's neurons";
  throw ModelError(ErrorCode::invalid_type,
                   fmt::format("{} cannot be {}, which is {}; {}", key, path,
                               describe_kind(endpoint.kind), hint),
                   key);
}

/// Returns the unsliced output size of `endpoint` if `is_pre`, and otherwise its input size.
Index get_endpoint_size(const Graph& graph, const Endpoint& endpoint, bool is_pre) {
  const char* key = is_pre ? "pre" : "post";
  if (endpoint.kind == Kind::node) {
    return is_pre ? graph.nodes[endpoint.id].size_out : graph.nodes[endpoint.id].size_in;
  }
  if (endpoint.kind == Kind::ensemble) {
    return graph.ensembles[endpoint.id].dimensions;
  }
  if (endpoint.kind == Kind::neurons) {
    return get_checked_neuron_count(graph.ensembles[endpoint.id], key);
  }
  if (endpoint.kind == Kind::learning_rule && !is_pre) {
    return get_rule_input_size(graph, graph.connections[endpoint.id], endpoint.rule);
  }
  reject_endpoint(graph, endpoint, key);
}

Port resolve_endpoint(const Graph& graph, const Endpoint& endpoint, bool is_pre) {
  const char* key = is_pre ? "pre" : "post";
  const Index size = get_endpoint_size(graph, endpoint, is_pre);
  if (size == 0) {
    const char* reason = is_pre                        ? "has no output"
                         : endpoint.kind == Kind::node ? "takes no input; set the node's size_in"
                                                       : "has a learning rule that takes no input";
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("{} {}", graph.get_object(endpoint.kind, endpoint.id).path, reason), key);
  }
  return make_port(graph, endpoint, size, key);
}

/// Rejects options that would have no effect. Must precede `inherit`, because inherited options are
/// exempt.
void reject_unused_options(const ConnectionData& connection) {
  const ConnectionOptions& options = connection.options;
  const auto reject_option = [](const char* key, std::string_view reason) {
    throw ModelError(ErrorCode::conflict, fmt::format("{0} {1}; remove {0}", key, reason), key);
  };
  if (connection.pre.kind != Kind::ensemble) {
    for (const auto& [key, is_set] : {std::pair{"solver", options.solver.has_value()},
                                      std::pair{"eval_points", options.eval_points.has_value()}}) {
      if (is_set) {
        reject_option(key, "applies only to a connection from an ensemble");
      }
    }
  }
  if (options.table && options.eval_points.has_value()) {
    reject_option("eval_points", "is unused, because the function's table has its own points");
  }
  if (options.table && options.function) {
    reject_option("function", "cannot be combined with a table");
  }
  if (options.solver && options.solver->full_weights() && connection.post.kind != Kind::ensemble) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("a solver with weights: true needs an ensemble at both ends, but post is {}",
                    describe_kind(connection.post.kind)),
        "solver");
  }
}

/// Rejects an explicit `scale_eval_points` that would have no effect on the evaluation points.
void check_point_scaling(const ConnectionData& connection, bool own_scale_eval_points) {
  const ConnectionOptions& options = connection.options;
  if (own_scale_eval_points && options.table) {
    throw ModelError(ErrorCode::conflict,
                     "scale_eval_points = true, but a table's points are never multiplied by the "
                     "radius; remove scale_eval_points, and scale the points",
                     "scale_eval_points");
  }
  if (!own_scale_eval_points && !options.table && !options.eval_points.has_value()) {
    throw ModelError(ErrorCode::conflict,
                     "scale_eval_points = false applies only to the connection's eval_points, "
                     "which are not set; set eval_points, or remove scale_eval_points",
                     "scale_eval_points");
  }
}

Index get_table_output_size(const ConnectionData& connection, const Graph& graph) {
  const auto& [points, targets] = *connection.options.table;
  if (!has_neurons(graph, connection.pre)) {
    throw ModelError(ErrorCode::conflict,
                     "a table can only be decoded from an ensemble that has neurons", "function");
  }
  if (points.rank() < 1 || points.rank() > 2 || targets.rank() < 1 || targets.rank() > 2 ||
      points.rows() != targets.rows() || targets.size() == 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the table's targets are {} and its points are {}, expected one "
                                 "row of targets for each row of points",
                                 format_shape(targets.shape()), format_shape(points.shape())),
                     "function");
  }
  if (points.cols() != connection.pre.selection.get_source_size()) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the table's points have size {}, expected the ensemble's "
                                 "dimensions = {}, even if pre is sliced",
                                 points.cols(), connection.pre.selection.get_source_size()),
                     "function");
  }
  if (!points.is_finite() || !targets.is_finite()) {
    throw ModelError(ErrorCode::not_finite,
                     fmt::format("the table's {} contain a value that is not finite",
                                 points.is_finite() ? "targets" : "points"),
                     "function");
  }
  return targets.cols();
}

Index get_connection_function_size(const ConnectionData& connection, const Graph& graph) {
  const Function& function = connection.options.function;
  const Port& pre = connection.pre;
  if (connection.options.table) {
    return get_table_output_size(connection, graph);
  }
  if (!function) {
    return pre.selection.size();
  }
  if (pre.kind == Kind::neurons ||
      (pre.kind == Kind::node && graph.nodes[pre.id].is_passthrough())) {
    throw ModelError(ErrorCode::conflict,
                     "a function cannot be applied to neurons or to a passthrough; move the "
                     "function to a node's output, or decode the function from an ensemble",
                     "function");
  }
  if (function->uses_time()) {
    throw ModelError(
        ErrorCode::invalid_value,
        "a connection's function must depend only on x, but uses t; move functions of t to a node",
        "function");
  }
  const Index size =
      call_with_error_key("function", [&] { return function->size_out(pre.selection.size()); });
  if (size == 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     "the function's result has size 0, expected at least 1", "function");
  }
  return size;
}

void check_transform(const ConnectionData& connection) {
  const Transform& transform = connection.options.transform;
  const TransformShape shape = connection.get_transform_shape();
  if (!transform.has_value() && shape.size_in != shape.size_out) {
    const bool has_function = connection.options.function || connection.options.table;
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format(
            "{} has size {}, but post has size {}; slice pre or post, or set a {} x {} transform",
            has_function ? "the function's result" : "pre", shape.size_in, shape.size_out,
            shape.size_out, shape.size_in),
        has_function ? "function" : "post");
  }
  call_with_error_key("transform", [&] { transform.check(shape); });
  const bool is_matrix =
      transform.values().array().rank() == 2 || transform.values().distribution();
  if (is_matrix &&
      (connection.pre.selection.has_repeats() || connection.post.selection.has_repeats())) {
    throw ModelError(ErrorCode::conflict,
                     "a matrix transform cannot be used with a slice that repeats an index; sum "
                     "the corresponding rows or columns of the matrix",
                     "transform");
  }
  if (!transform.dense() && (connection.decoded || connection.is_plastic())) {
    throw ModelError(
        ErrorCode::unsupported,
        fmt::format(
            "a {} transform {}", transform.type().name(),
            connection.decoded
                ? "cannot be used on a decoded connection; connect from a node or from neurons"
                : "cannot be learned or written; use a dense matrix"),
        "transform");
  }
}

/// Returns the reason why `rule` cannot be used on `connection`, or nullptr if it can.
const char* find_rule_incompatibility(const ConnectionData& connection, const Graph& graph,
                                      const LearningRuleType& rule) {
  if (!rule) {
    return "is not a learning rule; remove the entry from learning_rule_type";
  }
  if (rule->learns() == Learns::encoders) {
    const bool has_encoders = has_neurons(graph, connection.post) && !connection.full_weights;
    return has_encoders ? nullptr
                        : "changes encoders, so post must be an ensemble with neurons, and the "
                          "solver must not have "
                          "weights: true";
  }
  if (!connection.decoded && connection.pre.kind != Kind::neurons) {
    return "changes the outgoing weights of neurons, so pre must be an ensemble with neurons";
  }
  const bool reads_post = std::ranges::any_of(
      rule->traces(), [](const Trace& trace) { return trace.side == Side::post; });
  if ((rule->learns() == Learns::weights || reads_post) && !has_post_neuron_rows(connection)) {
    return "needs weights from neurons to neurons; connect the neurons, or give the solver "
           "weights: true";
  }
  return nullptr;
}

} // namespace

Port make_port(const Graph& graph, const Endpoint& endpoint, Index size, const char* key) {
  try {
    return {endpoint.kind, endpoint.id, endpoint.rule, Selection(endpoint.slice, size)};
  } catch (const ModelError& error) {
    throw ModelError(error.code(),
                     fmt::format("in {}, {}", graph.get_object(endpoint.kind, endpoint.id).path,
                                 error.faults().front().message),
                     key);
  }
}

bool has_post_neuron_rows(const ConnectionData& connection) {
  return connection.full_weights || connection.post.kind == Kind::neurons;
}

LearningShape get_learning_shape(const Graph& graph, const ConnectionData& connection, Index rule) {
  if (connection.options.learning_rule_type.list[rule]->learns() == Learns::encoders) {
    return {graph.ensembles[connection.post.id].n_neurons, connection.post.selection.size()};
  }
  return connection.weight_shape;
}

Index get_rule_input_size(const Graph& graph, const ConnectionData& connection, Index rule) {
  switch (connection.options.learning_rule_type.list[rule]->input()) {
  case RuleInput::nothing:
    return 0;
  case RuleInput::scalar:
    return 1;
  case RuleInput::error:
    return get_learning_shape(graph, connection, rule).rows;
  case RuleInput::decoded_error:
    break;
  }
  return connection.post.kind == Kind::neurons ? graph.ensembles[connection.post.id].dimensions
                                               : connection.post.selection.size();
}

void derive_weights(ConnectionData& connection, const Graph& graph) {
  connection.decoded = has_neurons(graph, connection.pre);
  if (connection.decoded && !connection.options.solver) {
    throw ModelError(
        ErrorCode::missing_value,
        "a connection from an ensemble needs a solver; for zero decoders, use NoSolver", "solver");
  }
  connection.full_weights = connection.decoded && has_neurons(graph, connection.post) &&
                            connection.options.solver->full_weights();
  connection.weight_shape = {
      .rows = connection.full_weights ? graph.ensembles[connection.post.id].n_neurons
                                      : connection.post.selection.size(),
      .cols = connection.decoded ? graph.ensembles[connection.pre.id].n_neurons
                                 : connection.function_size};
}

void resolve(ConnectionData& connection, const Graph& graph, const Endpoint& pre,
             const Endpoint& post, const Defaults& defaults) {
  ConnectionOptions& options = connection.options;
  connection.pre = resolve_endpoint(graph, pre, true);
  connection.post = resolve_endpoint(graph, post, false);
  reject_unused_options(connection);
  const std::optional<bool> own_scale_eval_points = options.scale_eval_points;
  options.inherit(defaults.connection);
  if (own_scale_eval_points) {
    check_point_scaling(connection, *own_scale_eval_points);
  }
  options.scale_eval_points = options.scale_eval_points.value_or(true);
  Parameters::from_object(options).check();

  connection.function_size = get_connection_function_size(connection, graph);
  derive_weights(connection, graph);
  for (const LearningRuleType& rule : options.learning_rule_type.list) {
    if (const char* reason = find_rule_incompatibility(connection, graph, rule)) {
      throw ModelError(rule ? ErrorCode::conflict : ErrorCode::invalid_value,
                       fmt::format("{} {}", rule.name(), reason), "learning_rule_type");
    }
  }
  check_transform(connection);
}

} // namespace nef
