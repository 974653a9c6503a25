#include "framework/io/model/yaml_tree.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/model/yaml_parser.hpp"

#include <fmt/core.h>

namespace nef::reader {

bool YamlNode::is_none() const {
  return kind == NodeKind::empty || text == "none" || text == "None" || text == "null";
}

const YamlNode* YamlNode::find(std::string_view key) const {
  for (const YamlEntry& entry : entries) {
    if (entry.key->text == key) {
      return entry.value;
    }
  }
  return nullptr;
}

std::string YamlNode::describe() const {
  switch (kind) {
  case NodeKind::scalar:
    return fmt::format("'{}'", make_excerpt(text));
  case NodeKind::list:
    return "a list";
  case NodeKind::map:
    return "a map";
  default:
    return is_blank() ? "empty" : "null";
  }
}

Location YamlNode::get_location() const { return file->get_location(line, column); }

ModelError YamlNode::make_error(ErrorCode code, std::string message, std::string_view key) const {
  return ModelError(Diagnostic{.code = code,
                               .message = std::move(message),
                               .key = std::string(key),
                               .location = get_location()});
}

ModelError YamlNode::make_type_error(std::string_view description,
                                     std::string_view expected) const {
  std::string message = fmt::format("{} must be {}, not {}", description, expected, describe());
  if (entries.size() == 1 && entries.front().value->kind == NodeKind::empty) {
    message +=
        fmt::format("; if \"{{{}}}\" is meant as text, add quotes", entries.front().key->text);
  }
  return make_error(ErrorCode::invalid_type, std::move(message), description);
}

ModelError YamlNode::attach_location(const ModelError& error) const {
  std::vector<Diagnostic> diagnostics = error.faults();
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.location.file.empty()) {
      diagnostic.location = get_location();
    }
  }
  return ModelError(std::move(diagnostics));
}

YamlFile::YamlFile(std::string_view bytes, std::string name, DiagnosticList& diagnostics,
                   Source source)
    : name_(std::move(name)), source_(source),
      root_(&parse_yaml(bytes, *this, nodes_, diagnostics)) {}

Location YamlFile::get_location(int line, int column) const {
  return source_ == Source::file ? Location{name_, line, column} : Location{name_};
}

std::filesystem::path YamlFile::resolve_relative_path(const std::string& path) const {
  return source_ == Source::file ? std::filesystem::path(name_).parent_path() / path
                                 : std::filesystem::path(path);
}

} // namespace nef::reader
