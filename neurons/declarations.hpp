#pragma once

#include <nef/neuron_type.hpp>

#include <vector>

// Parameters and state variables that several types share.
namespace nef {

void declare_amplitude(Parameters& parameters, double& amplitude);
void declare_membrane(Parameters& parameters, double& tau_rc, double& tau_ref);
void declare_min_voltage(Parameters& parameters, double& min_voltage);
void declare_initial_state(Parameters& parameters, NamedValues& initial_state);

bool is_probed(const NeuronContext& context, std::string_view variable);

/// Returns the state variable "voltage", initialized uniformly in [0, 1).
StateVariable make_random_voltage_variable();

/// Returns `variables` with their initial values overridden by `initial_state`. Throws ModelError
/// if `initial_state` contains an unknown name.
std::vector<StateVariable> apply_initial_state(const NamedValues& initial_state,
                                               std::vector<StateVariable> variables);

} // namespace nef
