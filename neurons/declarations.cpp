#include "neurons/declarations.hpp"

#include <nef/error.hpp>
#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {

void declare_amplitude(Parameters& parameters, double& amplitude) {
  parameters.add("amplitude", amplitude, "The scale factor of the output.").above(0);
}

void declare_membrane(Parameters& parameters, double& tau_rc, double& tau_ref) {
  parameters.add("tau_rc", tau_rc, "The membrane's time constant, in seconds.").above(0);
  parameters.add("tau_ref", tau_ref, "The refractory period after each spike, in seconds.")
      .at_least(0);
}

void declare_min_voltage(Parameters& parameters, double& min_voltage) {
  parameters.add("min_voltage", min_voltage, "The lower bound of the membrane voltage.")
      .at_most(0)
      .allow_infinite();
}

void declare_initial_state(Parameters& parameters, NamedValues& initial_state) {
  parameters.add("initial_state", initial_state, "The initial values of state variables, by name.");
}

bool is_probed(const NeuronContext& context, std::string_view variable) {
  return std::find(context.probed.begin(), context.probed.end(), variable) != context.probed.end();
}

StateVariable make_random_voltage_variable() { return {"voltage", Uniform{0, 1}}; }

std::vector<StateVariable> apply_initial_state(const NamedValues& initial_state,
                                               std::vector<StateVariable> variables) {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const StateVariable& variable : variables) {
    names.push_back(variable.name);
  }
  for (const auto& [name, values] : initial_state) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
      throw ModelError(ErrorCode::unknown_name,
                       fmt::format("unknown state variable '{}' in initial_state: {}", name,
                                   names.empty() ? "this type has no state variables"
                                                 : format_suggestion(name, names)),
                       "initial_state");
    }
    variables[found - names.begin()].initial = values;
  }
  return variables;
}

} // namespace nef
