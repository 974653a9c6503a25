#include "framework/io/model/endpoint_text.hpp"

#include "framework/io/model/literals.hpp"
#include "framework/io/model/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::reader {
namespace {

constexpr std::size_t not_found = std::string_view::npos;

/// Returns the offset of the first `character` outside all brackets, or `not_found`.
std::size_t find_outside_brackets(std::string_view text, char character) {
  int depth = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (depth == 0 && text[offset] == character) {
      return offset;
    }
    depth += text[offset] == '[' || text[offset] == '(' ? 1 : 0;
    depth -= text[offset] == ']' || text[offset] == ')' ? 1 : 0;
  }
  return not_found;
}

/// Returns whether the text of `node` looks Boolean. Booleans evaluate to 0 and 1, so only the text
/// distinguishes a mask from a list of indices.
bool is_boolean_expression(const YamlNode& node) {
  const auto contains = [&](const char* token) { return node.text.find(token) != not_found; };
  const auto boolean_tokens = {"<", ">", "==", "!=", "not ", "True", "False", "true", "false"};
  return node.items.empty() ? std::ranges::any_of(boolean_tokens, contains) && !contains(" if ")
                            : is_boolean_expression(*node.items.front());
}

class SliceReader {
public:
  SliceReader(const ValueContext& context, ValueReader& values)
      : context_(context), values_(values) {}

  Slice read(std::string_view text) {
    if (trim_whitespace(text).empty()) {
      throw ModelError(ErrorCode::syntax, "[] selects nothing; put an index or a range inside");
    }
    if (find_outside_brackets(text, ',') != not_found) {
      throw ModelError(ErrorCode::syntax,
                       fmt::format("a list of indices needs its own brackets: [[{}]]", text));
    }
    return find_outside_brackets(text, ':') != not_found ? parse_range(text)
                                                         : parse_index_list(trim_whitespace(text));
  }

private:
  static Index to_index(double value, std::string_view text) {
    if (const auto index = to_integer(value)) {
      return *index;
    }
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("indices must be integers, but '{}' evaluates to {}", text, value));
  }

  std::optional<Index> parse_bound(std::string_view text) {
    if (text.empty() || text == "None") {
      return {};
    }
    const Array value = values_.evaluate(text, *context_.scope);
    if (value.size() != 1) {
      throw ModelError(ErrorCode::invalid_type,
                       fmt::format("range bounds must be numbers, but '{}' is {}", text,
                                   format_shape(value.shape())));
    }
    return to_index(value[0], text);
  }

  Slice parse_range(std::string_view text) {
    std::optional<Index> bounds[3];
    for (auto& bound : bounds) {
      const std::size_t colon = find_outside_brackets(text, ':');
      bound = parse_bound(trim_whitespace(text.substr(0, colon)));
      if (colon == not_found) {
        return Range{bounds[0], bounds[1], bounds[2].value_or(1)};
      }
      text.remove_prefix(colon + 1);
    }
    throw ModelError(ErrorCode::syntax, "a range has at most three fields: start:stop:step");
  }

  Slice parse_index_list(std::string_view text) {
    const Array array = values_.evaluate(text, *context_.scope);
    if (array.rank() > 1) {
      throw ModelError(
          ErrorCode::invalid_type,
          fmt::format("indices must be a list, but '{}' is {}", text, format_shape(array.shape())));
    }
    std::vector<Index> indices;
    for (const double value : array.values()) {
      indices.push_back(to_index(value, text));
    }
    const auto is_boolean_value = [](Index index) { return index == 0 || index == 1; };
    const YamlNode scalar_node{.kind = YamlNode::NodeKind::scalar, .text = std::string(text)};
    if (array.rank() == 1 && std::ranges::all_of(indices, is_boolean_value) &&
        is_boolean_expression(*values_.resolve(scalar_node, context_).node)) {
      return std::vector<bool>(indices.begin(), indices.end());
    }
    return indices;
  }

  const ValueContext& context_;
  ValueReader& values_;
};

} // namespace

EndpointText read_endpoint(const YamlNode& node, const ValueContext& context, ValueReader& values) {
  EndpointText endpoint{.text = values.interpolate_text(node, context)};
  std::string_view remaining = endpoint.text;
  const std::size_t path_size = std::min(remaining.find('['), remaining.size());
  endpoint.path = trim_whitespace(remaining.substr(0, path_size));
  remaining.remove_prefix(path_size);
  while (!(remaining = trim_whitespace(remaining)).empty()) {
    const std::size_t size =
        remaining.starts_with('[') ? find_outside_brackets(remaining.substr(1), ']') : not_found;
    if (size == not_found) {
      throw node.make_error(ErrorCode::syntax,
                            fmt::format("'{}' is not an endpoint; write a name and then any slice, "
                                        "such as a[0] or a.neurons[:10]",
                                        endpoint.text),
                            context.key);
    }
    endpoint.slices.push_back(node.with_error_location(
        [&] { return SliceReader(context, values).read(remaining.substr(1, size)); }));
    remaining.remove_prefix(size + 2);
  }
  return endpoint;
}

} // namespace nef::reader
