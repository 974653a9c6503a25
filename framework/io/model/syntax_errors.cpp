#include "framework/io/model/syntax_errors.hpp"

#include <fmt/core.h>
#include <yaml-cpp/exceptions.h>

#include <algorithm>

namespace nef::reader {
namespace {

/// Returns the error for one line whose `values` lack quotes.
ModelError make_missing_quotes_error(const SourceText& source, const YamlFile& file,
                                     std::span<const TextSpan> values) {
  constexpr std::size_t max_displayed_bytes = 300;
  const TextSpan first = values.front();
  const int line_number = source.get_line_number(first.begin);
  const std::string_view line = source.get_line(line_number);
  const auto begin = static_cast<std::size_t>(line.data() - source.get_text().data());
  const std::string corrected_text =
      line.size() <= max_displayed_bytes
          ? insert_quotes(source.get_text(), {begin, begin + line.size()}, values)
          : insert_quotes(source.get_text(), first, values.first(1));
  const std::string value = source.get_text().substr(first.begin, first.end - first.begin);
  const char* reason =
      value.starts_with('[') || value.starts_with('{')
          ? "because YAML reads a leading bracket or brace as the start of a list or map"
          : "inside {...} or [...], where YAML reads brackets, braces and commas as its own syntax";
  return ModelError(Diagnostic{
      .code = ErrorCode::syntax,
      .message = fmt::format("{} needs quotes {}; write: {}", value, reason,
                             trim_whitespace(corrected_text)),
      .location = file.get_location(line_number, source.get_column_number(first.begin))});
}

} // namespace

ModelError make_syntax_error(const std::string& parser_message, const SourceText& source,
                             const YamlNode& error_node, const YamlNode* last_node,
                             const YamlNode* flow_node) {
  namespace parser_messages = YAML::ErrorMsg;
  const std::string_view line = source.get_line(error_node.line);
  if (line.substr(0, line.find_first_not_of(" \t-")).find('\t') != std::string_view::npos) {
    return error_node.make_error(ErrorCode::syntax,
                                 "YAML does not allow tabs for indentation; indent with spaces");
  }
  if (line.starts_with("```")) {
    return error_node.make_error(ErrorCode::syntax,
                                 "this is a Markdown fence, not YAML; remove the line");
  }
  for (const int line_number : {error_node.line - 1, error_node.line}) {
    if (source.get_line(line_number).find(no_break_space) != std::string_view::npos) {
      return error_node.make_error(ErrorCode::syntax,
                                   fmt::format("line {} has a no-break space, which YAML does not "
                                               "treat as whitespace; use a plain space",
                                               line_number));
    }
  }
  if (parser_message == parser_messages::EOF_IN_SCALAR ||
      parser_message == parser_messages::DOC_IN_SCALAR) {
    return (last_node != nullptr ? *last_node : error_node)
        .make_error(ErrorCode::syntax, "a quote after this point is never closed");
  }
  if (parser_message.starts_with(parser_messages::INVALID_HEX) ||
      parser_message.starts_with(parser_messages::INVALID_ESCAPE)) {
    return error_node.make_error(
        ErrorCode::syntax,
        "a backslash in double quotes starts an escape; use single quotes, or /");
  }
  if (parser_message.starts_with(parser_messages::UNKNOWN_ANCHOR)) {
    return error_node.make_error(
        ErrorCode::unknown_name,
        "no anchor of this name comes before this alias; define the anchor with & first");
  }
  if (flow_node != nullptr) {
    return error_node.make_error(
        ErrorCode::syntax,
        fmt::format("expected a comma, or the '{}' that closes the {} from line {}",
                    flow_node->is_map() ? '}' : ']', flow_node->is_map() ? "map" : "list",
                    flow_node->line));
  }
  return error_node.make_error(
      ErrorCode::syntax, fmt::format("this is not valid YAML ({}); check the indentation, that "
                                     "brackets are balanced, and that ': ' follows each key",
                                     parser_message));
}

void report_missing_quotes(const SourceText& source, const YamlFile& file,
                           std::span<const TextSpan> values, DiagnosticList& diagnostics) {
  while (!values.empty() && !diagnostics.is_full()) {
    const int line = source.get_line_number(values.front().begin);
    const auto is_on_line = [&](const TextSpan& value) {
      return source.get_line_number(value.begin) == line;
    };
    const auto count = std::ranges::find_if_not(values, is_on_line) - values.begin();
    diagnostics.add(make_missing_quotes_error(source, file, values.first(count)));
    values = values.subspan(count);
  }
}

} // namespace nef::reader
