#include "models/networks/network_helpers.hpp"

#include <fmt/core.h>

namespace nef {
namespace {

void add_outputs(EnsembleGroup& group, const NamedFunctions& outputs) {
  for (const auto& [name, function] : outputs) {
    try {
      group.add_decoded_output(name, function);
    } catch (const ModelError& error) {
      throw ModelError(error.code(),
                       fmt::format("output '{}': {}", name, error.faults().front().message),
                       "outputs");
    }
  }
}

void add_neuron_ports(Network& network, const EnsembleGroup& group, Index n_neurons) {
  const Index total_neurons = count_elements({std::ssize(group.get_ensembles()), n_neurons});
  const Node input = network.passthrough("neuron_input", total_neurons);
  const Node output = network.passthrough("neuron_output", total_neurons);
  Index first = 0;
  for (const Ensemble& ensemble : group.get_ensembles()) {
    add_connection(network, input.range(first, first + n_neurons), ensemble.neurons());
    add_connection(network, ensemble.neurons(), output.range(first, first + n_neurons));
    first += n_neurons;
  }
}

void build_ensemble_array(const EnsembleArray& array, Network& network) {
  EnsembleGroup group(network, array);
  group.add_decoded_output();
  EnsembleOptions options = array.ensemble;
  options.inherit(network.get_inherited_defaults().ensemble);
  if (!options.neuron_type->direct()) {
    add_neuron_ports(network, group, array.n_neurons);
  }
  add_outputs(group, array.outputs);
}

} // namespace

void EnsembleArray::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons per ensemble.");
  declare_count(parameters, "n_ensembles", n_ensembles, "The number of ensembles.")
      .at_most(max_ensembles)
      .set_objects_per_unit(5);
  parameters.add("ens_dimensions", ens_dimensions, "The number of dimensions per ensemble.")
      .at_least(1);
  parameters.add(
      "outputs", outputs,
      "Additional output ports, each of which decodes a function of x from every ensemble.");
  declare_ensemble(parameters, ensemble);
}

std::shared_ptr<const NetworkModel> EnsembleArray::make() const {
  return make_network_model(std::bind_front(build_ensemble_array, *this));
}

} // namespace nef
