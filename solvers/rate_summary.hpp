#pragma once

#include <nef/array.hpp>

#include <vector>

namespace nef {

/// Per-neuron statistics of the activities, from which solvers scale their regularization.
class RateSummary {
public:
  explicit RateSummary(Index n_neurons);

  /// Accumulates `activities` (points x neurons), whose first column is neuron `first_neuron`.
  /// Neurons outside those columns are treated as silent.
  void add(ConstRows activities, Index first_neuron = 0);
  /// Permutes the statistics: neuron i receives those of neuron `sources[i]`.
  void reorder(const std::vector<Index>& sources);

  /// Returns the signed maximum over all neurons and points.
  double get_max_rate() const;
  double get_max_magnitude() const;
  /// Returns the fraction of the points at which the rate of `neuron` is positive.
  double get_positive_fraction(Index neuron) const;
  double get_nonzero_fraction(Index neuron) const;

private:
  /// One column per neuron. The rows are the max rate, min rate, positive count and nonzero count.
  Array statistics_;
  Index n_points_ = 0;
  bool has_omitted_neurons_ = false;
};

} // namespace nef
