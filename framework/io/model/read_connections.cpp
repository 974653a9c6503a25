#include "framework/graph/resolve.hpp"
#include "framework/io/model/keys.hpp"
#include "framework/io/model/reader_context.hpp"
#include "framework/io/model/repeat.hpp"

#include <fmt/core.h>

namespace nef::reader {
namespace {

/// Adds connections in file order, except that a referenced connection precedes its referrer.
class ConnectionReader {
public:
  explicit ConnectionReader(NetworkContext& network_context)
      : network_context_(network_context), reader_context_(network_context.reader_context),
        types_(reader_context_.types), values_(reader_context_.values) {}

  void read(std::span<const YamlNode* const> items) {
    for (const YamlNode* item : items) {
      try_entry_step(*item, [&] { expand_repeat(*item); });
    }
    std::vector<PendingConnection*> dependency_stack;
    for (PendingConnection& first : pending_) {
      dependency_stack.push_back(&first);
      while (!dependency_stack.empty()) {
        if (PendingConnection* dependency = resolve_connection(*dependency_stack.back())) {
          dependency_stack.push_back(dependency);
        } else {
          dependency_stack.pop_back();
        }
      }
    }
  }

private:
  struct Entry {
    const YamlNode& map;
    Repeat repeat;
    std::shared_ptr<const Origin> origin;
  };

  enum class State { unvisited, in_progress, done };

  struct PendingConnection {
    const Entry* entry = nullptr;
    Index instance = 0;
    std::string name{};
    State state = State::unvisited;
  };

  /// Calls `action`, one step of reading `map`, unless an earlier step for `map` failed.
  template <class Action> void try_entry_step(const YamlNode& map, const Action& action) {
    DiagnosticList& diagnostics = reader_context_.diagnostics;
    if (!diagnostics.is_full() && !reader_context_.invalid_entries.contains(&map) &&
        diagnostics.try_action(action)) {
      return;
    }
    reader_context_.invalid_entries.insert(&map);
    mark_name_failed(map);
  }

  void mark_name_failed(const YamlNode& map) {
    if (const YamlNode* name = map.find("name")) {
      reader_context_.failed_paths.add(join_path(network_context_.path, name->text));
    }
  }

  void expand_repeat(const YamlNode& map) {
    if (!map.is_map()) {
      throw map.make_type_error("a connection", "a map such as {pre: a, post: b}");
    }
    const Entry& entry = entries_.emplace_back(
        Entry{map, Repeat(map, network_context_.scope, values_), make_origin(nullptr, map)});
    const YamlNode* name = map.find("name");
    for (Index instance = 0; instance < entry.repeat.get_instance_count(); ++instance) {
      PendingConnection& pending = pending_.emplace_back(PendingConnection{&entry, instance});
      if (name != nullptr && !name->is_none()) {
        check_name_has_placeholder(*name, entry.repeat.get_instance_count());
        ParamScope scope(&network_context_.scope);
        entry.repeat.define_indices(instance, scope);
        pending.name = values_.interpolate_text(*name, {&scope, "name"});
        connections_by_name_.emplace(pending.name, &pending);
      }
    }
  }

  /// Adds the connection, or returns one that must be added before it.
  PendingConnection* resolve_connection(PendingConnection& pending) {
    if (pending.state == State::done) {
      return nullptr;
    }
    pending.state = State::in_progress;
    PendingConnection* dependency = nullptr;
    try_entry_step(pending.entry->map, [&] {
      ParamScope scope(&network_context_.scope);
      pending.entry->repeat.define_indices(pending.instance, scope);
      DiagnosticList diagnostics;
      const ParsedEndpoint pre = parse_endpoint(pending, {&scope, "pre"}, diagnostics);
      const ParsedEndpoint post = parse_endpoint(pending, {&scope, "post"}, diagnostics);
      for (const ParsedEndpoint* end : {&post, &pre}) {
        dependency =
            end->named_connection != nullptr && end->named_connection->state == State::unvisited
                ? end->named_connection
                : dependency;
      }
      if (dependency == nullptr) {
        add_connection(pending, pre, post, scope, diagnostics);
      }
    });
    pending.state = dependency != nullptr ? State::in_progress : State::done;
    return dependency;
  }

