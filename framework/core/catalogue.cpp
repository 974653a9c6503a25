#include <nef/catalogue.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// Returns `name` in lower case, without underscores.
std::string canonicalize_plugin_name(std::string_view name) {
  std::string result;
  for (const char character : name) {
    if (character != '_') {
      result += character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                                     : character;
    }
  }
  return result;
}

} // namespace

Catalogue& Catalogue::add(const Entry& entry) {
  for (const std::string_view name : {entry.about.name, entry.about.alias}) {
    if (find(entry.family, name) != nullptr) {
      throw ModelError(
          ErrorCode::duplicate_name,
          fmt::format("the catalogue already has a {} named '{}'; rename one of the types",
                      get_family_name(entry.family), name));
    }
  }
  entries_.push_back(entry);
  return *this;
}

const Catalogue::Entry* Catalogue::find(Family family, std::string_view name) const {
  const std::string canonical_name = canonicalize_plugin_name(name);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.family == family &&
           (canonicalize_plugin_name(entry.about.name) == canonical_name ||
            canonicalize_plugin_name(entry.about.alias) == canonical_name);
  });
  return canonical_name.empty() || found == entries_.end() ? nullptr : &*found;
}

std::vector<std::string> Catalogue::get_names(Family family) const {
  std::vector<std::string> result;
  for (const Entry& entry : entries_) {
    for (const std::string_view name : {entry.about.name, entry.about.alias}) {
      if (entry.family == family && !name.empty()) {
        result.emplace_back(name);
      }
    }
  }
  return result;
}

} // namespace nef
