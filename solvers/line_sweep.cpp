#include "solvers/line_sweep.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace nef {

bool can_sweep(const Tuning& tuning) {
  // With fewer neurons, sorting costs as much as it saves.
  constexpr Index min_neurons = 16;
  return tuning.dimensions() == 1 && tuning.n_neurons() >= min_neurons &&
         tuning.neuron_type->threshold();
}

std::vector<Index> sort_points_for_sweep(const Array& points) {
  constexpr Index n_bins = 256;
  const std::span<const double> values = points.values();
  const auto extremes = std::minmax_element(values.begin(), values.end());
  const double min_value = *extremes.first;
  const double bins_per_unit = (n_bins - 1) / (*extremes.second - min_value);
  const auto get_bin_index = [&](double x) {
    const double position = (x - min_value) * bins_per_unit;
    return position < n_bins ? static_cast<Index>(position)
                             : 0; // `position` is NaN if all points are equal.
  };
  std::vector<Index> bin_offsets(n_bins + 1);
  for (const double x : values) {
    ++bin_offsets[get_bin_index(x) + 1];
  }
  std::partial_sum(bin_offsets.begin(), bin_offsets.end(), bin_offsets.begin());
  std::vector<Index> order(values.size());
  for (Index point = 0; point < std::ssize(values); ++point) {
    order[bin_offsets[get_bin_index(values[point])]++] = point;
  }
  return order;
}

std::vector<Index> sort_neurons_for_sweep(const Tuning& tuning) {
  const double threshold = tuning.neuron_type->threshold().value_or(0);
  std::vector<std::tuple<bool, double, Index>> transitions;
  transitions.reserve(tuning.n_neurons());
  for (Index neuron = 0; neuron < tuning.n_neurons(); ++neuron) {
    const double slope = tuning.gain[neuron] * tuning.encoders[neuron];
    const double position = (threshold - tuning.bias[neuron]) / slope;
    transitions.emplace_back(!std::signbit(slope), std::isnan(position) ? 0 : position, neuron);
  }
  std::ranges::sort(transitions);
  std::vector<Index> order(transitions.size());
  std::ranges::transform(transitions, order.begin(),
                         [](const auto& entry) { return get<2>(entry); });
  return order;
}

NeuronWindow find_firing_window(const Tuning& tuning, ConstRows points) {
  double min_point = points(0, 0);
  double max_point = min_point;
  for (Index point = 1; point < points.rows; ++point) {
    min_point = std::min(min_point, points(point, 0));
    max_point = std::max(max_point, points(point, 0));
  }
  const double threshold = tuning.neuron_type->threshold().value_or(0);
  // Uses the same order of operations as the rate kernel, so that rounding cannot exclude a neuron
  // at its threshold.
  const auto is_silent = [&](Index neuron) {
    const double encoder = tuning.encoders[neuron] / tuning.radius;
    return tuning.gain[neuron] * (min_point * encoder) + tuning.bias[neuron] <= threshold &&
           tuning.gain[neuron] * (max_point * encoder) + tuning.bias[neuron] <= threshold;
  };
  Index first = 0;
  Index end = tuning.n_neurons();
  while (first < end && is_silent(first)) {
    ++first;
  }
  while (first < end && is_silent(end - 1)) {
    --end;
  }
  return {first, end - first};
}

} // namespace nef
