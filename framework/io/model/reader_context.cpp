#include "framework/io/model/reader_context.hpp"

#include <fmt/core.h>

namespace nef::reader {
namespace {

/// Returns the rule that the first slice selects among `count` rules, as in `c.learning_rule[1]`,
/// and removes that slice. The slice is optional if `count` is 1.
Index select_rule_index(std::span<const Slice>& slices, Index count, std::string_view path) {
  const auto* indices = slices.empty() ? nullptr : std::get_if<std::vector<Index>>(&slices.front());
  if (slices.empty() && count == 1) {
    return 0;
  }
  if (indices == nullptr || indices->size() != 1 || indices->front() < -count ||
      indices->front() >= count) {
    throw ModelError(
        ErrorCode::index_out_of_range,
        fmt::format(
            "the connection has a list of {} learning rules; select one, from {}[0] to {}[{}]",
            count, path, path, count - 1));
  }
  slices = slices.subspan(1);
  return (indices->front() + count) % count;
}

} // namespace

void FailedObjectPaths::add(std::string_view path) {
  const std::size_t brace_offset = path.find('{');
  prefixes_.insert(std::string(path.substr(0, brace_offset)) +
                   (brace_offset == std::string::npos ? "." : ""));
}

void FailedObjectPaths::add_contents(std::string_view path) {
  prefixes_.insert(join_path(path, ""));
}

bool FailedObjectPaths::may_contain(std::string_view network, std::string_view name) const {
  if (prefixes_.empty()) {
    return false;
  }
  const std::string path = join_path(network, name) + ".";
  for (std::size_t size = 0; size <= path.size(); ++size) {
    if (prefixes_.contains(std::string_view(path).substr(0, size))) {
      return true;
    }
  }
  return false;
}

std::optional<Endpoint> NetworkContext::find_endpoint(const EndpointText& endpoint,
                                                      const YamlNode& node) {
  if (reader_context.failed_paths.may_contain(path, endpoint.path)) {
    return {};
  }
  return node.with_error_location([&] {
    Endpoint found = network[endpoint.path];
    std::span<const Slice> slices = endpoint.slices;
    if (found.kind == Kind::learning_rule && reader_context.rule_counts.contains(found.id)) {
      found.rule =
          select_rule_index(slices, reader_context.rule_counts.at(found.id), endpoint.path);
    }
    for (const Slice& slice : slices) {
      found = found.apply_slice(slice);
    }
    return found;
  });
}

std::shared_ptr<const Origin> make_origin(const YamlNode* name, const YamlNode& entry) {
  Origin origin{.entry = (name != nullptr ? *name : entry).get_location()};
  origin.keys.reserve(entry.entries.size());
  for (const YamlEntry& item : entry.entries) {
    origin.keys.emplace_back(item.key->text, item.key->get_location());
  }
  return std::make_shared<const Origin>(std::move(origin));
}

void check_name_has_placeholder(const YamlNode& name, Index count) {
  if (count > 1 && name.text.find('{') == std::string::npos) {
    throw name.make_error(ErrorCode::duplicate_name,
                          fmt::format("each repeat instance needs a unique name; include the index "
                                      "in the name, as in \"{}{{i}}\"",
                                      name.text));
  }
}

} // namespace nef::reader
