#pragma once

#include <nef/neuron_type.hpp>

#include <memory>

// The built-in neuron types. Each is a plug-in type (see PluginOf), whose parameters and ranges are
// listed in docs/types.md. Times are in seconds unless stated otherwise. `amplitude` scales the
// output, and does not affect gain or bias. Each voltage is initially uniform in [0, 1) and other
// state is zero, unless `initial_state` names the variable.
namespace nef {

class Catalogue;

/// Outputs `amplitude * max(current, 0)`.
struct RectifiedLinear {
  static constexpr About about{"RectifiedLinear",
                               "The rate equals the current, or zero if the current is negative.",
                               "ReLU"};
  double amplitude = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};
using ReLU = RectifiedLinear;

/// Outputs `amplitude * current`, multiplied by `slope` if the current is negative.
struct LeakyReLU {
  static constexpr About about{
      "LeakyReLU", "The rate equals the current, scaled down if the current is negative."};
  double slope = 0.01;
  double amplitude = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// The spiking counterpart of RectifiedLinear.
struct SpikingRectifiedLinear {
  static constexpr About about{"SpikingRectifiedLinear",
                               "Spiking integrate-and-fire, without a leak."};
  double amplitude = 1;
  NamedValues initial_state{}; ///< voltage

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// A rate neuron that saturates at 1 / `tau_ref` Hz.
struct Sigmoid {
  static constexpr About about{
      "Sigmoid", "The rate is a logistic function of the current, from 0 to 1 / tau_ref."};
  double tau_ref = 0.0025;

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// A rate neuron that saturates at ±1 / `tau_ref` Hz.
struct Tanh {
  static constexpr About about{"Tanh", "The rate is tanh(current) / tau_ref, and may be negative."};
  double tau_ref = 0.0025;

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// The rate counterpart of LIF.
struct LIFRate {
  static constexpr About about{"LIFRate",
                               "The steady-state rate of a leaky integrate-and-fire neuron."};
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double amplitude = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// A spiking neuron with the membrane time constant `tau_rc` and the refractory period `tau_ref`.
/// It fires at a voltage of 1, and the voltage is clamped below at `min_voltage`.
struct LIF {
  static constexpr About about{"LIF", "Spiking leaky integrate-and-fire."};
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double min_voltage = 0;
  double amplitude = 1;
  NamedValues initial_state{}; ///< voltage, refractory_time

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// The rate counterpart of AdaptiveLIF.
struct AdaptiveLIFRate {
  static constexpr About about{"AdaptiveLIFRate", "LIFRate with firing-rate adaptation."};
  double tau_n = 1;
  double inc_n = 0.01;
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double amplitude = 1;
  NamedValues initial_state{}; ///< adaptation

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// A LIF neuron with an adaptation current, which approaches `inc_n` times the output with the time
/// constant `tau_n`.
struct AdaptiveLIF {
  static constexpr About about{"AdaptiveLIF", "LIF with spike-frequency adaptation."};
  double tau_n = 1;
  double inc_n = 0.01;
  double tau_rc = 0.02;
  double tau_ref = 0.002;
  double min_voltage = 0;
  double amplitude = 1;
  NamedValues initial_state{}; ///< voltage, refractory_time, adaptation

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// The parameters are the paper's a (per millisecond), b, c (in millivolts) and d, in that order.
struct Izhikevich {
  static constexpr About about{"Izhikevich",
                               "The two-variable spiking model of Izhikevich (2003)."};
  double tau_recovery = 0.02;
  double coupling = 0.2;
  double reset_voltage = -65;
  double reset_recovery = 8;
  NamedValues initial_state{}; ///< voltage, recovery

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// Integrates the rate of `base_type`, which is required, and spikes at each integer crossing.
struct RegularSpiking {
  static constexpr About about{"RegularSpiking", "Evenly spaced spikes at the rate of base_type."};
  NeuronType base_type{};
  double amplitude = 1;
  NamedValues initial_state{}; ///< voltage, and the base type's variables

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// Samples each step's spike count from a Poisson distribution. `base_type` is required.
struct PoissonSpiking {
  static constexpr About about{"PoissonSpiking", "Poisson spikes at the rate of base_type."};
  NeuronType base_type{};
  double amplitude = 1;
  NamedValues initial_state{}; ///< the base type's variables

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// Rounds `rate * dt` stochastically to each step's spike count. `base_type` is required.
struct StochasticSpiking {
  static constexpr About about{
      "StochasticSpiking",
      "The expected spike count of base_type per step, rounded stochastically."};
  NeuronType base_type{};
  double amplitude = 1;
  NamedValues initial_state{}; ///< the base type's variables

  void declare(Parameters& parameters);
  std::shared_ptr<const NeuronModel> make() const;
};

/// Makes an ensemble evaluate its functions on every step, instead of decoding them.
struct Direct {
  static constexpr About about{"Direct", "No neurons: functions are computed exactly."};

  std::shared_ptr<const NeuronModel> make() const;
};

/// Registers the built-in neuron types. Throws ModelError if one is already registered.
void add_neuron_types(Catalogue& catalogue);

} // namespace nef
