#include "framework/io/model/keys.hpp"
#include "framework/io/model/type_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::reader {

/// Reads one node into each kind of Parameter::Member.
struct TypeReader::Setter {
  TypeReader& types;
  ValueReader& values;
  const YamlNode& node;
  const ValueContext& context;

  /// Sets `member` to the result of `read`, or to its unset value if the node is `None`.
  template <class T, class Read> void set_unless_none(T* member, const Read& read) const {
    *member = types.is_none(node, context) ? T() : T(read());
  }

  /// Calls `read` with each key and value of the map, and throws one ModelError with all
  /// diagnostics.
  template <class Read> void for_each_entry(const Read& read) const {
    const ScopedNode map = values.resolve(node, context);
    DiagnosticList diagnostics;
    for (const YamlEntry& entry : get_map_entries(map.node, context.key)) {
      diagnostics.try_action(
          [&] { read(*entry.key, *entry.value, map.context.make_child(entry.key->text)); });
    }
    diagnostics.throw_if_any();
  }

  void operator()(double* member) const { *member = values.read_number(node, context); }
  void operator()(Index* member) const { *member = values.read_integer(node, context); }
  void operator()(bool* member) const { *member = values.read_boolean(node, context); }

  template <class T> void operator()(std::optional<T>* member) const {
    set_unless_none(member, [&] {
      T value{};
      (*this)(&value);
      return value;
    });
  }

  void operator()(std::string* member) const {
    if (!node.is_none()) {
      *member = ValueReader::read_text(node, context);
    }
  }

  void operator()(std::vector<std::string>* member) const {
    member->clear();
    if (node.is_list()) {
      for (const YamlNode* item : node.items) {
        if (!item->is_scalar()) {
          throw item->make_type_error(fmt::format("each item of {}", context.key), "text");
        }
        member->push_back(item->text);
      }
    } else if (!node.is_none()) {
      member->push_back(ValueReader::read_text(node, context));
    }
  }

  void operator()(std::vector<Index>* member) const {
    set_unless_none(member, [&] { return values.read_integers(node, context); });
  }
  void operator()(Array* member) const {
    set_unless_none(member, [&] { return values.read_finite_array(node, context); });
  }
  void operator()(Values* member) const {
    set_unless_none(member, [&] { return types.read_array_or_distribution(node, context); });
  }
  void operator()(Function* member) const {
    set_unless_none(member, [&] { return values.read_function(node, context); });
  }
  void operator()(AnyPlugin* member) const {
    const YamlNode* shape = values.resolve(node, context).node->find("shape");
    if (shape != nullptr && member->family() == Family::distribution) {
      throw shape->make_error(ErrorCode::invalid_type,
                              fmt::format("{} must be a distribution, but shape turns a "
                                          "distribution into an array; remove shape",
                                          context.key),
                              context.key);
    }
    const Family family = member->family();
    // For the other families, None means unset, and keeps the default.
    if (family == Family::synapse || family == Family::process || !types.is_none(node, context)) {
      *member = types.read_plugin(node, context, family);
    }
  }

  void operator()(NamedValues* member) const {
    for_each_entry([&](const YamlNode& key, const YamlNode& value,
                       const ValueContext& inner_context) {
      member->insert_or_assign(key.text, types.read_array_or_distribution(value, inner_context));
    });
  }

  void operator()(NamedFunctions* member) const {
    member->clear();
    for_each_entry(
        [&](const YamlNode& key, const YamlNode& value, const ValueContext& inner_context) {
          member->emplace_back(key.text, values.read_function(value, inner_context));
        });
  }

  void operator()(Timeline* member) const {
    member->clear();
    for_each_entry(
        [&](const YamlNode& key, const YamlNode& value, const ValueContext& inner_context) {
          member->emplace_back(values.read_number(key, inner_context.make_child("a time")),
                               values.read_function(value, inner_context));
        });
    std::ranges::stable_sort(*member, {}, &Timeline::value_type::first);
  }
};

void TypeReader::set_parameter(const Parameter& parameter, const YamlNode& node,
                               const ValueContext& context) {
  const ValueContext inner_context = context.make_child(parameter.name);
  if (is_none(node, inner_context) && parameter.is_required) {
    throw node.make_error(ErrorCode::missing_value,
                          fmt::format("{} has no default; set a value", parameter.name),
                          parameter.name);
  }
  // A param may hold one of a parameter's choices, but other text is read literally.
  const auto& choices = parameter.choices;
  const bool is_literal = choices.empty() || std::ranges::find(choices, node.text) != choices.end();
  const YamlNode& source = is_literal ? node : *values_.resolve(node, inner_context).node;
  std::visit(Setter{*this, values_, source, inner_context}, parameter.member);
  node.with_error_location([&] { parameter.check(); });
}

void TypeReader::fill_parameters(const Parameters& parameters, const YamlNode& map,
                                 const ValueContext& context, KeyList other_keys) {
  DiagnosticList diagnostics;
  bool has_unknown_key = false;
  for (const YamlEntry& entry : map.entries) {
    if (std::ranges::find(other_keys, entry.key->text) != other_keys.end() ||
        diagnostics.is_full()) {
      continue;
    }
    if (const Parameter* parameter = parameters.find(entry.key->text)) {
      diagnostics.try_action([&] { set_parameter(*parameter, *entry.value, context); });
    } else {
      std::vector<std::string> known_names = parameters.get_names();
      known_names.insert(known_names.end(), other_keys.begin(), other_keys.end());
      diagnostics.add(make_unknown_key_error(entry, known_names));
      has_unknown_key = true;
    }
  }
  for (const Parameter& parameter : parameters) {
    // An unknown key may be a misspelling of the missing key.
    if (parameter.is_required && !has_unknown_key) {
      diagnostics.try_action([&] { require_key(map, parameter.name); });
    }
  }
  diagnostics.throw_if_any();
}

} // namespace nef::reader
