#include "framework/io/model/object_counter.hpp"

#include "framework/io/model/limits.hpp"
#include "framework/io/model/repeat.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace nef::reader {
namespace {

class ObjectCounter {
public:
  ObjectCounter(ModelSources& sources, TypeReader& types)
      : sources_(sources), types_(types), values_(types.get_value_reader()) {}

  void count_network(const YamlNode& body, std::string_view path, const ParamScope& scope) {
    for (const YamlEntry& section : body.entries) {
      const std::string& kind = section.key->text;
      const bool is_object_section = kind == "nodes" || kind == "ensembles" || kind == "probes" ||
                                     kind == "networks" || kind == "connections";
      if (!is_object_section) {
        continue;
      }
      for (const YamlNode* item : section.value->items) {
        count_entry({nullptr, item}, false, path, scope);
      }
      for (const YamlEntry& entry : section.value->entries) {
        count_entry(entry, kind == "networks", path, scope);
      }
    }
  }

  const std::optional<ModelError>& get_limit_error() const { return limit_error_; }

private:
  void count_entry(const YamlEntry& entry, bool is_network, std::string_view path,
                   const ParamScope& scope) {
    const YamlNode& body = *entry.value;
    if (limit_error_ || invalid_entries_.contains(&body)) {
      return;
    }
    const bool succeeded = DiagnosticList().try_action([&] {
      const Repeat repeat(body, scope, values_);
      add_count(repeat.get_iteration_count(), limits::max_objects, "objects", object_count_, body);
      if (is_network) {
        add_count(repeat.get_instance_count(), limits::max_networks, "networks", network_count_,
                  body);
        count_instances(entry, repeat, path, scope);
      }
    });
    if (!succeeded) {
      invalid_entries_.insert(&body);
    }
  }

  void count_instances(const YamlEntry& entry, const Repeat& repeat, std::string_view outer_path,
                       const ParamScope& outer) {
    for (Index instance = 0; instance < repeat.get_instance_count() && !limit_error_; ++instance) {
      ParamScope scope(&outer);
      repeat.define_indices(instance, scope);
      const std::string path =
          join_path(outer_path, values_.interpolate_text(*entry.key, {&scope, "name"}));
      const YamlNode& body = *entry.value;
      if (body.is_map() && body.find("type") == nullptr) {
        const NetworkSource source(body, {&scope, path}, sources_, values_);
        count_network(source.get_body(), path, source.get_scope());
      } else {
        add_count(types_.count_objects(body, {&scope, path}), limits::max_objects, "objects",
                  object_count_, body);
      }
    }
  }

  void add_count(Index increment, Index limit, std::string_view description, Index& total,
                 const YamlNode& entry) {
    total += increment;
    if (total > limit) {
      limit_error_ = entry.make_error(
          ErrorCode::limit_exceeded,
          fmt::format("with this entry, the model exceeds the limit of {} {}", limit, description));
    }
  }

  ModelSources& sources_;
  TypeReader& types_;
  ValueReader& values_;
  Index object_count_ = 0;
  Index network_count_ = 0;
  /// Entries that failed and are not counted again. The main pass also skips failed entries, so it
  /// creates no more objects than were counted.
  std::unordered_set<const YamlNode*> invalid_entries_;
  std::optional<ModelError> limit_error_;
};

} // namespace

void check_object_counts(const ParamScope& scope, ModelSources& sources, TypeReader& types) {
  ObjectCounter counter(sources, types);
  counter.count_network(sources.get_root(), "", scope);
  if (counter.get_limit_error()) {
    throw ModelError(*counter.get_limit_error());
  }
}

} // namespace nef::reader
