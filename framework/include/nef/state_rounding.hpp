#pragma once

#include <nef/neuron_type.hpp>

#include <limits>

namespace nef {

/// An additional base class for stateful NeuronDynamics, which lets them run in single precision
/// where that is accurate. Stateful dynamics without it always run in double precision.
class StateRounding {
public:
  virtual ~StateRounding() = default;

  /// Returns the number of steps over which rounding errors accumulate in the state, for a neuron
  /// at `current` whose NeuronModel::rate is `rate` Hz. It is tau / dt for a variable that decays
  /// with time constant tau, and the interspike interval in steps for one that only a spike resets.
  virtual double get_accumulation_steps(double current, double rate) const = 0;
};

/// Returns StateRounding::get_accumulation_steps if `dynamics` implements it. Otherwise, returns 0
/// for stateless dynamics and infinity for stateful ones.
inline double estimate_accumulation_steps(const NeuronDynamics& dynamics, double current,
                                          double rate) {
  if (const auto* rounding = dynamic_cast<const StateRounding*>(&dynamics)) {
    return rounding->get_accumulation_steps(current, rate);
  }
  return dynamics.variables().empty() ? 0 : std::numeric_limits<double>::infinity();
}

} // namespace nef
