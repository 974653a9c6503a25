#include "models/networks/network_helpers.hpp"

#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

/// The ports of an ensemble array that computes max(input - threshold, 0).
struct Nucleus {
  Node input;
  Node output;
};

/// Builds the model of Gurney, Prescott and Redgrave (2001), in the spiking implementation of
/// Stewart, Choo and Eliasmith (2010).
void build_basal_ganglia(const BasalGanglia& type, Network& network) {
  const auto add_nucleus = [&](const char* name, const char* port, double threshold) {
    EnsembleArray array{.n_neurons = type.n_neurons_per_ensemble,
                        .n_ensembles = type.dimensions,
                        .ensemble =
                            make_positive_encoder_options(Uniform{.low = threshold, .high = 1})};
    array.ensemble.radius = 1.5;
    EnsembleGroup group(network.network(name), array);
    return Nucleus{
        group.get_input(),
        group.add_decoded_output(port, fmt::format("max(x - ({}), 0)", threshold), NnlsL2nz{})};
  };
  const Nucleus d1 = add_nucleus("strD1", "func_str", 0.2);
  const Nucleus d2 = add_nucleus("strD2", "func_str", 0.2);
  const Nucleus stn = add_nucleus("stn", "func_stn", -0.25);
  const Nucleus gpe = add_nucleus("gpe", "func_gpe", -0.2);
  const Nucleus gpi = add_nucleus("gpi", "func_gpi", -0.2);

  const Node input = network.passthrough("input", type.dimensions);
  if (type.input_bias != 0) {
    const Node bias = network.node("bias_input", Array::filled({type.dimensions}, type.input_bias));
    add_connection(network, bias, input, {}, inherit_synapse());
  }
  add_connection(network, input, d1.input, 1.2);
  add_connection(network, input, d2.input, 0.8);
  add_connection(network, input, stn.input);

  const Node excitation = add_sum_node(network, stn.output, type.dimensions);
  add_connection(network, excitation, gpe.input, 0.9, type.ampa_synapse);
  add_connection(network, excitation, gpi.input, 0.9, type.ampa_synapse);
  add_connection(network, d1.output, gpi.input, -1, type.gaba_synapse);
  add_connection(network, d2.output, gpe.input, -1, type.gaba_synapse);
  add_connection(network, gpe.output, stn.input, -1, type.gaba_synapse);
  add_connection(network, gpe.output, gpi.input, -0.3, type.gaba_synapse);
  add_connection(network, gpi.output, network.passthrough("output", type.dimensions),
                 type.output_weight);
}

} // namespace

void BasalGanglia::declare(Parameters& parameters) {
  declare_count(parameters, "dimensions", dimensions, "The number of actions.")
      .at_most(max_ensembles)
      .set_objects_per_unit(15);
  parameters
      .add("n_neurons_per_ensemble", n_neurons_per_ensemble,
           "The number of neurons per action in each of the five nuclei.")
      .at_least(1);
  parameters.add("output_weight", output_weight, "The gain applied to the output.");
  parameters.add("input_bias", input_bias, "A constant added to every input.");
  parameters.add("ampa_synapse", ampa_synapse, "The synapse of the excitatory connections.");
  parameters.add("gaba_synapse", gaba_synapse, "The synapse of the inhibitory connections.");
}

std::shared_ptr<const NetworkModel> BasalGanglia::make() const {
  return make_network_model(std::bind_front(build_basal_ganglia, *this));
}

} // namespace nef
