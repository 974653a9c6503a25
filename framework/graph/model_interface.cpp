// Lists the inputs and outputs through which a host drives a model.
#include <nef/graph.hpp>
#include <nef/network.hpp>

#include <ranges>

namespace nef {
namespace {

bool is_in_network(const Object& object, const std::string& network_path) {
  return network_path.empty() || object.path.starts_with(network_path + '.');
}

} // namespace

std::vector<InputInfo> Network::get_inputs() const {
  const std::shared_ptr<const Graph> model_graph = graph();
  std::vector<InputInfo> inputs;
  for (const auto& [id, node_data] : std::views::enumerate(model_graph->nodes)) {
    if (node_data.is_external() && is_in_network(node_data, path())) {
      inputs.push_back({node_data.path, node_data.size_out,
                        Endpoint{.kind = Kind::node, .id = id, .model = model_graph->identity}});
    }
  }
  return inputs;
}

std::vector<OutputInfo> Network::get_outputs() const {
  const std::shared_ptr<const Graph> model_graph = graph();
  std::vector<OutputInfo> outputs;
  for (const auto& [id, probe_data] : std::views::enumerate(model_graph->probes)) {
    if (is_in_network(probe_data, path())) {
      outputs.push_back({probe_data.path, probe_data.shape,
                         Endpoint{.kind = Kind::probe, .id = id, .model = model_graph->identity}});
    }
  }
  return outputs;
}

} // namespace nef
