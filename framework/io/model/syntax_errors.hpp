#pragma once

#include "framework/io/model/quoting.hpp"
#include "framework/io/model/source_text.hpp"
#include "framework/io/model/yaml_tree.hpp"

namespace nef::reader {

/// Returns an error that gives the likely cause of yaml-cpp's `parser_message` at `error_node`.
/// `last_node` is the last node parsed, and `flow_node` the enclosing `{...}` or `[...]`; either
/// may be null.
ModelError make_syntax_error(const std::string& parser_message, const SourceText& source,
                             const YamlNode& error_node, const YamlNode* last_node,
                             const YamlNode* flow_node);

/// Adds one diagnostic for each line that contains any of `values`, showing the line with quotes
/// inserted.
void report_missing_quotes(const SourceText& source, const YamlFile& file,
                           std::span<const TextSpan> values, DiagnosticList& diagnostics);

} // namespace nef::reader
