#pragma once

#include "framework/io/model/value_reader.hpp"

#include <nef/catalogue.hpp>

#include <initializer_list>
#include <map>

namespace nef::reader {

using KeyList = std::span<const std::string_view>;

/// Reads typed values and other objects that declare Parameters. Throws as ValueReader does.
class TypeReader {
public:
  explicit TypeReader(const Catalogue& catalogue);
  TypeReader(const TypeReader&) = delete;
  TypeReader& operator=(const TypeReader&) = delete;

  ValueReader& get_value_reader() { return values_; }

  /// Sets `parameters` from the keys of `map`, and throws one ModelError with all diagnostics.
  /// `other_keys` are left for the caller to read; any further key is an error.
  void fill_parameters(const Parameters& parameters, const YamlNode& map,
                       const ValueContext& context, KeyList other_keys = {});
  void set_parameter(const Parameter& parameter, const YamlNode& node, const ValueContext& context);

  /// Reads a type name, or a map with `type`. A synapse may also be a number, and a synapse or
  /// process may be `none`.
  AnyPlugin read_plugin(const YamlNode& node, const ValueContext& context, Family family);
  Values read_array_or_distribution(const YamlNode& node, const ValueContext& context);
  Transform read_transform(const YamlNode& node, const ValueContext& context);
  NodeOutput read_node_output(const YamlNode& node, const ValueContext& context);
  LearningRuleTypes read_learning_rules(const YamlNode& node, const ValueContext& context);

  /// Returns the types of `family` whose parameters include all unreserved keys of `map`. The
  /// result is empty if `map` has only reserved keys.
  std::vector<std::string> find_matching_types(const YamlNode& map, Family family) const;

  /// Returns the object count implied by a typed network's size parameters. Reads no other key of
  /// `node`.
  Index count_objects(const YamlNode& node, const ValueContext& context);

  /// Reads `param`, if it is unused, as the kind of value that its form suggests, so that its
  /// errors are reported.
  void validate_unused_param(const Param& param);

  /// Returns the value of `key`, or null if the key is absent or its value is `None`.
  const YamlNode* find_value(const YamlNode& map, std::string_view key,
                             const ValueContext& context);

private:
  struct Setter;

  bool is_none(const YamlNode& node, const ValueContext& context);
  /// Returns the node with the type name, if `node` has the form of a typed value.
  std::optional<ScopedNode> find_type_name(const YamlNode& node, const ValueContext& context);
  bool is_type_of_family(const YamlNode& node, const ValueContext& context, Family family);
  /// Throws ModelError if `node` has a type name that is neither a constant nor a type of
  /// `families`.
  void check_type_name(const YamlNode& node, const ValueContext& context,
                       std::initializer_list<Family> families);
  AnyPlugin make_plugin(const YamlNode& node, const ValueContext& context, Family family);
  void validate_untyped_value(const Param& param);

  const Catalogue& catalogue_;
  ValueReader values_;
  std::map<Family, NodeCache<AnyPlugin>> plugins_;
  Index depth_ = 0;
};

} // namespace nef::reader
