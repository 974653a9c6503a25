#pragma once

#include <nef/neuron_type.hpp>
#include <nef/synapse.hpp>

#include <map>
#include <span>
#include <vector>

namespace nef {

/// The mean and variance over time of one neuron's output through a synapse, at constant input, as
/// functions of its steady rate (NeuronModel::rate). They are measured by stepping the type's own
/// dynamics at a grid of rates, so they hold for any spike statistics, amplitude and adaptation.
/// The measurement is deterministic. The synapse is normalized to a peak gain of 1.
class SpikeNoise {
public:
  /// `synapse` may be none.
  SpikeNoise(NeuronType neuron_type, Synapse synapse, double dt);

  /// Returns whether the output is exactly the steady rate: a rate type without state.
  bool is_noiseless() const;
  /// Fills `means` and `variances`, each of the size of `rates`. Not thread-safe: each new
  /// power-of-two range of rates is measured on first use. Throws ModelError if a rate is not
  /// finite.
  void compute_moments(std::span<const double> rates, std::span<double> means,
                       std::span<double> variances);

  struct Moments {
    double mean = 0;
    double variance = 0;
  };

private:
  NeuronType neuron_type_;
  Synapse synapse_;
  double dt_;
  /// By `max_rate`: the moments at evenly spaced rates from -max_rate to max_rate.
  std::map<double, std::vector<Moments>> tables_;
};

} // namespace nef
