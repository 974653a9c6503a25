#pragma once

#include <nef/networks.hpp>

#include <functional>
#include <string_view>
#include <vector>

// Helpers for building the library networks.
namespace nef {

/// Limits on the size of one network, well above practical sizes.
inline constexpr double max_ensembles = 1e6;
inline constexpr double max_matrix_dimension = 16384;

/// Returns a NetworkModel that calls `build`.
std::shared_ptr<const NetworkModel> make_network_model(std::function<void(Network&)> build);

/// Declares a required integer parameter with a minimum of 1.
Parameter& declare_count(Parameters& parameters, std::string_view name, Index& count,
                         std::string_view help);
/// Declares the parameters of `ensemble`, except seed and label, which are parameters of the
/// network.
void declare_ensemble(Parameters& parameters, EnsembleOptions& ensemble);

/// Connects `pre` to `post`, by default without a synapse. Pass inherit_synapse() to use the
/// network's default synapse.
void add_connection(Network& network, const Endpoint& pre, const Endpoint& post,
                    const Transform& transform = {}, const Synapse& synapse = none);

inline Synapse inherit_synapse() { return {}; }

/// Adds a node "total" that sums the `size` values of `pre`.
Node add_sum_node(Network& network, const Endpoint& pre, Index size);
/// Adds -`strength` times the sum of the other elements of `pre` to each element of `post`.
void add_mutual_inhibition(Network& network, const Endpoint& pre, const Endpoint& post, Index size,
                           double strength, const Synapse& synapse);

/// Ensembles that each represent a consecutive slice of the port "input". Unlike EnsembleArray, a
/// group decodes only the requested outputs, so the library networks use it internally.
class EnsembleGroup {
public:
  /// Adds the ensembles of `array` to `network`. Ignores `array.outputs`.
  EnsembleGroup(Network network, const EnsembleArray& array);

  const Node& get_input() const { return input_; }
  const std::vector<Ensemble>& get_ensembles() const { return ensembles_; }

  /// Adds a port that concatenates each ensemble's decoded `function`, by default the identity.
  Node add_decoded_output(std::string_view name = "output", const Function& function = {},
                          const Solver& solver = {});

private:
  Network network_;
  Index dimensions_;
  Node input_;
  std::vector<Ensemble> ensembles_;
};

/// Returns options for scalar ensembles whose neurons fire only above their intercepts.
EnsembleOptions make_positive_encoder_options(const Distribution& intercepts);
/// Returns the function x * (x > `threshold`), which a positive-encoder ensemble with that minimum
/// intercept can represent. It has the same decoders as the identity, but also applies the
/// threshold when the model runs without neurons.
Function make_threshold_function(double threshold);

} // namespace nef
