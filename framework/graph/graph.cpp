#include <nef/graph.hpp>

#include "framework/graph/external.hpp"
#include "framework/graph/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace nef {

Index get_object_count(const Graph& graph, Kind kind) {
  switch (kind) {
  case Kind::node:
    return std::ssize(graph.nodes);
  case Kind::ensemble:
  case Kind::neurons:
    return std::ssize(graph.ensembles);
  case Kind::connection:
  case Kind::learning_rule:
    return std::ssize(graph.connections);
  case Kind::probe:
    return std::ssize(graph.probes);
  case Kind::network:
    break;
  }
  return std::ssize(graph.networks);
}

std::string_view describe_kind(Kind kind) {
  constexpr std::array<std::string_view, 7> descriptions{
      "a node",  "an ensemble", "an ensemble's neurons", "a connection", "a learning rule",
      "a probe", "a network"};
  return descriptions.at(static_cast<std::size_t>(kind));
}

void check_handle(const Graph& graph, const Endpoint& handle) {
  if (handle.model != graph.identity || handle.id < 0 ||
      handle.id >= get_object_count(graph, handle.kind)) {
    throw ModelError(ErrorCode::invalid_value,
                     "the handle belongs to another model, or was created after the simulator");
  }
  if (handle.kind == Kind::learning_rule) {
    const ConnectionData& connection = graph.connections[handle.id];
    const Index rule_count = std::ssize(connection.options.learning_rule_type.list);
    if (rule_count == 0) {
      throw ModelError(
          ErrorCode::missing_value,
          fmt::format("{} has no learning rule; set the connection's learning_rule_type",
                      connection.path));
    }
    if (handle.rule < 0 || handle.rule >= rule_count) {
      throw ModelError(
          ErrorCode::index_out_of_range,
          fmt::format("learning rule index {} is out of range for {}, expected 0 to {}",
                      handle.rule, connection.path, rule_count - 1));
    }
  }
}

Random Object::make_noise_stream(Index model_seed) const {
  return Random(static_cast<std::uint64_t>(model_seed)).child(path);
}

Random Object::make_random_stream(Index model_seed) const {
  if (!seed) {
    return make_noise_stream(model_seed); // Building and noise use distinct child streams.
  }
  return Random(static_cast<std::uint64_t>(*seed))
      .child(std::string_view(path).substr(seed_owner_path_length));
}

Diagnostic Object::make_diagnostic(ErrorCode code, std::string message, std::string key) const {
  Location location = origin ? origin->find_location(key) : Location{};
  return {.code = code,
          .message = std::move(message),
          .key = std::move(key),
          .object = path,
          .location = std::move(location)};
}

bool NodeData::is_external() const {
  const auto* process = std::get_if<Process>(&output);
  return process != nullptr && dynamic_cast<const ExternalModel*>(&**process) != nullptr;
}

bool ConnectionData::is_plastic() const {
  return options.trainable.value_or(false) || options.writable.value_or(false) ||
         std::ranges::any_of(options.learning_rule_type.list, [](const LearningRuleType& rule) {
           return rule->learns() != Learns::encoders;
         });
}

const Object& Graph::get_object(Kind kind, Index id) const {
  switch (kind) {
  case Kind::node:
    return nodes[id];
  case Kind::ensemble:
  case Kind::neurons:
    return ensembles[id];
  case Kind::connection:
  case Kind::learning_rule:
    return connections[id];
  case Kind::probe:
    return probes[id];
  case Kind::network:
    break;
  }
  return networks[id];
}

Index Graph::get_id(const Endpoint& handle, Kind kind) const {
  check_handle(*this, handle);
  if (handle.kind != kind || !std::holds_alternative<std::monostate>(handle.slice)) {
    throw ModelError(
        get_object(handle.kind, handle.id)
            .make_diagnostic(ErrorCode::invalid_type,
                             fmt::format("the handle refers to {}{}, expected {}",
                                         handle.kind == kind ? "a slice of " : "",
                                         describe_kind(handle.kind), describe_kind(kind))));
  }
  return handle.id;
}

Index Graph::n_neurons() const {
  Index total = 0;
  for (const EnsembleData& ensemble : ensembles) {
    total += ensemble.direct ? 0 : ensemble.n_neurons;
  }
  return total;
}

} // namespace nef
