#include "framework/io/model/type_reader.hpp"

#include "framework/io/model/limits.hpp"
#include "framework/io/model/literals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace nef::reader {
namespace {

/// Returns the keys of a typed value of `family` that are not parameters of its type.
KeyList get_reserved_keys(Family family) {
  static constexpr std::string_view default_keys[] = {"type"};
  static constexpr std::string_view distribution_keys[] = {"type", "shape"};
  static constexpr std::string_view network_keys[] = {"type", "repeat", "seed", "label"};
  switch (family) {
  case Family::distribution:
    return distribution_keys;
  case Family::network:
    return network_keys;
  default:
    return default_keys;
  }
}

/// Throws a ModelError that shows the YAML form, if `node` names a type of `family` in Python
/// syntax, such as `nengo.LIF` or `Uniform(-1, 1)`.
void reject_python_syntax(const YamlNode& node, Family family, const Catalogue& catalogue) {
  std::string_view name = std::string_view(node.text).substr(0, node.text.find('('));
  if (name.starts_with("nengo.")) {
    name.remove_prefix(name.rfind('.') + 1);
  }
  const Catalogue::Entry* type = name != node.text ? catalogue.find(family, name) : nullptr;
  if (type == nullptr) {
    return;
  }
  std::string keys;
  type->inspect([&](const Parameters& parameters) {
    for (const Parameter& parameter : parameters) {
      keys += fmt::format(", {}: ...", parameter.name);
    }
  });
  throw node.make_error(
      ErrorCode::syntax,
      fmt::format("{} is Python syntax; write {{type: {}{}}}, with the keys that you need",
                  node.describe(), type->about.name, keys));
}

} // namespace

TypeReader::TypeReader(const Catalogue& catalogue)
    : catalogue_(catalogue), values_([this](const YamlNode& node, const ValueContext& context) {
        return Distribution(read_plugin(node, context, Family::distribution));
      }) {}

bool TypeReader::is_none(const YamlNode& node, const ValueContext& context) {
  // YAML parses a blank value as null, but an accidental omission is more likely.
  if (node.is_blank()) {
    throw node.make_error(
        ErrorCode::missing_value,
        fmt::format("{} has no value; set a value, or remove the key", context.key), context.key);
  }
  return values_.resolve(node, context).node->is_none();
}

const YamlNode* TypeReader::find_value(const YamlNode& map, std::string_view key,
                                       const ValueContext& context) {
  const YamlNode* value = map.find(key);
  return value != nullptr && !is_none(*value, context.make_child(key)) ? value : nullptr;
}

std::optional<ScopedNode> TypeReader::find_type_name(const YamlNode& node,
                                                     const ValueContext& context) {
  const ScopedNode resolved = values_.resolve(node, context);
  const YamlNode* type = resolved.node->find("type");
  if (type == nullptr) {
    const std::string& text = resolved.node->text;
    const bool is_bare_name =
        Formula::is_name(text) && resolved.context.scope->find(text) == nullptr;
    return is_bare_name ? std::optional(resolved) : std::nullopt;
  }
  // A param that holds a number does not hide the type in `{type: alpha, tau: alpha}`.
  const ScopedNode resolved_type = values_.resolve(*type, resolved.context);
  return Formula::is_name(resolved_type.node->text) ? resolved_type
                                                    : ScopedNode{type, resolved.context};
}

bool TypeReader::is_type_of_family(const YamlNode& node, const ValueContext& context,
                                   Family family) {
  const auto name = find_type_name(node, context);
  return name && catalogue_.find(family, name->node->text) != nullptr;
}

