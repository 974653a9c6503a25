#pragma once

#include "solvers/geometric/ball.hpp"

#include <nef/decoding_problem.hpp>

#include <string_view>

namespace nef::geometric {

/// An ensemble's tuning curves on the unit ball. Each depends only on t = direction . x, where
/// direction is the unit vector along which the neuron's input current increases.
class TuningCurves {
public:
  /// Throws ModelError, naming `solver_name`, unless the evaluation points are uniform over the
  /// whole ball. Also throws if no neuron fires in the ball.
  TuningCurves(const DecodingProblem& problem, std::string_view solver_name);

  Index size() const { return std::ssize(slopes_); }
  const Ball& get_ball() const { return ball_; }
  /// Returns the unit directions, dimensions x neurons.
  const Array& get_directions() const { return directions_; }
  /// Returns the rate that `reg` scales: the typical maximum rate over LstsqL2's default points.
  double get_peak_rate() const { return peak_rate_; }

  /// Returns the t at which the current of `neuron` equals the threshold (taken as 0 if the type
  /// has none). The curve is most likely to be non-smooth there. The result may be infinite.
  double get_knot(Index neuron) const;
  /// Returns whether rates are zero up to the knot.
  bool is_silent_below_knot() const { return threshold_.has_value(); }
  /// Writes the rate of `neuron` at `sign` * t[m] to out[m]. `out` may alias `t`.
  void compute_rates(Index neuron, std::span<const double> t, std::span<double> out,
                     double sign = 1) const;

private:
  double find_peak_rate() const;

  const NeuronModel& model_;
  std::optional<double> threshold_;
  Ball ball_;
  Array directions_;
  std::vector<double> slopes_;
  Array biases_;
  double peak_rate_ = 0;
};

} // namespace nef::geometric
