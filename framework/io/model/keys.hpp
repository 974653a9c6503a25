#pragma once

#include "framework/io/model/yaml_tree.hpp"

#include <span>
#include <string>

namespace nef::reader {

ModelError make_unknown_key_error(const YamlEntry& entry, std::span<const std::string> known_keys);
/// Throws a ModelError with one diagnostic for each key of `map` that is not in `known_keys`.
void check_keys(const YamlNode& map, const std::vector<std::string>& known_keys);
/// Returns the value of `key`. Throws ModelError if `map` lacks `key`.
const YamlNode& require_key(const YamlNode& map, std::string_view key);

/// Returns the entries of `map`, or an empty span if `map` is null or none. Throws a ModelError
/// that names `description` for any other kind of node.
std::span<const YamlEntry> get_map_entries(const YamlNode* map, std::string_view description);

} // namespace nef::reader
