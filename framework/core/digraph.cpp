#include "framework/core/digraph.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace nef {

std::vector<std::vector<Index>>
find_ordered_components(Index vertex_count, const std::vector<DependencyEdge>& dependencies) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> graph(vertex_count);
  for (const DependencyEdge& dependency : dependencies) {
    boost::add_edge(dependency.vertex, dependency.prerequisite, graph);
  }
  // Tarjan's algorithm numbers a component after every component that is reachable from it.
  std::vector<Index> component_indices(vertex_count);
  std::vector<std::vector<Index>> components(
      boost::strong_components(graph, component_indices.data()));
  for (Index vertex = 0; vertex < vertex_count; ++vertex) {
    components[component_indices[vertex]].push_back(vertex);
  }
  return components;
}

} // namespace nef
