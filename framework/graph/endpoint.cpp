#include <nef/endpoint.hpp>

#include "framework/core/overloaded.hpp"
#include "framework/graph/resolve.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// Returns the first index and the element count of `range`, with Python's slice semantics.
std::pair<Index, Index> resolve_range(const Range& range, Index size) {
  if (range.step == 0) {
    throw ModelError(ErrorCode::invalid_value, "a slice's step cannot be 0");
  }
  const bool is_ascending = range.step > 0;
  const Index min_index = is_ascending ? 0 : -1;
  const Index max_index = is_ascending ? size : size - 1;
  const auto resolve_bound = [&](std::optional<Index> index, Index default_index) {
    return index ? std::clamp(*index < 0 ? *index + size : *index, min_index, max_index)
                 : default_index;
  };
  const Index start = resolve_bound(range.start, is_ascending ? min_index : max_index);
  const Index distance = resolve_bound(range.stop, is_ascending ? max_index : min_index) - start;
  const bool is_empty = distance == 0 || (distance > 0) != is_ascending;
  return {start, is_empty ? 0 : (distance + (is_ascending ? -1 : 1)) / range.step + 1};
}

std::vector<Index> normalize_indices(std::vector<Index> indices, Index size) {
  for (Index& index : indices) {
    if (index < -size || index >= size) {
      throw ModelError(ErrorCode::index_out_of_range,
                       fmt::format("index {} is out of range for size {}, expected 0 to {}", index,
                                   size, size - 1));
    }
    index += index < 0 ? size : 0;
  }
  return indices;
}

std::vector<Index> mask_to_indices(const std::vector<bool>& mask, Index size) {
  if (std::ssize(mask) != size) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the mask has size {}, expected {}", mask.size(), size));
  }
  std::vector<Index> indices;
  for (Index index = 0; index < size; ++index) {
    if (mask[index]) {
      indices.push_back(index);
    }
  }
  return indices;
}

} // namespace

Selection::Selection(const Slice& slice, Index source_size) : source_size_(source_size) {
  std::visit(
      Overloaded{
          [&](std::monostate) { size_ = source_size; },
          [&](const Range& range) {
            std::tie(start_, size_) = resolve_range(range, source_size);
            for (Index i = 0; range.step != 1 && i < size_; ++i) {
              indices_.push_back(start_ + i * range.step);
            }
          },
          [&](const std::vector<Index>& list) { indices_ = normalize_indices(list, source_size); },
          [&](const std::vector<bool>& mask) { indices_ = mask_to_indices(mask, source_size); }},
      slice);
  if (!indices_.empty()) {
    size_ = std::ssize(indices_);
    start_ = indices_.front();
    if (get_spans().size() == 1) {
      indices_ = std::vector<Index>();
    }
  }
  if (size_ == 0 && !std::holds_alternative<std::monostate>(slice)) {
    throw ModelError(ErrorCode::index_out_of_range,
                     fmt::format("the slice selects none of the {} elements", source_size));
  }
}

bool Selection::has_repeats() const {
  std::vector<Index> sorted = indices_;
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) != sorted.end();
}

std::vector<Selection::Span> Selection::get_spans() const {
  if (is_contiguous()) {
    return {{.position = 0, .start = start_, .size = size_}};
  }
  std::vector<Span> result;
  for (Index position = 0; position < size_; ++position) {
    if (result.empty() || result.back().start + result.back().size != indices_[position]) {
      result.push_back({.position = position, .start = indices_[position], .size = 0});
    }
    ++result.back().size;
  }
  return result;
}

Endpoint Endpoint::apply_slice(Slice selected_slice) const {
  if (!std::holds_alternative<std::monostate>(slice)) {
    throw ModelError(ErrorCode::unsupported,
                     "a slice cannot be sliced again; give the final indices in one slice");
  }
  Endpoint result = *this;
  result.slice = std::move(selected_slice);
  return result;
}

void detail::check_endpoint_kind(const Endpoint& endpoint, Kind expected_kind) {
  if (endpoint.kind != expected_kind) {
    throw ModelError(ErrorCode::invalid_type,
                     fmt::format("the handle refers to {}, expected {}",
                                 describe_kind(endpoint.kind), describe_kind(expected_kind)));
  }
}

Endpoint Endpoint::neurons() const {
  if (kind != Kind::ensemble || !std::holds_alternative<std::monostate>(slice)) {
    throw ModelError(
        ErrorCode::invalid_type,
        fmt::format("neurons requires an unsliced ensemble, but the handle refers to {}",
                    kind == Kind::ensemble ? "a slice" : describe_kind(kind)));
  }
  return {.kind = Kind::neurons, .id = id, .model = model};
}

Endpoint Endpoint::learning_rule(Index rule_index) const {
  if (kind != Kind::connection) {
    throw ModelError(ErrorCode::invalid_type,
                     fmt::format("learning_rule requires a connection, but the handle refers to {}",
                                 describe_kind(kind)));
  }
  return {.kind = Kind::learning_rule, .id = id, .rule = rule_index, .model = model};
}

} // namespace nef
