#pragma once

#include "framework/io/model/param_scope.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace nef::reader {

/// A name that was looked up, and the identity of the resulting param, or 0 if none was found.
struct Lookup {
  std::string name{};
  Index identity = 0;

  bool is_valid_in(const ParamScope& scope) const {
    const Param* param = scope.find(name);
    return identity == (param != nullptr ? param->identity : 0);
  }
  bool operator<(const Lookup& other) const {
    return std::tie(name, identity) < std::tie(other.name, other.identity);
  }
};

/// Records the param lookups made while a value is read.
class LookupLog {
public:
  void add(std::string_view name, Index identity) {
    if (current_ != nullptr) {
      current_->insert({std::string(name), identity});
    }
  }
  /// Prevents reuse of the value being read, by recording a lookup that is never valid.
  void mark_uncacheable() { add("", 1); }

  /// Redirects the log to `lookups`, or disables it if `lookups` is null, until destruction.
  class ScopedRedirect {
  public:
    ScopedRedirect(LookupLog& log, std::set<Lookup>* lookups)
        : log_(log), previous_(std::exchange(log.current_, lookups)) {}
    ScopedRedirect(const ScopedRedirect&) = delete;
    ScopedRedirect& operator=(const ScopedRedirect&) = delete;
    ~ScopedRedirect() { log_.current_ = previous_; }

  private:
    LookupLog& log_;
    std::set<Lookup>* previous_;
  };

private:
  std::set<Lookup>* current_ = nullptr;
};

/// Caches the values read from nodes. An entry is valid while the names that it uses resolve to the
/// same params. Repeat instances therefore share values that do not depend on their indices, and
/// equal scalars are read once.
template <class T> class NodeCache {
public:
  template <class Read>
  T get_or_read(const YamlNode& node, const ParamScope& scope, LookupLog& log, const Read& read) {
    std::optional<CacheEntry>& cached =
        node.is_scalar() ? entries_by_text_[node.text] : entries_by_node_[&node];
    const auto is_valid = [&](const Lookup& lookup) { return lookup.is_valid_in(scope); };
    if (!cached || !std::ranges::all_of(cached->lookups, is_valid)) {
      std::set<Lookup> lookups;
      const LookupLog::ScopedRedirect redirect(log, &lookups);
      T value = read();
      cached = CacheEntry{std::move(value), std::move(lookups)};
    }
    for (const Lookup& lookup : cached->lookups) {
      log.add(lookup.name, lookup.identity);
    }
    return cached->value;
  }

private:
  struct CacheEntry {
    T value;
    std::set<Lookup> lookups;
  };

  std::unordered_map<std::string, std::optional<CacheEntry>> entries_by_text_;
  std::unordered_map<const YamlNode*, std::optional<CacheEntry>> entries_by_node_;
};

} // namespace nef::reader
