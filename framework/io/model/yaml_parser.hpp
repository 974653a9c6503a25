#pragma once

#include "framework/io/model/yaml_tree.hpp"

namespace nef::reader {

/// Adds the nodes of `file` to `nodes`, and returns the root. Reports errors as the YamlFile
/// constructor does.
const YamlNode& parse_yaml(std::string_view bytes, const YamlFile& file,
                           std::deque<YamlNode>& nodes, DiagnosticList& diagnostics);

} // namespace nef::reader
