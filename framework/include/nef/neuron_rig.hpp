#pragma once

#include <nef/neuron_type.hpp>
#include <nef/simulation.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nef {

/// The options of a NeuronRig.
struct RigOptions {
  double dt = 0.001; ///< The time step, in seconds.
  Precision precision = Precision::full;
  std::vector<std::string> probed{}; ///< See NeuronContext::probed.
  Index tile_size = 256;             ///< A multiple of tile_lanes.
};

/// A test fixture that steps neurons as the engine does, with currents that the caller supplies.
/// The initial state and the noise are deterministic.
class NeuronRig {
public:
  /// Throws ModelError if `type` is unset, `n_neurons` is less than 1, or an option is out of
  /// range.
  NeuronRig(const NeuronType& type, Index n_neurons, const RigOptions& options = {});
  ~NeuronRig();

  /// Runs `steps` steps at constant `currents`, and returns each neuron's mean output. Throws
  /// ModelError unless there is one current per neuron.
  std::vector<double> run(std::span<const double> currents, Index steps = 1);
  /// Returns each neuron's value of the state variable `name`. Throws ModelError if
  /// NeuronDynamics::variables does not list it.
  std::vector<double> state(std::string_view name) const;
  /// Returns whether all outputs and state variables are finite, including those of padding
  /// neurons.
  bool finite() const;

private:
  class Neurons;
  template <class T> class TypedNeurons;
  std::unique_ptr<Neurons> neurons_;
};

} // namespace nef
