#include "framework/io/model/keys.hpp"
#include "framework/io/model/reader_context.hpp"
#include "framework/io/model/repeat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef::reader {
namespace {

constexpr std::string_view section_names[] = {"params",   "defaults",    "nodes", "ensembles",
                                              "networks", "connections", "probes"};

/// One object created from an entry. An entry with `repeat` has several instances.
struct Instance {
  const YamlNode& entry;
  const std::string& name;
  ValueContext context;
  const std::shared_ptr<const Origin>& origin;
};

void declare_sizes(Parameters& parameters, EnsembleSizes& sizes, bool are_required) {
  parameters.add("n_neurons", sizes.n_neurons, "").at_least(1).is_required =
      are_required && sizes.n_neurons == 0;
  parameters.add("dimensions", sizes.dimensions, "").at_least(1).is_required =
      are_required && sizes.dimensions == 0;
}

/// Sets `parameters` from the matching keys of `map`, and ignores the other keys.
void set_known_parameters(const Parameters& parameters, const YamlNode& map,
                          const ValueContext& context, TypeReader& types) {
  for (const Parameter& parameter : parameters) {
    if (const YamlNode* value = map.find(parameter.name)) {
      types.set_parameter(parameter, *value, context);
    }
  }
}

class NetworkReader {
public:
  explicit NetworkReader(NetworkContext& network_context)
      : network_context_(network_context), reader_context_(network_context.reader_context),
        types_(reader_context_.types), diagnostics_(reader_context_.diagnostics) {}

  void read(const YamlNode& body, KeyList other_keys) {
    check_sections(body, other_keys);
    diagnostics_.try_action([&] { read_defaults(body.find("defaults")); });
    read_section(body, "nodes", &NetworkReader::add_node);
    read_section(body, "ensembles", &NetworkReader::add_ensemble);
    read_section(body, "networks", &NetworkReader::add_network);
    if (const YamlNode* connections = body.find("connections")) {
      read_connections(*connections, network_context_);
    }
    read_section(body, "probes", &NetworkReader::add_probe);
    for (const auto& named_entry : network_context_.scope.get_local_params()) {
      diagnostics_.try_action([&] { types_.validate_unused_param(named_entry.second); });
    }
  }

private:
  using AddFunction = void (NetworkReader::*)(const Instance&);

  void check_sections(const YamlNode& body, KeyList other_keys) {
    std::vector<std::string> known_keys(std::begin(section_names), std::end(section_names));
    known_keys.insert(known_keys.end(), other_keys.begin(), other_keys.end());
    for (const YamlEntry& entry : body.entries) {
      if (std::ranges::find(known_keys, entry.key->text) == known_keys.end() &&
          !diagnostics_.is_full()) {
        diagnostics_.add(make_unknown_key_error(entry, known_keys));
        // The key may be an unindented object or a misspelled section.
        reader_context_.failed_paths.add(join_path(network_context_.path, entry.key->text));
        for (const YamlEntry& skipped_entry : entry.value->entries) {
          reader_context_.failed_paths.add(
              join_path(network_context_.path, skipped_entry.key->text));
        }
      }
    }
  }

  /// Rejects an empty `trainable`, which counts as unset and would silently inherit a default.
  void check_empty_trainable(const YamlNode& map) const {
    const YamlNode* list = map.find("trainable");
    if (list != nullptr && list->is_list() && list->items.empty() &&
        !network_context_.network.get_inherited_defaults().ensemble.trainable.empty()) {
      throw list->make_error(ErrorCode::conflict,
                             "trainable = [] cannot override the default; remove trainable from "
                             "defaults, and set trainable on the ensembles to train",
                             "trainable");
    }
  }

  void read_defaults(const YamlNode* section) {
    const std::string path = join_path(network_context_.path, "defaults");
    const ValueContext outer_context{&network_context_.scope, path};
    for (const YamlEntry& entry : get_map_entries(section, "defaults")) {
      if (!diagnostics_.try_action(
              [&] { read_defaults(entry, outer_context.make_child(entry.key->text)); })) {
        network_context_.defaults.sizes.has_invalid_defaults |=
            entry.key->text != "connection" && entry.key->text != "probe";
      }
    }
  }