void TypeReader::check_type_name(const YamlNode& node, const ValueContext& context,
                                 std::initializer_list<Family> families) {
  for (const Family family : families) {
    reject_python_syntax(node, family, catalogue_);
  }
  const auto name = find_type_name(node, context);
  const auto matches_family = [&](Family family) {
    return is_type_of_family(node, context, family);
  };
  if (!name || std::ranges::any_of(families, matches_family)) {
    return;
  }
  const std::string& type_name = ValueReader::read_text(*name->node, context.make_child("type"));
  const bool is_bare = !values_.resolve(node, context).node->is_map();
  const auto is_constant = [&] {
    return DiagnosticList().try_action([&] { Expression{Formula(type_name)}; });
  };
  if (is_bare && is_constant()) {
    return;
  }
  std::vector<std::string> known_names =
      is_bare ? name->context.scope->get_names() : std::vector<std::string>();
  std::erase(known_names, "dt");
  const char* param_suffix = known_names.empty() ? "" : " or param";
  for (const Family family : families) {
    std::ranges::copy(catalogue_.get_names(family), std::back_inserter(known_names));
  }
  throw name->node->make_error(ErrorCode::unknown_name,
                               fmt::format("unknown {}{} '{}'; {}",
                                           get_family_name(*families.begin()), param_suffix,
                                           type_name, format_suggestion(type_name, known_names)),
                               context.key);
}

AnyPlugin TypeReader::read_plugin(const YamlNode& node, const ValueContext& context,
                                  Family family) {
  const ScopedNode resolved = values_.resolve(node, context);
  const YamlNode& source = *resolved.node;
  if (source.is_none() && (family == Family::synapse || family == Family::process)) {
    return AnyPlugin(family, true);
  }
  return plugins_[family].get_or_read(
      source, *resolved.context.scope, values_.get_lookup_log(), [&]() -> AnyPlugin {
        check_type_name(node, context, {family});
        if (is_type_of_family(source, resolved.context, family)) {
          return source.with_error_location(
              [&] { return make_plugin(source, resolved.context, family); });
        }
        if (family == Family::synapse && source.is_scalar()) {
          return node.with_error_location(
              [&] { return Synapse(values_.read_number(node, context)); });
        }
        if (source.is_map()) {
          const std::vector<std::string> matches = find_matching_types(source, family);
          throw source.make_error(
              ErrorCode::missing_value,
              fmt::format(
                  "{} is missing 'type'; add the key, with the name of the {}: {}", context.key,
                  get_family_name(family),
                  fmt::join(matches.empty() ? catalogue_.get_names(family) : matches, ", ")),
              context.key);
        }
        const char* synapse_hint = family == Family::synapse ? "a time constant, none, " : "";
        throw source.make_type_error(context.key,
                                     fmt::format("{}the name of a {} or a map with its 'type'",
                                                 synapse_hint, get_family_name(family)));
      });
}

AnyPlugin TypeReader::make_plugin(const YamlNode& node, const ValueContext& context,
                                  Family family) {
  if (depth_ >= limits::max_type_depth) {
    throw node.make_error(ErrorCode::limit_exceeded,
                          fmt::format("typed value nesting exceeds the limit of {} levels; check "
                                      "for a param that refers to itself",
                                      limits::max_type_depth));
  }
  const Catalogue::Entry& entry =
      *catalogue_.find(family, find_type_name(node, context)->node->text);
  std::optional<AnyPlugin> plugin;
  DiagnosticList diagnostics;
  ++depth_;
  diagnostics.try_action([&] {
    plugin = entry.make([&](const Parameters& parameters) {
      fill_parameters(parameters, node, context, get_reserved_keys(family));
    });
  });
  --depth_;
  diagnostics.throw_if_any();
  return *plugin;
}

std::vector<std::string> TypeReader::find_matching_types(const YamlNode& map, Family family) const {
  const auto is_common = [&](const YamlEntry& entry) {
    return std::ranges::contains(get_reserved_keys(family), entry.key->text);
  };
  std::vector<std::string> names;
  for (const Catalogue::Entry& type : catalogue_.get_entries()) {
    if (type.family != family || std::ranges::all_of(map.entries, is_common)) {
      continue;
    }
    type.inspect([&](const Parameters& parameters) {
      if (std::ranges::all_of(map.entries, [&](const YamlEntry& entry) {
            return is_common(entry) || parameters.find(entry.key->text) != nullptr;
          })) {
        names.emplace_back(type.about.name);
      }
    });
  }
  return names;
}

