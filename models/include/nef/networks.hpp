#pragma once

#include <nef/network.hpp>

#include <memory>

// The built-in networks. Each is a plug-in type (see PluginOf) for Network::network.
// docs/networks.md lists their ports, and docs/types.md their parameters and ranges. Times are in
// seconds. An `ensemble` member applies to each of the network's ensembles, and a model file lists
// its keys with the network's other keys.
namespace nef {

class Catalogue;

/// Represents `n_ensembles * ens_dimensions` values, with `n_neurons` neurons per ensemble. Each of
/// `outputs` adds a port that decodes a function from every ensemble.
struct EnsembleArray {
  static constexpr About about{"EnsembleArray", "Represents a vector in several small ensembles."};

  Index n_neurons = 0;
  Index n_ensembles = 0;
  Index ens_dimensions = 1;
  NamedFunctions outputs{};
  EnsembleOptions ensemble{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Uses `n_neurons` neurons per dimension. `input_magnitude` is the largest expected element.
struct Product {
  static constexpr About about{"Product", "Multiplies two vectors, element by element."};

  Index n_neurons = 0;
  Index dimensions = 0;
  double input_magnitude = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Uses `n_neurons` neurons per scalar product. `invert_a` and `invert_b` select the approximate
/// inverse of an input, for unbinding. `input_magnitude` is the expected norm of the inputs.
struct CircularConvolution {
  static constexpr About about{
      "CircularConvolution",
      "Computes the circular convolution of two vectors, to bind or unbind them."};

  Index n_neurons = 0;
  Index dimensions = 0;
  bool invert_a = false;
  bool invert_b = false;
  double input_magnitude = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// One ensemble with a recurrent connection whose time constant is `recurrent_tau`.
struct Integrator {
  static constexpr About about{"Integrator", "Integrates its input over time."};

  double recurrent_tau = 0;
  Index n_neurons = 0;
  Index dimensions = 0;
  EnsembleOptions ensemble{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// A two-dimensional ensemble with a recurrent connection whose time constant is `recurrent_tau`.
struct Oscillator {
  static constexpr About about{"Oscillator",
                               "Rotates a two-dimensional state at a constant frequency."};

  double recurrent_tau = 0;
  double frequency = 0; ///< The angular frequency, in rad/s.
  Index n_neurons = 0;
  EnsembleOptions ensemble{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Selects among `dimensions` actions. `ampa_synapse` filters the excitatory connections, and
/// `gaba_synapse` the inhibitory ones.
struct BasalGanglia {
  static constexpr About about{"BasalGanglia",
                               "Inhibits every action except the one with the highest utility."};

  Index dimensions = 0;
  Index n_neurons_per_ensemble = 100;
  double output_weight = -3;
  double input_bias = 0;
  Synapse ampa_synapse = 0.002;
  Synapse gaba_synapse = 0.008;

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Selects among `dimensions` actions, which inhibit each other with the strength `mutual_inhib`.
struct Thalamus {
  static constexpr About about{
      "Thalamus", "Converts the output of the basal ganglia into a one-hot selection."};

  Index dimensions = 0;
  Index n_neurons_per_ensemble = 50;
  double mutual_inhib = 1;
  double threshold = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Maps keys, the rows of `input_vectors`, to the rows of `output_vectors` (default: the keys).
/// `threshold` and `input_scales` are scalars or have one element per key. `wta` enables
/// winner-take-all inhibition.
struct AssociativeMemory {
  static constexpr About about{"AssociativeMemory",
                               "Recalls the values whose keys match its input."};

  Array input_vectors{};
  Array output_vectors{};
  Index n_neurons = 50;
  Array threshold = 0.3;
  Array input_scales = 1.0;
  bool inhibitable = false;
  bool wta = false;
  double wta_inhibit_scale = 1.5;
  Synapse wta_inhibit_synapse = 0.005;
  Array default_output_vector{};
  double min_activation_value = 0.5;
  bool threshold_outputs = false;
  double threshold_inhibit_scale = 10;

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Stores a vector of size `dimensions`. `difference_synapse` defaults to `recurrent_synapse`.
struct InputGatedMemory {
  static constexpr About about{
      "InputGatedMemory",
      "Tracks its input while the gate is 0, and holds its value while the gate is 1."};

  Index n_neurons = 0;
  Index dimensions = 0;
  double feedback = 1;
  double difference_gain = 1;
  Synapse recurrent_synapse = 0.1;
  Synapse difference_synapse{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// `A` is states x states, `B` states x inputs, `C` outputs x states (default: the identity), and
/// `D` outputs x inputs (default: zero). `tau` is the synaptic time constant. The weights are exact
/// for the model's dt when the network is added, so a later change of dt is rejected.
struct LinearSystem {
  static constexpr About about{
      "LinearSystem", "Implements the linear system dx/dt = A x + B u, y = C x + D u in neurons."};

  Index n_neurons = 0;
  Array A{};
  Array B{};
  Array C{};
  Array D{};
  double tau = 0.1;
  Index ens_dimensions = 1;
  EnsembleOptions ensemble{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// A LinearSystem that represents the last `theta` seconds of its input with `order` Legendre
/// polynomials (Voelker, Kajić and Eliasmith, 2019). It has one output per element of `delays`
/// (default: `theta`).
struct LegendreMemory {
  static constexpr About about{"LegendreMemory", "Represents a sliding window of a scalar signal."};

  Index n_neurons = 0;
  Index order = 0;
  double theta = 0;
  Array delays{};
  double tau = 0.1;
  Index ens_dimensions = 1;
  EnsembleOptions ensemble{};

  void declare(Parameters& parameters);
  std::shared_ptr<const NetworkModel> make() const;
};

/// Registers the built-in networks. Throws ModelError if one is already registered.
void add_networks(Catalogue& catalogue);

} // namespace nef
