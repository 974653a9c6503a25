#include "framework/frontends/cli/pages/model_diagram.hpp"

#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace nef::cli {
namespace {

using Role = Diagram::Role;

/// Returns whether each network is expanded to show its members. Outer networks are expanded first,
/// while the box count is at most `max_boxes`.
std::vector<bool> select_expanded_networks(const Graph& graph, Index max_boxes) {
  std::vector<Index> member_counts(graph.networks.size());
  std::vector<bool> is_user_defined(graph.networks.size());
  const auto count_members = [&](const auto& objects) {
    for (const Object& object : objects) {
      ++member_counts[object.network];
      // Objects that a library network creates have the same origin as that network.
      if (object.origin != graph.networks[object.network].origin) {
        is_user_defined[object.network] = true;
      }
    }
  };
  count_members(graph.nodes);
  count_members(graph.ensembles);
  count_members(std::span(graph.networks).subspan(1));

  std::vector<bool> is_expanded(graph.networks.size());
  is_expanded[0] = true;
  Index box_count = member_counts[0];
  for (std::size_t id = 1; id < is_expanded.size(); ++id) {
    is_expanded[id] = is_user_defined[id] && is_expanded[graph.networks[id].network] &&
                      box_count + member_counts[id] - 1 <= max_boxes;
    box_count += is_expanded[id] ? member_counts[id] - 1 : 0;
  }
  return is_expanded;
}

std::string format_node_detail(const NodeData& node) {
  if (const auto* function = std::get_if<Function>(&node.output)) {
    return (*function)->text();
  }
  const auto* process = std::get_if<Process>(&node.output);
  const std::string_view kind = process != nullptr      ? process->name()
                                : node.is_passthrough() ? "passthrough"
                                                        : "constant";
  return fmt::format("{}, {}-D", kind, node.size_out);
}

std::string format_ensemble_detail(const EnsembleData& ensemble) {
  const std::string neurons_text = ensemble.direct
                                       ? "Direct"
                                       : fmt::format("{} {}", format_integer(ensemble.n_neurons),
                                                     ensemble.options.neuron_type.name());
  return fmt::format("{}, {}-D", neurons_text, ensemble.dimensions);
}

std::string format_connection_label(const ConnectionData& connection) {
  const ConnectionOptions& options = connection.options;
  std::string label = options.function ? options.function->text() : options.table ? "table" : "";
  for (const auto& rule : options.learning_rule_type.list) {
    label = fmt::format("{}{}{}", rule.name(), label.empty() ? "" : ", ", label);
  }
  return label;
}

/// A node, an ensemble or a collapsed network, or a group of these.
struct DiagramItem {
  Diagram::Box box{};
  Index neuron_count = 0;
  Index member_count = 1;
  std::string last_name{};
};

class DiagramBuilder {
public:
  DiagramBuilder(const Graph& graph, Index max_boxes)
      : graph_(graph), max_boxes_(max_boxes),
        is_expanded_(select_expanded_networks(graph, max_boxes)) {
    for (const NodeData& node : graph.nodes) {
      node_items_.push_back(
          find_or_add_item(node, {node.path, format_node_detail(node), Role::node}));
    }
    for (const EnsembleData& ensemble : graph.ensembles) {
      ensemble_items_.push_back(find_or_add_item(
          ensemble, {ensemble.path, format_ensemble_detail(ensemble), Role::ensemble}));
      items_[ensemble_items_.back()].neuron_count += ensemble.direct ? 0 : ensemble.n_neurons;
    }
    add_boxes();
    add_connections();
    if (std::ssize(diagram_.boxes) + std::ssize(graph.probes) <= max_boxes) {
      add_probes();
    }
  }

  Diagram take_diagram() { return std::move(diagram_); }

private:
  /// Returns the outermost collapsed network that contains `network`, or `network` if its parent is
  /// expanded.
  Index find_collapsed_network(Index network) const {
    while (!is_expanded_[graph_.networks[network].network]) {
      network = graph_.networks[network].network;
    }
    return network;
  }

  /// Returns whether `connection` belongs to the collapsed network that is drawn as `item`.
  bool is_internal(const ConnectionData& connection, Index item) const {
    const auto entry = network_items_.find(find_collapsed_network(connection.network));
    return entry != network_items_.end() && entry->second == item;
  }

