#pragma once

#include <nef/neuron_type.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace nef {

/// The description of a neuron type that converts the output of a rate type into spikes.
struct SpikeGenerator {
  NeuronType base_type{};
  double amplitude = 1;
  NamedValues initial_state{};
  std::vector<StateVariable> own_state{};
  /// Creates the spiking dynamics for a given dt. They run in place: `current` is the base type's
  /// rate, and aliases `output`.
  std::function<std::unique_ptr<NeuronDynamics>(double)> make_dynamics{};
};

void declare_spike_generator(Parameters& parameters, NeuronType& base_type, double& amplitude,
                             NamedValues& initial_state);

/// Creates the neuron model. Throws ModelError unless `generator.base_type` is a rate type.
std::shared_ptr<const NeuronModel> make_spike_generator(const SpikeGenerator& generator);

} // namespace nef
