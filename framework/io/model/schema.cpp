// Schemas are generated from declared parameters and catalogue entries. Only the keys that the
// reader handles directly are written by hand: the sections, and the keys that take several forms.
#include "framework/io/model/schema.hpp"

#include <nef/training.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace nef {
namespace {

using Json = nlohmann::json;
using Families = std::vector<Family>;

Json make_reference(std::string_view name) {
  return {{"$ref", fmt::format("#/definitions/{}", name)}};
}

Json make_typed_schema(std::initializer_list<const char*> types, Json schema = Json::object()) {
  schema["type"] = std::vector<std::string>(types.begin(), types.end());
  return schema;
}

Json add_description(Json schema, std::string_view help) {
  // Draft 7 ignores the sibling keys of a $ref.
  if (schema.contains("$ref")) {
    schema = {{"allOf", Json::array({schema})}};
  }
  schema["description"] = help;
  return schema;
}

/// Returns a schema that applies `then_schema` to a map that has `key`, and `else_schema`
/// otherwise.
Json make_key_conditional(std::string_view key, Json then_schema, Json else_schema = true) {
  return {{"if", {{"type", "object"}, {"required", Json::array({key})}}},
          {"then", std::move(then_schema)},
          {"else", std::move(else_schema)}};
}

/// Returns the schema of a map that allows only `properties`.
Json make_closed_object(Json properties, const std::vector<std::string>& required = {}) {
  return {{"properties", std::move(properties)},
          {"required", required},
          {"additionalProperties", false}};
}

std::string get_definition_name(Family family) {
  std::string name(get_family_name(family));
  std::replace(name.begin(), name.end(), ' ', '_');
  return name;
}

/// Returns the schema of each Parameter::Member type. Strings are always allowed, since they may be
/// expressions or param names, which only the reader can validate.
struct MemberSchema {
  const Parameter& parameter;

  Json make_number_schema(const char* type) const {
    Json schema = make_typed_schema({type, "string"});
    if (std::isfinite(parameter.low)) {
      schema[parameter.low_is_excluded ? "exclusiveMinimum" : "minimum"] = parameter.low;
    }
    if (std::isfinite(parameter.high)) {
      schema["maximum"] = parameter.high;
    }
    return schema;
  }

  static Json make_map_schema(std::string_view values) {
    return make_typed_schema({"object", "string", "null"},
                             {{"additionalProperties", make_reference(values)}});
  }

