#include "framework/io/model/keys.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/model/literals.hpp"
#include "framework/io/model/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::reader {
namespace {

std::string format_key_hint(const YamlEntry& entry, std::span<const std::string> known_keys) {
  const std::string key = make_excerpt(entry.key->text);
  const std::size_t colon = key.find_first_of(":=");
  if (key.find(no_break_space) != std::string::npos) {
    return "the key contains a no-break space, which YAML does not treat as whitespace; use a "
           "plain space";
  }
  if (entry.value->is_blank() && colon != std::string::npos) {
    return fmt::format("write '{}: {}', with a colon and a space", key.substr(0, colon),
                       key.substr(colon + 1));
  }
  if (entry.value->is_blank() && parse_number_literal(key)) {
    return "a comma ends a value here, so write 0.5, 1000 or [1, 2]";
  }
  return format_suggestion(key, known_keys);
}

} // namespace

ModelError make_unknown_key_error(const YamlEntry& entry, std::span<const std::string> known_keys) {
  const std::string& key = entry.key->text;
  return entry.key->make_error(
      ErrorCode::unknown_name,
      fmt::format("unknown key '{}'; {}", make_excerpt(key), format_key_hint(entry, known_keys)),
      key);
}

void check_keys(const YamlNode& map, const std::vector<std::string>& known_keys) {
  DiagnosticList diagnostics;
  for (const YamlEntry& entry : map.entries) {
    if (std::ranges::find(known_keys, entry.key->text) == known_keys.end() &&
        !diagnostics.is_full()) {
      diagnostics.add(make_unknown_key_error(entry, known_keys));
    }
  }
  diagnostics.throw_if_any();
}

const YamlNode& require_key(const YamlNode& map, std::string_view key) {
  const YamlNode* value = map.find(key);
  if (value == nullptr) {
    throw map.make_error(ErrorCode::missing_value,
                         fmt::format("{} is missing, and has no default; add the key", key), key);
  }
  return *value;
}

std::span<const YamlEntry> get_map_entries(const YamlNode* map, std::string_view description) {
  if (map == nullptr || map->is_none()) {
    return {};
  }
  if (!map->is_map()) {
    throw map->make_type_error(description, "a map of 'key: value' pairs");
  }
  return map->entries;
}

} // namespace nef::reader
