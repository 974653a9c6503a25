#pragma once

#include "framework/io/model/endpoint_text.hpp"
#include "framework/io/model/network_source.hpp"
#include "framework/io/model/type_reader.hpp"

#include <nef/network.hpp>

#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace nef::reader {

/// The model-level keys, which a file may have in addition to the sections of a network.
inline constexpr std::string_view model_keys[] = {"seed", "dt", "time", "train"};

/// The paths of objects that were not created because of an error. References to them are not
/// reported as further errors.
class FailedObjectPaths {
public:
  /// Adds the object at `path` and its descendants. The text from any `{` onward is a wildcard.
  void add(std::string_view path);
  /// Adds all descendants of the network at `path`.
  void add_contents(std::string_view path);
  bool may_contain(std::string_view network, std::string_view name) const;

private:
  std::set<std::string, std::less<>> prefixes_;
};

/// The state that all networks of a model share while it is read.
struct ReaderContext {
  ModelSources& sources;
  TypeReader& types;
  ValueReader& values;
  DiagnosticList& diagnostics;
  FailedObjectPaths failed_paths{};
  /// Entries with an error. Their remaining instances are skipped, to avoid duplicate diagnostics.
  std::unordered_set<const YamlNode*> invalid_entries{};
  /// The rule count of each connection whose `learning_rule_type` is a list, by connection id.
  std::unordered_map<Index, Index> rule_counts{};
};

/// An ensemble's sizes, each 0 if unspecified.
struct EnsembleSizes {
  Index n_neurons = 0;
  Index dimensions = 0;
  /// Whether the defaults have an error, in which case missing sizes are not reported.
  bool has_invalid_defaults = false;
};

struct TransformAndRules {
  Transform transform{};
  LearningRuleTypes rules{};
  bool has_rule_list = false;

  /// Reads the keys `transform` and `learning_rule_type` of `map`. Absent keys leave the members
  /// unchanged.
  void read(const YamlNode& map, const ValueContext& context, TypeReader& types);
};

/// The defaults that model files support in addition to those of Network::defaults().
struct EntryDefaults {
  EnsembleSizes sizes{};
  TransformAndRules connection{};
};

/// The state of the network that is being read.
struct NetworkContext {
  ReaderContext& reader_context;
  Network network;
  std::string path;
  const ParamScope& scope;
  EntryDefaults defaults{};

  /// Resolves an `endpoint` that was read from `node`. Returns nullopt if its path is in
  /// `failed_paths`.
  std::optional<Endpoint> find_endpoint(const EndpointText& endpoint, const YamlNode& node);
};

/// Returns the source locations of `entry` and its keys. `name` is null for a list item.
std::shared_ptr<const Origin> make_origin(const YamlNode* name, const YamlNode& entry);
/// Throws ModelError if `count` exceeds 1 and `name` has no `{expression}` placeholder.
void check_name_has_placeholder(const YamlNode& name, Index count);

/// Adds the valid objects of `body` to the network, and records errors in the ReaderContext.
void read_network(const YamlNode& body, NetworkContext& network_context, KeyList other_keys);
/// Adds the valid connections of `section`, and records errors in the ReaderContext.
void read_connections(const YamlNode& section, NetworkContext& network_context);

/// Reads the `train` section. Throws a ModelError with all of its diagnostics.
std::shared_ptr<const Training> read_training(const YamlNode& section, const ParamScope& scope,
                                              TypeReader& types);

} // namespace nef::reader
