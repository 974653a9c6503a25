#pragma once

#include <nef/graph.hpp>

#include <vector>

namespace nef {

/// The evaluation order of objects within one step. A passthrough is partitioned wherever an
/// incoming slice starts or ends. Each partition is ordered separately, so one slice of a
/// passthrough may depend on another.
class StepOrder {
public:
  struct Item {
    Kind kind = Kind::node; ///< A node, an ensemble or a connection.
    Index id = 0;
    Index partition = 0;
  };

  /// Throws ModelError, listing the loop's objects, if `graph` has a loop without a synapse.
  explicit StepOrder(const Graph& graph);

  /// Returns the items in topological order. Nodes are otherwise in creation order.
  const std::vector<Item>& get_items() const { return items_; }

  /// Returns the partition boundaries of `node`: partition p covers the elements in [boundaries[p],
  /// boundaries[p + 1]). Only a passthrough has more than one partition.
  const std::vector<Index>& get_boundaries(Index node) const { return boundaries_[node]; }
  /// Returns the half-open range of the partitions of `node` that overlap the elements in [start,
  /// start + size).
  std::pair<Index, Index> find_partition_range(Index node, Index start, Index size) const;

private:
  std::vector<std::vector<Index>> boundaries_;
  std::vector<Item> items_;
};

} // namespace nef