  struct ParsedEndpoint {
    const YamlNode* node = nullptr; ///< Null if it could not be read.
    EndpointText endpoint{};
    /// The connection of this network that the endpoint refers to, if any.
    PendingConnection* named_connection = nullptr;
  };

  ParsedEndpoint parse_endpoint(const PendingConnection& pending, const ValueContext& context,
                                DiagnosticList& diagnostics) {
    ParsedEndpoint end;
    diagnostics.try_action([&] {
      const YamlNode& node = require_key(pending.entry->map, context.key);
      end = {&node, read_endpoint(node, context, values_)};
      const std::string_view path = end.endpoint.path;
      const auto found = connections_by_name_.find(path.substr(0, path.find('.')));
      end.named_connection = found != connections_by_name_.end() ? found->second : nullptr;
    });
    return end;
  }

  std::optional<Endpoint> resolve_endpoint(const ParsedEndpoint& end) {
    if (end.named_connection != nullptr && end.named_connection->state == State::in_progress &&
        end.endpoint.path.ends_with(".learning_rule")) {
      throw end.node->make_error(ErrorCode::cycle,
                                 fmt::format("connections target each other's learning rules in a "
                                             "cycle through '{}'; insert a node between them",
                                             end.named_connection->name));
    }
    return end.node != nullptr ? network_context_.find_endpoint(end.endpoint, *end.node)
                               : std::nullopt;
  }

  void add_connection(const PendingConnection& pending, const ParsedEndpoint& pre,
                      const ParsedEndpoint& post, const ParamScope& scope,
                      DiagnosticList& diagnostics) {
    const YamlNode& map = pending.entry->map;
    const bool has_endpoints = pre.node != nullptr && post.node != nullptr;
    const std::string name = pending.name.empty() && has_endpoints
                                 ? pre.endpoint.path + "->" + post.endpoint.path
                                 : pending.name;
    const std::string path =
        name.empty() ? network_context_.path : join_path(network_context_.path, name);
    try {
      ConnectionOptions options{.name = pending.name, .origin = pending.entry->origin};
      TransformAndRules transform_and_rules = network_context_.defaults.connection;
      std::optional<Endpoint> pre_endpoint;
      std::optional<Endpoint> post_endpoint;
      diagnostics.try_action([&] { pre_endpoint = resolve_endpoint(pre); });
      diagnostics.try_action([&] { post_endpoint = resolve_endpoint(post); });
      const GetShapes get_shapes = [&](std::string_view key) {
        return pre_endpoint && post_endpoint
                   ? list_shapes(key, *pre_endpoint, *post_endpoint, options)
                   : std::vector<CsvShape>();
      };
      const ValueContext context{.scope = &scope, .key = path, .get_shapes = &get_shapes};
      read_options(map, context, options, diagnostics);
      diagnostics.try_action([&] { transform_and_rules.read(map, context, types_); });
      diagnostics.throw_if_any();
      if (pre_endpoint && post_endpoint) {
        connect(*pre_endpoint, *post_endpoint, std::move(options), transform_and_rules);
      } else {
        mark_name_failed(map);
      }
    } catch (const ModelError& error) {
      throw error.with_context(path, pending.entry->origin.get());
    }
  }

