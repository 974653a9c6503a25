#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>

#include <variant>
#include <vector>

namespace nef {

/// The filter y[k] = decay y[k-1] + gain u[k], with input u and output y.
struct FirstOrder {
  double decay = 0;
  double gain = 1;
};

/// The filter y[k] = c . s[k-1] + d u[k], with state s[k] = a s[k-1] + b u[k].
struct StateSpace {
  Array a{}; ///< order x order
  Array b{}; ///< A vector of size order.
  Array c{}; ///< A vector of size order.
  double d = 0;
};

/// The finite impulse response filter y[k] = sum over i of weights[i] u[k - lag - i].
struct Taps {
  Index lag = 0;
  std::vector<double> weights{};
};

/// A filter at a fixed dt, with zero initial state. At step k, a connection's target receives
/// y[k-1].
using DiscreteFilter = std::variant<FirstOrder, StateSpace, Taps>;

/// The plug-in interface of linear filters. A synapse only provides coefficients, which the engine
/// applies and the trainer differentiates through.
class SynapseModel : public PluginBase {
public:
  static constexpr Family family = Family::synapse;

  /// Returns the filter for the time step `dt`, in seconds. Throws ModelError if `dt` is
  /// unsupported.
  virtual DiscreteFilter discretise(double dt) const = 0;
};

/// A synapse plug-in, which also converts from a time constant.
class Synapse : public Plugin<SynapseModel> {
public:
  using Plugin::Plugin;
  Synapse() = default;
  /// Constructs a Lowpass with the time constant `tau`, in seconds. Throws ModelError if `tau` is
  /// negative or not finite.
  Synapse(double tau);
};

} // namespace nef
