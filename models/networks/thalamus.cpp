#include "models/networks/network_helpers.hpp"

#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

void build_thalamus(const Thalamus& type, Network& network) {
  EnsembleGroup actions(
      network.network("actions"),
      {.n_neurons = type.n_neurons_per_ensemble,
       .n_ensembles = type.dimensions,
       .ensemble = make_positive_encoder_options(Uniform{.low = type.threshold, .high = 1})});
  const Node output = actions.add_decoded_output("output", make_threshold_function(type.threshold));
  add_connection(network, network.node("bias", 1.0), actions.get_input(), 1, inherit_synapse());
  add_mutual_inhibition(network, output, actions.get_input(), type.dimensions, type.mutual_inhib,
                        inherit_synapse());
  network.port("input", actions.get_input());
  network.port("output", output);
}

} // namespace

void Thalamus::declare(Parameters& parameters) {
  declare_count(parameters, "dimensions", dimensions, "The number of actions.")
      .at_most(max_ensembles)
      .set_objects_per_unit(3);
  parameters
      .add("n_neurons_per_ensemble", n_neurons_per_ensemble, "The number of neurons per action.")
      .at_least(1);
  parameters.add("mutual_inhib", mutual_inhib, "The strength of the inhibition between actions.");
  parameters.add("threshold", threshold,
                 "The activation below which an action's output is zero. Must be below 1.");
}

std::shared_ptr<const NetworkModel> Thalamus::make() const {
  if (threshold >= 1) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("threshold must be below 1, not {}", threshold), "threshold");
  }
  return make_network_model(std::bind_front(build_thalamus, *this));
}

} // namespace nef
