#include <nef/network.hpp>

#include "framework/graph/resolve.hpp"

#include <nef/graph.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace nef {
namespace {

std::string join_path(const std::string& network, std::string_view name) {
  return network.empty() ? std::string(name) : fmt::format("{}.{}", network, name);
}

std::string make_relative_path(const std::string& network, const std::string& path) {
  const bool is_descendant = !network.empty() && path.starts_with(network + ".");
  return is_descendant ? path.substr(network.size() + 1) : path;
}

/// Returns the prefix of the default names of `kind`. Default names select random streams and
/// checkpoint keys, so the prefixes must not change. Network::port uses that of Kind::neurons.
std::string_view get_default_name_prefix(Kind kind) {
  constexpr std::array<std::string_view, 7> prefixes{
      "node", "ensemble", "ensemble's neurons", "connection", "learning rule", "probe", "network"};
  return prefixes.at(static_cast<std::size_t>(kind));
}

void check_name(std::string_view name) {
  const bool is_valid = std::ranges::none_of(name, [](char character) {
    return static_cast<unsigned char>(character) < ' ' ||
           std::string_view(".[]/\\").find(character) != std::string_view::npos;
  });
  if (!is_valid) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("name '{}' must not contain dots, brackets, slashes or control characters",
                    name),
        "name");
  }
}

/// Throws ModelError for the unknown `name`, with a suggestion from the keys of `known_objects`
/// that are in `network`.
template <class Map>
[[noreturn]] void reject_unknown_name(std::string_view kind_name, std::string_view name,
                                      const std::string& network, const Map& known_objects) {
  const std::string prefix = join_path(network, "");
  const bool includes_unnamed = name.find("->") != std::string_view::npos;
  std::vector<std::pair<Index, std::string_view>> paths_by_depth;
  for (const auto& entry : known_objects) {
    const std::string_view path = entry.first;
    if (path.starts_with(prefix) &&
        (includes_unnamed || path.find("->") == std::string_view::npos)) {
      paths_by_depth.emplace_back(std::ranges::count(path, '.'), path.substr(prefix.size()));
    }
  }
  std::ranges::sort(paths_by_depth);
  std::vector<std::string> names;
  names.reserve(paths_by_depth.size());
  for (const auto& entry : paths_by_depth) {
    names.emplace_back(entry.second);
  }
  throw ModelError(ErrorCode::unknown_name, fmt::format("there is no {} named '{}'; {}", kind_name,
                                                        name, format_suggestion(name, names)));
}

} // namespace

/// The state that all Network handles of a model share: the graph, which is copied on write while a
/// simulator references it, and the counters for default names.
struct Network::Store {
  std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  /// The number of objects for each network id and kind.
  std::map<std::pair<Index, Kind>, Index> object_counts;
  /// For each path "pre->post", a lower bound on the smallest unused numeric suffix.
  std::unordered_map<std::string, Index> min_free_suffixes;

  Graph& get_mutable_graph() {
    if (graph.use_count() > 1) {
      graph = std::make_shared<Graph>(*graph);
    }
    return *graph;
  }

  bool is_path_used(Kind kind, const std::string& path) const {
    return kind == Kind::probe ? graph->probe_ids.contains(path) : graph->objects.contains(path);
  }

  /// Returns a default name, such as "ensemble0". The number is the count of objects of `kind` in
  /// `network`, incremented until the name is unused.
  std::string generate_name(Index network, Kind kind) {
    for (Index index = object_counts[{network, kind}];; ++index) {
      std::string name = fmt::format("{}{}", get_default_name_prefix(kind), index);
      if (!is_path_used(kind, join_path(graph->networks[network].path, name))) {
        return name;
      }
    }
  }

  /// Creates an object in `network`, with a default name if `name` is empty. Throws ModelError if
  /// `name` is invalid or already in use.
  Object make_named_object(Index network, Kind kind, std::string_view name,
                           const std::shared_ptr<const Origin>& origin) {
    Object object =
        make_object(network, name.empty() ? generate_name(network, kind) : name, origin);
    object.with_error_context([&] {
      check_name(name);
      if (is_path_used(kind, object.path)) {
        throw ModelError(ErrorCode::duplicate_name,
                         fmt::format("name '{}' is already in use; choose another", name), "name");
      }
    });
    return object;
  }

  /// Creates an object named "pre->post", with the suffix "#2", "#3", ... if that name is in use.
  Object make_named_connection(Index network, const Endpoint& pre, const Endpoint& post,
                               const std::shared_ptr<const Origin>& origin) {
    const auto get_endpoint_name = [&](const Endpoint& endpoint) {
      const char* suffix = endpoint.kind == Kind::neurons         ? ".neurons"
                           : endpoint.kind == Kind::learning_rule ? ".learning_rule"
                                                                  : "";
      return make_relative_path(graph->networks[network].path,
                                graph->get_object(endpoint.kind, endpoint.id).path) +
             suffix;
    };
    Object object =
        make_object(network, get_endpoint_name(pre) + "->" + get_endpoint_name(post), origin);
    if (graph->objects.contains(object.path)) {
      Index& suffix = min_free_suffixes.try_emplace(object.path, 2).first->second;
      while (graph->objects.contains(fmt::format("{}#{}", object.path, suffix))) {
        ++suffix;
      }
      object.path += fmt::format("#{}", suffix);
    }
    return object;
  }

