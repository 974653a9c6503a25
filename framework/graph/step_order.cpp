#include "framework/graph/step_order.hpp"

#include "framework/core/digraph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nef {
namespace {

std::vector<std::vector<Index>> partition_nodes(const Graph& graph) {
  std::vector<std::vector<Index>> boundaries;
  boundaries.reserve(graph.nodes.size());
  for (const NodeData& node : graph.nodes) {
    // A node of size 0 still has one partition, because its callback must run.
    boundaries.push_back({0, std::max({node.size_in, node.size_out, Index{1}})});
  }
  for (const ConnectionData& connection : graph.connections) {
    const Port& post = connection.post;
    if (post.kind == Kind::node && graph.nodes[post.id].is_passthrough()) {
      for (const Selection::Span& span : post.selection.get_spans()) {
        boundaries[post.id].insert(boundaries[post.id].end(), {span.start, span.start + span.size});
      }
    }
  }
  for (std::vector<Index>& node_boundaries : boundaries) {
    std::ranges::sort(node_boundaries);
    node_boundaries.erase(std::unique(node_boundaries.begin(), node_boundaries.end()),
                          node_boundaries.end());
  }
  return boundaries;
}

[[noreturn]] void reject_algebraic_loop(const Graph& graph,
                                        const std::vector<StepOrder::Item>& loop) {
  constexpr std::size_t max_listed_names = 20;
  std::vector<std::string> names;
  const Object* reported_connection = nullptr;
  for (const StepOrder::Item& item : loop) {
    const Object& object = graph.get_object(item.kind, item.id);
    if (item.kind == Kind::connection) {
      reported_connection = &object;
    } else if (names.size() < max_listed_names && !std::ranges::contains(names, object.path)) {
      names.push_back(object.path);
    }
  }
  throw ModelError(reported_connection->make_diagnostic(
      ErrorCode::cycle,
      fmt::format("the loop through {}{} has no synapse, so there is no valid evaluation order; "
                  "set a synapse on one of the loop's connections (synapse: 0 is a one-step delay)",
                  fmt::join(names, ", "), names.size() == max_listed_names ? ", ..." : ""),
      "synapse"));
}

} // namespace

std::pair<Index, Index> StepOrder::find_partition_range(Index node, Index start, Index size) const {
  const std::vector<Index>& node_boundaries = boundaries_[node];
  return {std::ranges::upper_bound(node_boundaries, start) - node_boundaries.begin() - 1,
          std::ranges::lower_bound(node_boundaries, start + size) - node_boundaries.begin()};
}

StepOrder::StepOrder(const Graph& graph) : boundaries_(partition_nodes(graph)) {
  std::vector<Item> vertices;
  std::vector<Index> first_partitions;
  for (Index node = 0; node < std::ssize(graph.nodes); ++node) {
    first_partitions.push_back(std::ssize(vertices));
    for (Index partition = 0; partition + 1 < std::ssize(boundaries_[node]); ++partition) {
      vertices.push_back({Kind::node, node, partition});
    }
  }
  const Index first_ensemble = std::ssize(vertices);
  for (Index ensemble = 0; ensemble < std::ssize(graph.ensembles); ++ensemble) {
    vertices.push_back({Kind::ensemble, ensemble});
  }
  const auto for_each_vertex = [&](const Port& port, const auto& visit) {
    if (port.kind != Kind::node) {
      visit(first_ensemble + port.id);
      return;
    }
    for (const Selection::Span& span : port.selection.get_spans()) {
      const auto [first, last] = find_partition_range(port.id, span.start, span.size);
      for (Index partition = first; partition < last; ++partition) {
        visit(first_partitions[port.id] + partition);
      }
    }
  };

  std::vector<DependencyEdge> dependencies;
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    const ConnectionData& connection = graph.connections[id];
    const Index vertex = std::ssize(vertices);
    vertices.push_back({Kind::connection, id});
    for_each_vertex(connection.pre, [&](Index pre) { dependencies.push_back({vertex, pre}); });
    if (!connection.options.synapse && connection.post.kind != Kind::learning_rule) {
      for_each_vertex(connection.post, [&](Index post) { dependencies.push_back({post, vertex}); });
    }
  }

  for (const std::vector<Index>& component :
       find_ordered_components(std::ssize(vertices), dependencies)) {
    const Index first = std::ssize(items_);
    for (const Index vertex : component) {
      items_.push_back(vertices[vertex]);
    }
    if (component.size() > 1) {
      reject_algebraic_loop(graph, {items_.begin() + first, items_.end()});
    }
  }
}

} // namespace nef
