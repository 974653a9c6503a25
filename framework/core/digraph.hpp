#pragma once

#include <nef/array.hpp>

#include <vector>

namespace nef {

struct DependencyEdge {
  Index vertex = 0;
  Index prerequisite = 0;
};

/// Returns the strongly connected components, each after its prerequisites and with its vertices in
/// ascending order. The search is depth-first from vertex 0 upward, so independent components keep
/// their order.
std::vector<std::vector<Index>>
find_ordered_components(Index vertex_count, const std::vector<DependencyEdge>& dependencies);

} // namespace nef