  Object make_object(Index network, std::string_view name,
                     const std::shared_ptr<const Origin>& origin) const {
    const NetworkData& parent = graph->networks[network];
    return {.path = join_path(parent.path, name),
            .network = network,
            .origin = origin ? origin : parent.origin,
            .seed = parent.seed,
            .seed_owner_path_length = parent.seed_owner_path_length};
  }

  template <class Data>
  Endpoint add(std::vector<Data> Graph::* list, Kind kind, Data data, std::optional<Index> seed) {
    Graph& target = get_mutable_graph();
    Endpoint handle{.kind = kind, .id = std::ssize(target.*list), .model = target.identity};
    if (seed) {
      data.seed = seed;
      data.seed_owner_path_length = data.path.size();
    }
    Index& count = object_counts[{data.network, kind}];
    const std::string& path = (target.*list).emplace_back(std::move(data)).path;
    try {
      if (kind == Kind::probe) {
        target.probe_ids.emplace(path, handle.id);
      } else {
        target.objects.emplace(path, handle);
      }
    } catch (...) {
      (target.*list).pop_back();
      throw;
    }
    ++count;
    return handle;
  }

  /// The state that `roll_back` restores. Objects are only appended, so the list sizes suffice.
  struct Savepoint {
    Settings settings;
    std::size_t network_count;
    std::size_t node_count;
    std::size_t ensemble_count;
    std::size_t connection_count;
    std::size_t probe_count;
  };

  Savepoint make_savepoint() const {
    return {graph->settings,         graph->networks.size(),    graph->nodes.size(),
            graph->ensembles.size(), graph->connections.size(), graph->probes.size()};
  }

  /// Removes the objects added since `savepoint`, and the ports whose paths start with `prefix`.
  void roll_back(const Savepoint& savepoint, const std::string& prefix) {
    Graph& target = get_mutable_graph();
    const auto truncate_list = [this](auto& list, Kind kind, std::size_t size) {
      for (; list.size() > size; list.pop_back()) {
        --object_counts.at({list.back().network, kind});
      }
    };
    truncate_list(target.networks, Kind::network, savepoint.network_count);
    truncate_list(target.nodes, Kind::node, savepoint.node_count);
    truncate_list(target.ensembles, Kind::ensemble, savepoint.ensemble_count);
    truncate_list(target.connections, Kind::connection, savepoint.connection_count);
    truncate_list(target.probes, Kind::probe, savepoint.probe_count);
    std::erase_if(target.objects, [&](const auto& entry) {
      const auto& [path, handle] = entry;
      return handle.id >= get_object_count(target, handle.kind) || path.starts_with(prefix);
    });
    std::erase_if(target.probe_ids,
                  [&](const auto& entry) { return entry.second >= std::ssize(target.probes); });
    min_free_suffixes.clear();
    target.settings = savepoint.settings;
  }
};

Network::Network(Defaults defaults) : store_(std::make_shared<Store>()) {
  store_->graph->identity = std::make_shared<char>();
  store_->graph->networks.emplace_back().defaults = std::move(defaults);
}

Network::Network(std::shared_ptr<Store> store, Index id) : store_(std::move(store)), id_(id) {}

Node Network::node(std::string_view name, const NodeOutput& output, NodeOptions options) {
  NodeData data{store_->make_named_object(id_, Kind::node, name, options.origin)};
  data.with_error_context([&] { resolve(data, output, std::move(options)); });
  return store_->add(&Graph::nodes, Kind::node, std::move(data), {});
}

Node Network::passthrough(std::string_view name, Index size) {
  return node(name, {}, {.size_in = size});
}

Node Network::input(std::string_view name, Index size) {
  return node(name, External{}, {.size_out = size});
}

Ensemble Network::ensemble(std::string_view name, Index n_neurons, Index dimensions,
                           EnsembleOptions options) {
  EnsembleData data{store_->make_named_object(id_, Kind::ensemble, name, options.origin), n_neurons,
                    dimensions, std::move(options)};
  data.with_error_context([&] { resolve(data, get_inherited_defaults()); });
  const std::optional<Index> seed = data.options.seed;
  return store_->add(&Graph::ensembles, Kind::ensemble, std::move(data), seed);
}