  void read_defaults(const YamlEntry& entry, const ValueContext& context) {
    Defaults& defaults = network_context_.network.defaults();
    const YamlNode& map = *entry.value;
    get_map_entries(&map, context.key);
    if (context.key == "ensemble") {
      check_empty_trainable(map);
      Parameters parameters = Parameters::from_object(defaults.ensemble);
      declare_sizes(parameters, network_context_.defaults.sizes, false);
      types_.fill_parameters(parameters, map, context);
    } else if (context.key == "connection") {
      constexpr std::string_view reserved_keys[] = {"transform", "learning_rule_type"};
      diagnostics_.try_action([&] {
        types_.fill_parameters(Parameters::from_object(defaults.connection), map, context,
                               reserved_keys);
      });
      network_context_.defaults.connection.read(map, context, types_);
    } else if (context.key == "probe") {
      types_.fill_parameters(Parameters::from_object(defaults.probe), map, context);
    } else {
      throw make_unknown_key_error(entry,
                                   std::vector<std::string>{"ensemble", "connection", "probe"});
    }
  }

  void read_section(const YamlNode& body, std::string_view kind, AddFunction add_instance) {
    std::span<const YamlEntry> entries;
    if (!diagnostics_.try_action([&] { entries = get_map_entries(body.find(kind), kind); })) {
      reader_context_.failed_paths.add_contents(network_context_.path);
    }
    for (const YamlEntry& entry : entries) {
      bool is_complete = false;
      if (!diagnostics_.is_full() && !reader_context_.invalid_entries.contains(entry.value)) {
        const Index error_count = diagnostics_.get_error_count();
        diagnostics_.try_action([&] { is_complete = read_entry(entry, add_instance); });
        if (diagnostics_.get_error_count() != error_count) {
          reader_context_.invalid_entries.insert(entry.value);
        }
      }
      if (!is_complete && kind != "probes") {
        reader_context_.failed_paths.add(join_path(network_context_.path, entry.key->text));
      }
    }
  }

  /// Adds the instances of `entry`, stopping after the first error. Returns whether every instance
  /// was visited.
  bool read_entry(const YamlEntry& entry, AddFunction add_instance) {
    const Repeat repeat(*entry.value, network_context_.scope, reader_context_.values);
    check_name_has_placeholder(*entry.key, repeat.get_instance_count());
    const auto origin = make_origin(entry.key, *entry.value);
    const Index error_count = diagnostics_.get_error_count();
    Index instance = 0;
    for (; instance < repeat.get_instance_count() && diagnostics_.get_error_count() == error_count;
         ++instance) {
      ParamScope scope(&network_context_.scope);
      repeat.define_indices(instance, scope);
      const std::string name =
          reader_context_.values.interpolate_text(*entry.key, {&scope, "name"});
      if (name.empty()) {
        throw entry.key->make_error(ErrorCode::invalid_value, "a name cannot be empty");
      }
      const std::string path = join_path(network_context_.path, name);
      try {
        (this->*add_instance)({*entry.value, name, {&scope, path}, origin});
      } catch (const ModelError& error) {
        throw error.with_context(path, origin.get());
      }
    }
    return instance == repeat.get_instance_count();
  }

  void add_node(const Instance& node) {
    if (!node.entry.is_map()) {
      throw node.entry.make_type_error("a node", "a map such as {output: sin(t)} or {size_in: 1}");
    }
    NodeOptions options{.origin = node.origin};
    NodeOutput output;
    DiagnosticList diagnostics;
    constexpr std::string_view reserved_keys[] = {"output", "repeat"};
    diagnostics.try_action([&] {
      types_.fill_parameters(Parameters::from_object(options), node.entry, node.context,
                             reserved_keys);
    });
    const GetShapes get_shapes = [&](std::string_view /*key*/) {
      return std::vector<CsvShape>{{.rows = options.size_out}};
    };
    diagnostics.try_action([&] {
      if (const YamlNode* value = types_.find_value(node.entry, "output", node.context)) {
        output = types_.read_node_output(*value,
                                         node.context.with_shapes(get_shapes).make_child("output"));
      }
    });
    diagnostics.throw_if_any();
    network_context_.network.node(node.name, output, std::move(options));
  }

  void add_ensemble(const Instance& ensemble) {
    if (!ensemble.entry.is_map() && !ensemble.entry.is_none()) {
      throw ensemble.entry.make_type_error("an ensemble",
                                           "a map such as {n_neurons: 50, dimensions: 1}");
    }
    check_empty_trainable(ensemble.entry);
    EnsembleOptions options{.origin = ensemble.origin};
    EnsembleSizes sizes = network_context_.defaults.sizes;
    Parameters parameters = Parameters::from_object(options);
    declare_sizes(parameters, sizes, !sizes.has_invalid_defaults);
    constexpr std::string_view reserved_keys[] = {"repeat"};
    const GetShapes get_shapes = [&](std::string_view key) {
      // The sizes may follow the array in the entry.
      Parameters size_parameters;
      declare_sizes(size_parameters, sizes, false);
      set_known_parameters(size_parameters, ensemble.entry, ensemble.context, types_);
      if (key == "eval_points") {
        Parameters count_parameter;
        count_parameter.add("n_eval_points", options.n_eval_points, "");
        set_known_parameters(count_parameter, ensemble.entry, ensemble.context, types_);
        return std::vector<CsvShape>{{options.n_eval_points, sizes.dimensions}};
      }
      return std::vector<CsvShape>{{sizes.n_neurons, key == "encoders" ? sizes.dimensions : 1}};
    };
    types_.fill_parameters(parameters, ensemble.entry, ensemble.context.with_shapes(get_shapes),
                           reserved_keys);
    if (sizes.n_neurons < 1 || sizes.dimensions < 1) {
      reader_context_.failed_paths.add(ensemble.context.key);
      return;
    }
    network_context_.network.ensemble(ensemble.name, sizes.n_neurons, sizes.dimensions,
                                      std::move(options));
  }