Index TypeReader::count_objects(const YamlNode& node, const ValueContext& context) {
  if (!is_type_of_family(node, context, Family::network)) {
    return 0;
  }
  const ScopedNode resolved = values_.resolve(node, context);
  const Catalogue::Entry& entry =
      *catalogue_.find(Family::network, find_type_name(node, context)->node->text);
  Index object_count = 0;
  entry.inspect([&](const Parameters& parameters) {
    for (const Parameter& size : parameters) {
      const YamlNode* value = size.objects_per_unit > 0 ? resolved.node->find(size.name) : nullptr;
      if (value != nullptr) {
        const Index unit_count =
            values_.read_integer(*value, resolved.context.make_child(size.name));
        object_count +=
            size.objects_per_unit * std::clamp<Index>(unit_count, 0, limits::max_objects);
      }
    }
  });
  return object_count;
}

Values TypeReader::read_array_or_distribution(const YamlNode& node, const ValueContext& context) {
  check_type_name(node, context, {Family::distribution});
  const bool has_shape = values_.resolve(node, context).node->find("shape") != nullptr;
  if (!has_shape && is_type_of_family(node, context, Family::distribution)) {
    return Distribution(read_plugin(node, context, Family::distribution));
  }
  return values_.read_finite_array(node, context);
}

Transform TypeReader::read_transform(const YamlNode& node, const ValueContext& context) {
  if (is_none(node, context)) {
    return {};
  }
  check_type_name(node, context, {Family::transform, Family::distribution});
  if (is_type_of_family(node, context, Family::transform)) {
    return TransformType(read_plugin(node, context, Family::transform));
  }
  return read_array_or_distribution(node, context);
}

NodeOutput TypeReader::read_node_output(const YamlNode& node, const ValueContext& context) {
  if (!is_type_of_family(node, context, Family::distribution)) {
    check_type_name(node, context, {Family::process});
  }
  if (is_type_of_family(node, context, Family::process)) {
    return Process(read_plugin(node, context, Family::process));
  }
  if (values_.is_variable(node, context)) {
    return values_.read_function(node, context);
  }
  return values_.read_finite_array(node, context);
}

LearningRuleTypes TypeReader::read_learning_rules(const YamlNode& node,
                                                  const ValueContext& context) {
  const ScopedNode resolved = values_.resolve(node, context);
  LearningRuleTypes rules;
  if (resolved.node->is_list()) {
    DiagnosticList diagnostics;
    for (const YamlNode* item : resolved.node->items) {
      diagnostics.try_action([&] {
        rules.list.emplace_back(read_plugin(*item, resolved.context, Family::learning_rule));
      });
    }
    diagnostics.throw_if_any();
  } else if (!is_none(node, context)) {
    rules.list.emplace_back(read_plugin(node, context, Family::learning_rule));
  }
  return rules;
}

void TypeReader::validate_unused_param(const Param& param) {
  // A map with an anchor may be there only to be merged into others.
  if (param.is_used || param.node == nullptr || (param.node->has_anchor && param.node->is_map())) {
    return;
  }
  try {
    validate_untyped_value(param);
  } catch (const ModelError& error) {
    throw error.with_context(param.path, nullptr);
  }
}

void TypeReader::validate_untyped_value(const Param& param) {
  const ScopedNode resolved = values_.resolve(*param.node, ValueContext::from_param(param));
  const YamlNode& node = *resolved.node;
  const YamlNode& first = node.items.empty() ? node : *node.items.front();
  if (node.is_list() && is_type_of_family(first, resolved.context, Family::learning_rule)) {
    read_learning_rules(node, resolved.context);
    return;
  }
  const bool is_sampled_array = node.find("shape") != nullptr &&
                                is_type_of_family(node, resolved.context, Family::distribution);
  for (const Catalogue::Entry& entry : catalogue_.get_entries()) {
    if (!is_sampled_array && is_type_of_family(node, resolved.context, entry.family)) {
      read_plugin(node, resolved.context, entry.family);
      return;
    }
  }
  if (values_.is_variable(node, resolved.context)) {
    values_.read_function(node, resolved.context);
  } else if (!node.is_none()) {
    values_.evaluate_param(param);
  }
}

} // namespace nef::reader
