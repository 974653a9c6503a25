#pragma once

#include "framework/io/model/value_reader.hpp"

#include <vector>

namespace nef::reader {

/// The instances of one entry: one for each combination of its `repeat` indices, or a single
/// instance without `repeat`.
class Repeat {
public:
  /// Throws ModelError if a count is invalid, or the total exceeds `limits::max_objects` or
  /// `limits::max_outer_repeats`.
  Repeat(const YamlNode& entry, const ParamScope& scope, ValueReader& values);

  Index get_instance_count() const { return instance_count_; }
  /// Returns the larger of the instance count and the iteration count of the outer indices. The
  /// latter can be larger if an inner count is 0.
  Index get_iteration_count() const { return std::max(iteration_count_, instance_count_); }
  /// Defines the indices of `instance` in `scope`.
  void define_indices(Index instance, ParamScope& scope) const;

private:
  void expand(std::vector<Index>& outer_indices, const ParamScope& scope, ValueReader& values);

  /// The instances that differ only in the last index.
  struct InstanceRange {
    Index first_instance = 0;
    std::vector<Index> outer_indices{};
  };

  std::span<const YamlEntry> indices_;
  std::vector<InstanceRange> ranges_;
  Index instance_count_ = 0;
  Index iteration_count_ = 0;
};

} // namespace nef::reader