  /// Returns whether `entry` has the parameters of a library network, rather than a file or
  /// sections.
  bool is_missing_type(const YamlNode& entry) const {
    const auto has_key = [&](std::string_view key) { return entry.find(key) != nullptr; };
    return !has_key("file") && std::ranges::none_of(section_names, has_key) &&
           !types_.find_matching_types(entry, Family::network).empty();
  }

  /// Throws ModelError if an included file sets a `dt` that differs from the model's. The file is
  /// designed for that time step, but a model has only one.
  void check_included_dt(const NetworkSource& source) {
    const YamlNode* node = source.get_body().find("dt");
    if (node == nullptr || node->is_none()) {
      return;
    }
    const double dt = reader_context_.values.read_number(*node, {&source.get_scope(), "dt"});
    const double model_dt = reader_context_.values.evaluate("dt", source.get_scope())[0];
    if (std::abs(dt - model_dt) > 1e-9 * model_dt) {
      throw node->make_error(
          ErrorCode::conflict,
          fmt::format("dt = {0} differs from the including model's dt = {1}; set dt: "
                      "{0} there, or remove dt from the included file",
                      dt, model_dt),
          "dt");
    }
  }

  void add_network(const Instance& network) {
    const YamlNode& entry = network.entry;
    NetworkOptions options{.origin = network.origin};
    const ScopedNode resolved = reader_context_.values.resolve(entry, network.context);
    if (const YamlNode* repeat =
            resolved.node != &entry ? resolved.node->find("repeat") : nullptr) {
      throw repeat->make_error(
          ErrorCode::unsupported,
          "a param cannot contain repeat; move repeat to the network's own entry");
    }
    set_known_parameters(Parameters::from_object(options), *resolved.node, resolved.context,
                         types_);
    if (!entry.is_map() || entry.find("type") != nullptr || is_missing_type(entry)) {
      check_empty_trainable(*resolved.node);
      const NetworkType type(types_.read_plugin(entry, network.context, Family::network));
      network_context_.network.network(network.name, type, std::move(options));
      return;
    }
    const bool is_included = entry.find("file") != nullptr;
    if (is_included) {
      check_keys(entry, {"file", "params", "seed", "label", "repeat"});
    }
    const NetworkSource source(entry, network.context, reader_context_.sources,
                               reader_context_.values);
    if (is_included) {
      check_included_dt(source);
    }
    NetworkContext inner_context{
        reader_context_, network_context_.network.network(network.name, {}, std::move(options)),
        std::string(network.context.key), source.get_scope(), network_context_.defaults};
    constexpr std::string_view inline_keys[] = {"seed", "label", "repeat", "type", "file"};
    read_network(source.get_body(), inner_context,
                 is_included ? KeyList(model_keys) : KeyList(inline_keys));
  }

  void add_probe(const Instance& probe) {
    ProbeOptions options{.origin = probe.origin};
    std::optional<Endpoint> target;
    DiagnosticList diagnostics;
    constexpr std::string_view reserved_keys[] = {"target", "repeat"};
    diagnostics.try_action([&] {
      types_.fill_parameters(Parameters::from_object(options), probe.entry, probe.context,
                             reserved_keys);
    });
    diagnostics.try_action([&] {
      const YamlNode& node =
          probe.entry.is_map() ? require_key(probe.entry, "target") : probe.entry;
      target = network_context_.find_endpoint(
          read_endpoint(node, probe.context.make_child("target"), reader_context_.values), node);
    });
    diagnostics.throw_if_any();
    if (target) {
      network_context_.network.probe(probe.name, *target, std::move(options));
    }
  }

  NetworkContext& network_context_;
  ReaderContext& reader_context_;
  TypeReader& types_;
  DiagnosticList& diagnostics_;
};

} // namespace

void read_network(const YamlNode& body, NetworkContext& network_context, KeyList other_keys) {
  NetworkReader(network_context).read(body, other_keys);
}

} // namespace nef::reader
