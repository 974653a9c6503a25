#pragma once

#include <nef/distribution.hpp>
#include <nef/plugin.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace nef {

/// A tile's size is a multiple of this, and its arrays are aligned to 64 bytes.
inline constexpr Index tile_lanes = 16;

/// A cache-sized block of neurons from one or more ensembles. Each array has `size` elements, and
/// is valid only during the step. Padding neurons have zero current and zero initial state.
template <class T> struct NeuronTile {
  Index size = 0;
  const T* current = nullptr;
  T* output = nullptr;       ///< A rate in Hz, or amplitude / dt for each spike.
  T* const* state = nullptr; ///< One array for each of NeuronDynamics::variables().
  const T* noise = nullptr;  ///< New uniform values in [0, 1), if NeuronDynamics::needs_noise().
};

/// The update equations of a neuron type at a fixed dt. All mutable state is in the tile, so `step`
/// is const and may run on several threads. It must not allocate or throw.
class NeuronDynamics {
public:
  virtual ~NeuronDynamics() = default;

  /// Returns the names of the state arrays: each variable in NeuronContext::probed, and any others
  /// that `step` needs. A variable that is not in NeuronModel::state() is initialized to zero.
  virtual std::vector<std::string> variables() const { return {}; }
  /// Returns whether `step` reads NeuronTile::noise.
  virtual bool needs_noise() const { return false; }
  /// Advances `tile` by one time step, updating its state and writing its output.
  virtual void step(const NeuronTile<float>& tile) const = 0;
  virtual void step(const NeuronTile<double>& tile) const = 0;
};

/// The arguments of NeuronModel::dynamics.
struct NeuronContext {
  double dt = 0; ///< The time step, in seconds.
  /// The state variables that are probed. Others may be stored in a more efficient representation.
  std::vector<std::string> probed{};
};

/// A state variable that can be probed, with its initial values.
struct StateVariable {
  std::string name{};
  Values initial = 0.0;
};

/// The gain and bias of each neuron, whose current is `gain * (encoder . x / radius) + bias`.
struct GainBias {
  std::vector<double> gain{};
  std::vector<double> bias{};
};

/// The max rate of each neuron, in Hz, and its intercept, as a fraction of the radius.
struct RatesIntercepts {
  std::vector<double> max_rates{};
  std::vector<double> intercepts{};
};

/// The plug-in interface of neuron types. Only `rate` is required: the default implementations
/// derive the rest from it numerically. Currents are dimensionless, and the spans of one call have
/// the same size.
class NeuronModel : public PluginBase {
public:
  static constexpr Family family = Family::neuron_type;

  /// Returns the steady-state rate, in Hz, at a constant `current`.
  virtual double rate(double current) const = 0;
  /// Writes the `rate` of each current to `out`. The spans may have any size and alignment, and may
  /// alias each other exactly.
  virtual void rates(std::span<const double> currents, std::span<double> out) const;
  /// Returns the current at and below which the rate is zero, if there is one. The curve must be
  /// smooth above it.
  virtual std::optional<double> threshold() const;

  /// Computes the gain and bias of each neuron from its max rate, in Hz, and its intercept. Throws
  /// ModelError, naming max_rates or intercepts, for a value that the type cannot attain.
  virtual GainBias gain_bias(std::span<const double> max_rates,
                             std::span<const double> intercepts) const;
  /// Computes the inverse of `gain_bias`.
  virtual RatesIntercepts rates_intercepts(std::span<const double> gain,
                                           std::span<const double> bias) const;

  /// Returns the state variables that can be probed.
  virtual std::vector<StateVariable> state() const { return {}; }
  /// Creates the dynamics for `context`. By default, each step outputs `rates`. The result may
  /// refer to this object, which must outlive it.
  virtual std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const;

  /// Returns whether most outputs are zero on any given step.
  virtual bool spiking() const { return false; }
  /// Returns whether the ensemble outputs its input exactly, without neurons.
  virtual bool direct() const { return false; }
  /// Returns the rate type that replaces this spiking type. If it is unset, the rate curve is used.
  virtual Plugin<NeuronModel> rate_type() const { return {}; }

  /// Writes the rate curve that training uses to `out`, and its derivative with respect to the
  /// current to `slopes`. The curve is `rates`, smoothed if necessary. The spans may have any size
  /// and alignment, and `out` may alias `currents`.
  virtual void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                                std::span<float> slopes) const;
  virtual void rates_and_slopes(std::span<const double> currents, std::span<double> out,
                                std::span<double> slopes) const;
};

using NeuronType = Plugin<NeuronModel>;

/// Returns a non-spiking type with the same tuning as `type`.
NeuronType as_rate_type(const NeuronType& type);

} // namespace nef
