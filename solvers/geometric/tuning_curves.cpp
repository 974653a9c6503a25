#include "solvers/geometric/tuning_curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace nef::geometric {

TuningCurves::TuningCurves(const DecodingProblem& problem, std::string_view solver_name)
    : model_(*problem.tuning().neuron_type), threshold_(model_.threshold()),
      ball_(problem.dimensions()),
      directions_(Array::zeros({problem.dimensions(), problem.n_neurons()})),
      biases_(problem.tuning().bias) {
  if (const std::string reason = problem.describe_nonuniform_points(); !reason.empty()) {
    throw problem.targets().front().make_error(
        ErrorCode::unsupported,
        fmt::format(
            "{} integrates over the whole ball, but {}; use a sampling solver, such as LstsqL2",
            solver_name, reason));
  }
  const Tuning& tuning = problem.tuning();
  const Rows directions = directions_.edit_matrix();
  for (Index i = 0; i < directions.cols; ++i) {
    const std::span<const double> encoder = tuning.encoders.matrix()[i];
    const double length =
        std::sqrt(std::inner_product(encoder.begin(), encoder.end(), encoder.begin(), 0.0));
    slopes_.push_back(std::abs(tuning.gain[i]) * length);
    if (length == 0) {
      directions(0, i) = 1; // The curve is constant, so the direction is arbitrary.
      continue;
    }
    for (Index axis = 0; axis < directions.rows; ++axis) {
      directions(axis, i) = encoder[axis] / std::copysign(length, tuning.gain[i]);
    }
  }
  peak_rate_ = find_peak_rate();
  if (!(peak_rate_ > 0)) {
    throw problem.make_no_activity_error();
  }
}

double TuningCurves::find_peak_rate() const {
  const auto point_count =
      static_cast<double>(get_default_point_count(size(), ball_.get_dimensions()));
  const double max_coordinate = ball_.compute_upper_quantile(1 / point_count);
  // An increasing curve peaks at `max_coordinate`. The other samples are for non-monotonic curves.
  std::array<double, 16> t{};
  for (std::size_t m = 0; m < t.size(); ++m) {
    t[m] = max_coordinate * (1 - 2 * static_cast<double>(m) / (t.size() - 1));
  }
  double peak = 0;
  auto values = t;
  for (Index i = 0; i < size(); ++i) {
    compute_rates(i, t, values);
    peak = std::max(peak, *std::max_element(values.begin(), values.end()));
  }
  return peak;
}

double TuningCurves::get_knot(Index neuron) const {
  const double threshold_distance = threshold_.value_or(0) - biases_[neuron];
  if (slopes_[neuron] == 0) {
    return threshold_distance < 0 ? -HUGE_VAL : HUGE_VAL;
  }
  return threshold_distance / slopes_[neuron];
}

void TuningCurves::compute_rates(Index neuron, std::span<const double> t, std::span<double> out,
                                 double sign) const {
  const double slope = sign * slopes_[neuron];
  const double bias = biases_[neuron];
  std::transform(t.begin(), t.end(), out.begin(),
                 [&](double coordinate) { return slope * coordinate + bias; });
  model_.rates(out, out);
}

} // namespace nef::geometric
