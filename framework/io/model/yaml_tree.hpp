#pragma once

#include "framework/io/model/diagnostic_list.hpp"

#include <nef/error.hpp>

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace nef::reader {

class YamlFile;
struct YamlNode;

struct YamlEntry {
  const YamlNode* key = nullptr; ///< Always a scalar.
  const YamlNode* value = nullptr;
};

/// A YAML value and its source location. Aliases share their anchor's node, and merge keys have
/// been applied.
struct YamlNode {
  enum class NodeKind : char { empty, scalar, list, map };

  NodeKind kind = NodeKind::empty;
  bool has_anchor = false;
  int line = 0;
  int column = 0;
  const YamlFile* file = nullptr;
  std::string text{};
  std::vector<const YamlNode*> items{};
  std::vector<YamlEntry> entries{};

  bool is_scalar() const { return kind == NodeKind::scalar; }
  bool is_list() const { return kind == NodeKind::list; }
  bool is_map() const { return kind == NodeKind::map; }
  /// Returns whether the value was omitted, as in `key:`.
  bool is_blank() const { return kind == NodeKind::empty && text.empty(); }
  /// Returns whether the value is blank, `null`, `~`, `none` or `None`.
  bool is_none() const;
  /// Returns the value of `key`, or null unless this node is a map that has `key`.
  const YamlNode* find(std::string_view key) const;
  /// Returns a description for error messages, such as "a list" or "'abc'".
  std::string describe() const;

  Location get_location() const;
  /// Returns an error with this node's source location.
  ModelError make_error(ErrorCode code, std::string message, std::string_view key = {}) const;
  /// Returns the invalid_type error "`description` must be `expected`, not `describe()`".
  ModelError make_type_error(std::string_view description, std::string_view expected) const;

  /// Calls `action`. Rethrows a ModelError with this node's source location on each diagnostic that
  /// has none.
  template <class Action> decltype(auto) with_error_location(const Action& action) const {
    try {
      return action();
    } catch (const ModelError& error) {
      throw attach_location(error);
    }
  }

private:
  ModelError attach_location(const ModelError& error) const;
};

/// One parsed YAML document. Not movable, since its nodes point to it.
class YamlFile {
public:
  /// A snippet is text from the command line. Its locations omit the line and column.
  enum class Source { file, snippet };

  /// Throws ModelError if `bytes` cannot be parsed. Recoverable errors, such as duplicate keys and
  /// missing quotes, are added to `diagnostics` instead.
  YamlFile(std::string_view bytes, std::string name, DiagnosticList& diagnostics,
           Source source = Source::file);
  YamlFile(const YamlFile&) = delete;
  YamlFile& operator=(const YamlFile&) = delete;

  const YamlNode& get_root() const { return *root_; }
  const std::string& get_name() const { return name_; }
  Location get_location(int line, int column) const;
  /// Resolves `path` relative to this file's directory. For a snippet, returns `path` unchanged.
  std::filesystem::path resolve_relative_path(const std::string& path) const;

private:
  std::string name_;
  Source source_;
  std::deque<YamlNode> nodes_;
  const YamlNode* root_ = nullptr;
};

} // namespace nef::reader