Connection Network::connect(const Endpoint& pre, const Endpoint& post, ConnectionOptions options) {
  const Graph& model_graph = *store_->graph;
  store_->make_object(id_, options.name, options.origin).with_error_context([&] {
    call_with_error_key("pre", [&] { check_handle(model_graph, pre); });
    call_with_error_key("post", [&] { check_handle(model_graph, post); });
  });
  ConnectionData data{
      options.name.empty()
          ? store_->make_named_connection(id_, pre, post, options.origin)
          : store_->make_named_object(id_, Kind::connection, options.name, options.origin)};
  data.options = std::move(options);
  data.with_error_context([&] { resolve(data, model_graph, pre, post, get_inherited_defaults()); });
  const std::optional<Index> seed = data.options.seed;
  return store_->add(&Graph::connections, Kind::connection, std::move(data), seed);
}

Probe Network::probe(std::string_view name, const Endpoint& target, ProbeOptions options) {
  ProbeData data{store_->make_named_object(id_, Kind::probe, name, options.origin)};
  data.options = std::move(options);
  data.with_error_context([&] {
    call_with_error_key("target", [&] { check_handle(*store_->graph, target); });
    resolve(data, *store_->graph, target, get_inherited_defaults());
  });
  const std::optional<Index> seed = data.options.seed;
  return store_->add(&Graph::probes, Kind::probe, std::move(data), seed);
}

Probe Network::output(std::string_view name, const Endpoint& target, ProbeOptions options) {
  if (options.record.value_or(false)) {
    throw ModelError(
        store_->make_named_object(id_, Kind::probe, name, options.origin)
            .make_diagnostic(ErrorCode::conflict,
                             "record = true, but an output keeps only its latest value; add a "
                             "probe instead",
                             "record"));
  }
  options.record = false;
  return probe(name, target, std::move(options));
}

Network Network::network(std::string_view name, const NetworkType& type, NetworkOptions options) {
  NetworkData data{store_->make_named_object(id_, Kind::network, name, options.origin)};
  data.label = options.label;
  data.with_error_context([&] { Parameters::from_object(options).check(); });
  const std::string prefix = data.path + ".";
  const Store::Savepoint savepoint = store_->make_savepoint();
  Network subnetwork(store_, store_->add(&Graph::networks, Kind::network, data, options.seed).id);
  try {
    if (type) {
      data.with_error_context([&] { type->build(subnetwork); });
    }
  } catch (...) {
    store_->roll_back(savepoint, prefix);
    throw;
  }
  return subnetwork;
}

void Network::port(std::string_view name, const Endpoint& endpoint) {
  check_handle(*store_->graph, endpoint);
  const Object alias = store_->make_named_object(id_, Kind::neurons, name, nullptr);
  store_->get_mutable_graph().objects.emplace(alias.path, endpoint);
}

Endpoint Network::operator[](std::string_view path) const {
  const Graph& model_graph = *store_->graph;
  const std::string& network_path = model_graph.networks[id_].path;
  if (const auto found = model_graph.objects.find(join_path(network_path, path));
      found != model_graph.objects.end()) {
    return found->second;
  }
  const std::string_view owner = path.substr(0, path.rfind('.'));
  const std::string_view suffix = path.substr(owner.size());
  if (suffix == ".neurons") {
    return (*this)[owner].neurons();
  }
  if (suffix == ".learning_rule") {
    return (*this)[owner].learning_rule();
  }
  reject_unknown_name("object", path, network_path, model_graph.objects);
}

Probe Network::find_probe(std::string_view path) const {
  const Graph& model_graph = *store_->graph;
  const auto found = model_graph.probe_ids.find(join_path(this->path(), path));
  if (found == model_graph.probe_ids.end()) {
    reject_unknown_name("probe", path, this->path(), model_graph.probe_ids);
  }
  return Endpoint{.kind = Kind::probe, .id = found->second, .model = model_graph.identity};
}

Network Network::find_network(std::string_view path) const {
  return {store_, store_->graph->get_id((*this)[path], Kind::network)};
}

Defaults& Network::defaults() { return store_->get_mutable_graph().networks[id_].defaults; }

Defaults Network::get_inherited_defaults() const {
  const std::vector<NetworkData>& networks = store_->graph->networks;
  Defaults merged = networks[id_].defaults;
  for (Index ancestor_id = id_; ancestor_id != 0;) {
    ancestor_id = networks[ancestor_id].network;
    merged.ensemble.inherit(networks[ancestor_id].defaults.ensemble);
    merged.connection.inherit(networks[ancestor_id].defaults.connection);
    merged.probe.inherit(networks[ancestor_id].defaults.probe);
  }
  return merged;
}

Settings& Network::settings() { return store_->get_mutable_graph().settings; }

double Network::lock_dt() {
  Graph& model_graph = store_->get_mutable_graph();
  check_locked_dt(model_graph.networks[id_], model_graph.settings.dt);
  model_graph.networks[id_].locked_dt = model_graph.settings.dt;
  return model_graph.settings.dt;
}

std::string Network::path() const { return store_->graph->networks[id_].path; }

std::shared_ptr<const Graph> Network::graph() const { return store_->graph; }

} // namespace nef