  /// Returns the shapes that the connection allows for `key`, given the `options` read so far.
  std::vector<CsvShape> list_shapes(std::string_view key, const Endpoint& pre, const Endpoint& post,
                                    const ConnectionOptions& options) const {
    ConnectionData candidate;
    candidate.options = options;
    // Errors are ignored: resolve sets the sizes before it checks the transform, which is not read
    // yet.
    DiagnosticList().try_action([&] {
      resolve(candidate, *network_context_.network.graph(), pre, post,
              network_context_.network.get_inherited_defaults());
    });
    if (key == "targets") {
      return {};
    }
    if (key != "transform") {
      return {{.columns = candidate.pre.selection.get_source_size()}};
    }
    const auto [size_out, size_in] = candidate.get_transform_shape();
    std::vector<CsvShape> shapes = {{size_out, size_in}};
    if (size_out == size_in) {
      shapes.push_back({.rows = size_out}); // A diagonal.
    }
    return shapes;
  }

  void connect(const Endpoint& pre, const Endpoint& post, ConnectionOptions options,
               const TransformAndRules& transform_and_rules) {
    options.transform = transform_and_rules.transform;
    options.learning_rule_type = transform_and_rules.rules;
    const Connection connection = network_context_.network.connect(pre, post, std::move(options));
    if (transform_and_rules.has_rule_list && !transform_and_rules.rules.list.empty()) {
      reader_context_.rule_counts[connection.id] = std::ssize(transform_and_rules.rules.list);
    }
  }

  void read_options(const YamlNode& map, const ValueContext& context, ConnectionOptions& options,
                    DiagnosticList& diagnostics) {
    constexpr std::string_view reserved_keys[] = {
        "pre", "post", "name", "function", "transform", "learning_rule_type", "repeat"};
    diagnostics.try_action([&] {
      types_.fill_parameters(Parameters::from_object(options), map, context, reserved_keys);
    });

    diagnostics.try_action([&] {
      if (const YamlNode* function = types_.find_value(map, "function", context)) {
        read_function(*function, context.make_child("function"), options);
      }
    });
  }

  void read_function(const YamlNode& node, const ValueContext& context,
                     ConnectionOptions& options) {
    const ScopedNode resolved = values_.resolve(node, context);
    const YamlNode& source = *resolved.node;
    if (!source.is_map() ||
        (&source != &node && !source.find("points") && !source.find("targets"))) {
      options.function = values_.read_function(node, context);
      return;
    }
    Table& table = options.table.emplace();
    Parameters parameters;
    parameters.add("points", table.points, "").required();
    parameters.add("targets", table.targets, "").required();
    types_.fill_parameters(parameters, source,
                           resolved.context.with_shapes(*context.outer->get_shapes));
  }

  NetworkContext& network_context_;
  ReaderContext& reader_context_;
  TypeReader& types_;
  ValueReader& values_;
  std::deque<Entry> entries_;
  std::deque<PendingConnection> pending_;
  std::unordered_map<std::string_view, PendingConnection*> connections_by_name_;
};

} // namespace

void read_connections(const YamlNode& section, NetworkContext& network_context) {
  if (!section.is_list() && !section.is_none()) {
    network_context.reader_context.diagnostics.add(
        section.make_type_error("connections", "a list, with '- ' before each connection"));
    for (const YamlEntry& skipped_entry : section.entries) {
      network_context.reader_context.failed_paths.add(
          join_path(network_context.path, skipped_entry.key->text));
    }
  }
  ConnectionReader(network_context).read(section.items);
}

void TransformAndRules::read(const YamlNode& map, const ValueContext& context, TypeReader& types) {
  DiagnosticList diagnostics;
  if (const YamlNode* node = map.find("transform")) {
    diagnostics.try_action(
        [&] { transform = types.read_transform(*node, context.make_child("transform")); });
  }
  if (const YamlNode* node = map.find("learning_rule_type")) {
    diagnostics.try_action([&] {
      rules = types.read_learning_rules(*node, context.make_child("learning_rule_type"));
      has_rule_list = types.get_value_reader().resolve(*node, context).node->is_list();
    });
  }
  diagnostics.throw_if_any();
}

} // namespace nef::reader