  Index find_or_add_item(const Object& object, Diagram::Box box) {
    if (is_expanded_[object.network]) {
      items_.push_back({std::move(box)});
      return std::ssize(items_) - 1;
    }
    const Index network = find_collapsed_network(object.network);
    const auto [entry, inserted] = network_items_.try_emplace(network, std::ssize(items_));
    if (inserted) {
      items_.push_back({{graph_.networks[network].path, "network", Role::group}});
    }
    return entry->second;
  }

  /// Returns the key by which items are grouped into one box.
  std::string make_group_key(const DiagramItem& item) const {
    std::string key = item.box.name;
    if (std::ssize(items_) > max_boxes_) {
      std::erase_if(key, [](char character) { return character >= '0' && character <= '9'; });
    }
    return key;
  }

  void add_boxes() {
    std::vector<DiagramItem> groups;
    std::map<std::string, Index> group_indices;
    for (const DiagramItem& item : items_) {
      const Index next_index = std::min(std::ssize(groups), max_boxes_ - 1);
      const Index group_index =
          group_indices.try_emplace(make_group_key(item), next_index).first->second;
      item_boxes_.push_back(group_index);
      if (group_index == std::ssize(groups)) {
        groups.push_back(item);
      } else {
        groups[group_index].neuron_count += item.neuron_count;
        groups[group_index].last_name = item.box.name;
        ++groups[group_index].member_count;
      }
    }
    for (DiagramItem& group : groups) {
      Diagram::Box& box = group.box;
      if (group.member_count > 1) {
        box = {box.name + " … " + group.last_name, format_count(group.member_count, "object"),
               Role::group};
      }
      if (box.role == Role::group && group.neuron_count > 0) {
        box.detail = (group.member_count > 1 ? box.detail + ", " : "") +
                     format_count(group.neuron_count, "neuron");
      }
      diagram_.boxes.push_back(std::move(box));
    }
  }

  static bool is_connection_port(const Port& port) {
    return port.kind == Kind::connection || port.kind == Kind::learning_rule;
  }

  /// Returns the item index of `port`. A connection or learning rule resolves to the connection's
  /// `post`.
  Index find_port_item(const Port& port) const {
    const Port* end = &port;
    while (is_connection_port(*end)) {
      end = &graph_.connections[end->id].post;
    }
    return end->kind == Kind::node ? node_items_[end->id] : ensemble_items_[end->id];
  }

  /// Adds the arrows, merging connections between the same pair of boxes.
  void add_connections() {
    std::map<std::tuple<Index, Index, bool>, std::pair<Index, const ConnectionData*>> edge_groups;
    for (const ConnectionData& connection : graph_.connections) {
      const Index from = find_port_item(connection.pre);
      const Index to = find_port_item(connection.post);
      if (from != to || !is_internal(connection, from)) {
        auto& edge_group =
            edge_groups[{item_boxes_[from], item_boxes_[to], is_connection_port(connection.post)}];
        edge_group = {edge_group.first + 1, &connection};
      }
    }
    for (const auto& [edge_key, edge_group] : edge_groups) {
      const auto [from, to, is_learning_signal] = edge_key;
      const std::string label = edge_group.first > 1 ? "×" + format_integer(edge_group.first)
                                : is_learning_signal ? "learning"
                                                     : format_connection_label(*edge_group.second);
      diagram_.arrows.push_back({from, to, label, is_learning_signal});
    }
  }

  void add_probes() {
    for (const ProbeData& probe : graph_.probes) {
      diagram_.arrows.push_back({.from = item_boxes_[find_port_item(probe.target)],
                                 .to = std::ssize(diagram_.boxes),
                                 .dashed = true});
      diagram_.boxes.push_back({probe.path, "probe", Role::probe});
    }
  }

  const Graph& graph_;
  Index max_boxes_;
  std::vector<bool> is_expanded_;
  std::vector<DiagramItem> items_;
  std::vector<Index> node_items_;
  std::vector<Index> ensemble_items_;
  std::map<Index, Index> network_items_;
  std::vector<Index> item_boxes_;
  Diagram diagram_;
};

} // namespace

Diagram make_model_diagram(const Graph& graph, Index max_boxes) {
  return DiagramBuilder(graph, max_boxes).take_diagram();
}

} // namespace nef::cli
