#include "framework/io/model/repeat.hpp"

#include "framework/io/model/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::reader {

Repeat::Repeat(const YamlNode& entry, const ParamScope& scope, ValueReader& values) {
  const YamlNode* repeat = entry.find("repeat");
  if (repeat == nullptr) {
    instance_count_ = 1;
    return;
  }
  if (repeat->entries.empty() || std::ssize(repeat->entries) > limits::max_repeat_indices) {
    throw repeat->make_error(
        ErrorCode::invalid_value,
        fmt::format("repeat must be a map from 1 to {} indices to their counts, such as {{i: 10}}",
                    limits::max_repeat_indices),
        "repeat");
  }
  indices_ = repeat->entries;
  for (const YamlEntry& index : indices_) {
    check_param_name(*index.key);
  }
  std::vector<Index> outer_indices;
  expand(outer_indices, scope, values);
}

void Repeat::expand(std::vector<Index>& outer_indices, const ParamScope& scope,
                    ValueReader& values) {
  const YamlEntry& index = indices_[outer_indices.size()];
  const Index count = values.read_integer(*index.value, {&scope, "a repeat count"});
  if (count < 0) {
    throw index.value->make_error(ErrorCode::invalid_value,
                                  fmt::format("a repeat count must be at least 0, not {}", count));
  }
  const bool is_innermost = outer_indices.size() + 1 == indices_.size();
  Index& total = is_innermost ? instance_count_ : iteration_count_;
  const Index limit = is_innermost ? limits::max_objects : limits::max_outer_repeats;
  if (count > limit - total) {
    throw index.value->make_error(
        ErrorCode::limit_exceeded,
        fmt::format("with count = {}, repeat exceeds the limit of {} {}", count, limit,
                    is_innermost ? "objects" : "iterations of the outer indices"));
  }
  if (is_innermost && count > 0) {
    ranges_.push_back({instance_count_, outer_indices});
  }
  total += count;
  for (Index value = 0; !is_innermost && value < count; ++value) {
    ParamScope inner_scope(&scope);
    inner_scope.define_index(index.key->text, value);
    outer_indices.push_back(value);
    expand(outer_indices, inner_scope, values);
    outer_indices.pop_back();
  }
}

void Repeat::define_indices(Index instance, ParamScope& scope) const {
  if (indices_.empty()) {
    return;
  }
  const InstanceRange& range =
      *(std::ranges::upper_bound(ranges_, instance, {}, &InstanceRange::first_instance) - 1);
  for (std::size_t level = 0; level < range.outer_indices.size(); ++level) {
    scope.define_index(indices_[level].key->text, range.outer_indices[level]);
  }
  scope.define_index(indices_.back().key->text, instance - range.first_instance);
}

} // namespace nef::reader
