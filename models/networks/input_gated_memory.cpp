#include "models/networks/network_helpers.hpp"

namespace nef {
namespace {

/// Adds a scalar port that inhibits every neuron of `group` with `weight`.
void add_inhibition_port(Network& network, const char* name, const EnsembleGroup& group,
                         double weight) {
  const Node port = network.passthrough(name, 1);
  for (const Ensemble& ensemble : group.get_ensembles()) {
    add_connection(network, port, ensemble.neurons(), weight);
  }
}

void build_input_gated_memory(const InputGatedMemory& type, Network& network) {
  const EnsembleArray array{.n_neurons = type.n_neurons, .n_ensembles = type.dimensions};
  EnsembleGroup memory(network.network("mem"), array);
  EnsembleGroup difference(network.network("diff"), array);
  const Node memory_output = memory.add_decoded_output();
  add_connection(network, memory_output, memory.get_input(), type.feedback, type.recurrent_synapse);
  add_connection(network, memory_output, difference.get_input(), -1, inherit_synapse());
  add_connection(network, difference.add_decoded_output(), memory.get_input(), type.difference_gain,
                 type.difference_synapse.has_value() ? type.difference_synapse
                                                     : type.recurrent_synapse);
  add_connection(network, network.passthrough("input", type.dimensions), difference.get_input());
  add_inhibition_port(network, "gate", difference, -10);
  add_inhibition_port(network, "reset", memory, -3);
  network.port("output", memory_output);
}

} // namespace

void InputGatedMemory::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons,
                "The number of neurons per dimension in each of the two ensemble arrays.");
  declare_count(parameters, "dimensions", dimensions, "The size of the vector.")
      .at_most(max_ensembles)
      .set_objects_per_unit(8);
  parameters.add("feedback", feedback,
                 "The gain of the recurrent connection. Below 1, the stored value decays.");
  parameters.add("difference_gain", difference_gain,
                 "The gain on the difference between the input and the stored value.");
  parameters.add("recurrent_synapse", recurrent_synapse,
                 "The synapse of the recurrent connection.");
  parameters.add("difference_synapse", difference_synapse,
                 "The synapse from the difference to the memory. Defaults to recurrent_synapse.");
}

std::shared_ptr<const NetworkModel> InputGatedMemory::make() const {
  return make_network_model(std::bind_front(build_input_gated_memory, *this));
}

} // namespace nef