  Json operator()(double* /*member*/) const { return make_number_schema("number"); }
  Json operator()(Index* /*member*/) const { return make_number_schema("integer"); }
  Json operator()(bool* /*member*/) const { return make_typed_schema({"boolean", "string"}); }
  template <class T> Json operator()(std::optional<T>* /*member*/) const {
    Json schema = (*this)(static_cast<T*>(nullptr));
    schema["type"].push_back("null");
    return schema;
  }
  Json operator()(std::string* /*member*/) const {
    return parameter.choices.empty()
               ? make_reference("text")
               : make_typed_schema({"string"}, {{"examples", parameter.choices}});
  }
  Json operator()(std::vector<std::string>* /*member*/) const {
    const Json item_schema =
        parameter.choices.empty() ? make_reference("text") : Json{{"enum", parameter.choices}};
    return {{"anyOf",
             {item_schema, make_typed_schema({"array"}, {{"items", item_schema}}),
              make_reference("none")}}};
  }
  Json operator()(std::vector<Index>* /*member*/) const { return make_reference("array"); }
  Json operator()(Array* /*member*/) const { return make_reference("array"); }
  Json operator()(Values* /*member*/) const { return make_reference("array"); }
  Json operator()(Function* /*member*/) const { return make_reference("array"); }
  Json operator()(NamedValues* /*member*/) const { return make_map_schema("array"); }
  Json operator()(NamedFunctions* /*member*/) const { return make_map_schema("array"); }
  Json operator()(Timeline* /*member*/) const { return make_map_schema("array"); }
  Json operator()(AnyPlugin* member) const {
    return make_reference(get_definition_name(member->family()));
  }
};

/// Returns the schema of a map with `parameters` and `extra_properties`.
Json make_parameters_schema(const Parameters& parameters, Json extra_properties = Json::object(),
                            std::vector<std::string> required = {}) {
  for (const Parameter& parameter : parameters) {
    const std::string name(parameter.name);
    const std::string value = parameter.is_required ? "" : parameter.format_value();
    extra_properties[name] =
        add_description(std::visit(MemberSchema{parameter}, parameter.member),
                        std::string(parameter.help) + (value.empty() ? "" : "\nDefault: " + value));
    if (parameter.is_required) {
      required.push_back(name);
    }
  }
  return make_closed_object(std::move(extra_properties), required);
}

template <class Options>
Json make_options_schema(Json extra_properties = Json::object(),
                         std::vector<std::string> required = {}) {
  Options options;
  return make_parameters_schema(Parameters::from_object(options), std::move(extra_properties),
                                std::move(required));
}

Json merge_properties(Json properties, const Json& additional_properties) {
  properties.update(additional_properties);
  return properties;
}

Json make_repeat_property() {
  return {{"repeat",
           add_description(
               make_typed_schema({"object"}, {{"additionalProperties",
                                               make_typed_schema({"integer", "string"})}}),
               "Creates one instance for each combination of these indices, which start at 0.")}};
}

Json make_shape_property() {
  return {
      {"shape", add_description(make_reference("array"), "The size of each axis of the array.")}};
}

/// Returns a regular expression for a type's name and alias, ignoring case and underscores as the
/// catalogue does.
std::string make_name_pattern(const About& about) {
  std::string pattern;
  for (const std::string_view name : {about.name, about.alias}) {
    pattern += pattern.empty() || name.empty() ? "" : "|";
    for (const unsigned char character : name) {
      pattern += character == '_' ? ""
                                  : fmt::format("[{:c}{:c}]_*", std::toupper(character),
                                                std::tolower(character));
    }
  }
  return "^_*(" + pattern + ")$";
}

/// Returns the schema of the `type` key. A name that does not start in upper case may be a param
/// that holds a type.
Json make_type_name_schema(const Catalogue& catalogue, Family family) {
  Json names = Json::array({{{"pattern", "^[^A-Z]|^None$"}}});
  for (const Catalogue::Entry& entry : catalogue.get_entries()) {
    if (entry.family == family) {
      names.push_back({{"const", entry.about.name}, {"description", entry.about.help}});
      names.push_back({{"pattern", make_name_pattern(entry.about)}});
    }
  }
  return {{"type", "string"}, {"anyOf", std::move(names)}};
}

/// Returns a schema that restricts a map to the keys of its `type`, for each type of `family`.
Json make_type_keys_schema(const Catalogue& catalogue, Family family) {
  Json extra_properties =
      family == Family::distribution ? make_shape_property()
      : family == Family::network
          ? make_options_schema<NetworkOptions>(make_repeat_property())["properties"]
          : Json::object();
  Json rules = Json::array();
  for (const Catalogue::Entry& entry : catalogue.get_entries()) {
    if (entry.family == family) {
      extra_properties["type"] = {{"description", entry.about.help}};
      const Json type_property = {{"type", {{"pattern", make_name_pattern(entry.about)}}}};
      entry.inspect([&](const Parameters& parameters) {
        rules.push_back(
            {{"if", {{"properties", type_property}, {"required", Json::array({"type"})}}},
             {"then", make_parameters_schema(parameters, extra_properties)}});
      });
    }
  }
  return rules.empty() ? Json(true) : Json{{"allOf", std::move(rules)}};
}

/// Returns a schema that requires a map to have the `type` and keys of a type in `families`. Other
/// kinds of value are unconstrained.
Json make_typed_map_schema(const Families& families) {
  Json names = Json::array();
  Json keys = Json::array();
  for (const Family family : families) {
    names.push_back(make_reference(get_definition_name(family) + "_name"));
    keys.push_back(make_reference(get_definition_name(family) + "_keys"));
  }
  return {{"required", Json::array({"type"})},
          {"properties", {{"type", {{"anyOf", std::move(names)}}}}},
          {"allOf", std::move(keys)}};
}

Json make_typed_value_schema(Family family) {
  const Json name = make_reference(get_definition_name(family) + "_name");
  Json schema = make_typed_map_schema({family});
  if (family == Family::synapse) {
    schema["anyOf"] = {name,
                       make_typed_schema({"number", "string", "object", "null"}, {{"minimum", 0}})};
  } else {
    schema["anyOf"] = {name, make_typed_schema({"object", "null"})};
  }
  return schema;
}

/// Returns the schema of an array or expression in any form, or a typed value of `families`.
Json make_array_or_type_schema(const Families& families) {
  const Json flag = make_typed_schema({"boolean", "string", "null"});
  const Json file = make_closed_object(
      {{"file", add_description(make_reference("text"), "A CSV, NPY or NPZ file.")},
       {"key", add_description(make_reference("text"), "The name of the array in an NPZ file.")},
       {"header", add_description(flag, "Whether a CSV file's first row holds column labels.")},
       {"index_column",
        add_description(flag, "Whether a CSV file's first column holds row labels.")}});
  const Json formula = make_closed_object(
      merge_properties(make_shape_property(),
                       {{"formula", add_description(make_reference("text"),
                                                    "An expression in i, j, k and l.")}}),
      {"shape", "formula"});
  Json schema = make_key_conditional("type", make_typed_map_schema(families),
                                     make_key_conditional("file", file, formula));
  schema["items"] = make_reference("array");
  return schema;
}

Json make_endpoint_schema(std::string_view help) {
  return add_description(make_typed_schema({"string", "number"}), help);
}

Json make_ensemble_properties() {
  const Json size = make_typed_schema({"integer", "string"}, {{"minimum", 1}});
  return {{"n_neurons", add_description(size, "The number of neurons.")},
          {"dimensions",
           add_description(size, "The size of the vector that the ensemble represents.")}};
}

Json make_connection_properties() {
  const Json rules = {{"if", {{"type", "array"}}},
                      {"then", {{"items", make_reference("learning_rule")}}},
                      {"else", make_reference("learning_rule")}};
  return {{"transform",
           add_description(make_array_or_type_schema({Family::transform, Family::distribution}),
                           "A number, a diagonal, a matrix (outputs by inputs), a "
                           "distribution or a type of transform.")},
          {"learning_rule_type", add_description(rules, "A learning rule, or a list of them.")}};
}

Json make_connection_schema() {
  const Json table = make_closed_object(
      {{"points", make_reference("array")}, {"targets", make_reference("array")}},
      {"points", "targets"});
  const Json own_properties = {
      {"pre", make_endpoint_schema("The source endpoint: a, a.neurons, net.output or a[:2].")},
      {"post",
       make_endpoint_schema("The target endpoint: b, b.neurons, net.input or c.learning_rule.")},
      {"name", add_description(make_reference("text"),
                               "A name by which endpoints can refer to the connection.")},
      {"function",
       add_description(table, "An expression in x, a list of them, or points and targets.")}};
  return make_typed_schema(
      {"object"},
      make_options_schema<ConnectionOptions>(
          merge_properties(merge_properties(own_properties, make_connection_properties()),
                           make_repeat_property()),
          {"pre", "post"}));
}

Json make_section_schema(Json entry, std::string_view help) {
  return add_description(
      make_typed_schema({"object", "null"}, {{"additionalProperties", std::move(entry)}}), help);
}

/// Returns the section keys of an inline network or a model file.
Json make_section_properties() {
  const auto make_optional_map = [](Json keys) {
    return make_typed_schema({"object", "null"}, std::move(keys));
  };
  const Json defaults = make_closed_object(
      {{"ensemble",
        make_optional_map(make_options_schema<EnsembleOptions>(make_ensemble_properties()))},
       {"connection",
        make_optional_map(make_options_schema<ConnectionOptions>(make_connection_properties()))},
       {"probe", make_optional_map(make_options_schema<ProbeOptions>())}});
  const Json output = {
      {"output", add_description(make_array_or_type_schema({Family::process, Family::distribution}),
                                 "A constant, an expression in t and x, or a process.")}};
  const Json target = {
      {"target",
       make_endpoint_schema("The endpoint to record: a, a.neurons or a connection's name.")}};
  return {
      {"params",
       make_section_schema(true, "Named values, for use in any expression. --set overrides them.")},
      {"defaults",
       add_description(make_optional_map(defaults),
                       "Default parameters for objects in this network and its nested networks.")},
      {"nodes", make_section_schema(
                    make_typed_schema({"object"}, make_options_schema<NodeOptions>(merge_properties(
                                                      output, make_repeat_property()))),
                    "Inputs, functions and passthroughs, by name.")},
      {"ensembles",
       make_section_schema(make_optional_map(make_options_schema<EnsembleOptions>(merge_properties(
                               make_ensemble_properties(), make_repeat_property()))),
                           "Populations of neurons, by name.")},
      {"networks", make_section_schema(make_reference("network_entry"),
                                       "Library, included and inline networks, by name.")},
      {"connections",
       add_description(make_typed_schema({"array", "null"}, {{"items", make_connection_schema()}}),
                       "A list of connections.")},
      {"probes",
       make_section_schema(
           make_typed_schema({"object", "string", "number"},
                             make_options_schema<ProbeOptions>(
                                 merge_properties(target, make_repeat_property()), {"target"})),
           "Probes that record signals, by name.")}};
}

Json make_network_entry_schema(const Json& section_keys) {
  const Json own_properties =
      make_options_schema<NetworkOptions>(make_repeat_property())["properties"];
  const Json file = {{"file", add_description(make_reference("text"), "A model file to include.")}};
  const Json params = {{"params", add_description(make_typed_schema({"object", "null"}),
                                                  "Overrides for the included file's params.")}};
  // An inline network lists `type` and `file` only so that editors offer them as completions.
  const Json library = {
      {"type", add_description(make_reference("network_name"), "A network from the library.")}};
  const Json inline_network = make_closed_object(merge_properties(
      merge_properties(own_properties, section_keys), merge_properties(file, library)));
  return make_typed_schema(
      {"object", "string"},
      make_key_conditional(
          "type", make_reference("network"),
          make_key_conditional(
              "file",
              make_closed_object(merge_properties(own_properties, merge_properties(file, params))),
              inline_network)));
}

Json make_training_schema() {
  const Json own_properties = {
      {"loss", add_description(make_typed_schema({"object"}, make_options_schema<Loss>()),
                               "The output and target probes whose difference is minimized.")},
      {"schedule", add_description(make_typed_schema({"object", "string", "null"},
                                                     make_options_schema<Schedule>()),
                                   "The learning rate schedule.")}};
  return add_description(
      make_typed_schema({"object"}, make_options_schema<Training>(own_properties, {"loss"})),
      "The settings for nefsim train.");
}

} // namespace

std::string generate_model_schema(const Catalogue& catalogue) {
  Json definitions = {{"text", make_typed_schema({"string", "number", "boolean", "null"})},
                      {"none", {{"enum", {nullptr, "none", "None"}}}},
                      {"array", make_array_or_type_schema({Family::distribution})}};
  for (const Family family :
       {Family::neuron_type, Family::solver, Family::synapse, Family::distribution, Family::process,
        Family::transform, Family::learning_rule, Family::network, Family::optimizer}) {
    const std::string name = get_definition_name(family);
    definitions[name] = make_typed_value_schema(family);
    definitions[name + "_name"] = make_type_name_schema(catalogue, family);
    definitions[name + "_keys"] = make_type_keys_schema(catalogue, family);
  }
  Json section_keys = make_section_properties();
  for (const auto& item : section_keys.items()) {
    definitions[item.key()] = std::exchange(item.value(), make_reference(item.key()));
  }
  definitions["network_entry"] = make_network_entry_schema(section_keys);

  Json schema =
      make_typed_schema({"object"}, make_options_schema<Settings>(merge_properties(
                                        section_keys, {{"train", make_training_schema()}})));
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "A nefsim model";
  schema["definitions"] = std::move(definitions);
  return schema.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace nef
