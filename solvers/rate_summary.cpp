#include "solvers/rate_summary.hpp"

#include "framework/kernels/submatrix.hpp"

#include <algorithm>
#include <limits>

namespace nef {
namespace {

enum RateStatistic : Index {
  max_rate_row,
  min_rate_row,
  positive_count_row,
  nonzero_count_row,
  rate_statistic_count
};

/// Processes `Count` rows at a time, so that the accumulators stay in registers.
template <Index Count>
void accumulate_rate_statistics(ConstRows activities, double* __restrict max_rates,
                                double* __restrict min_rates, double* __restrict positive_counts,
                                double* __restrict nonzero_counts) {
  for (Index first = 0; first + Count <= activities.rows; first += Count) {
    for (Index neuron = 0; neuron < activities.cols; ++neuron) {
      for (Index row = 0; row < Count; ++row) {
        const double rate = activities(first + row, neuron);
        max_rates[neuron] = rate > max_rates[neuron] ? rate : max_rates[neuron];
        min_rates[neuron] = rate < min_rates[neuron] ? rate : min_rates[neuron];
        positive_counts[neuron] += rate > 0 ? 1.0 : 0.0;
        nonzero_counts[neuron] += rate != 0 ? 1.0 : 0.0;
      }
    }
  }
}

} // namespace

RateSummary::RateSummary(Index n_neurons)
    : statistics_(Array::zeros({rate_statistic_count, n_neurons})) {
  std::ranges::fill(statistics_.edit_matrix()[max_rate_row],
                    -std::numeric_limits<double>::infinity());
}

void RateSummary::add(ConstRows activities, Index first_neuron) {
  constexpr Index rows_per_batch = 8;
  const Rows statistics = statistics_.edit_matrix();
  const auto get_row = [&](RateStatistic statistic) {
    return &statistics(statistic, 0) + first_neuron;
  };
  const Index remainder_rows = activities.rows % rows_per_batch;
  accumulate_rate_statistics<rows_per_batch>(activities, get_row(max_rate_row),
                                             get_row(min_rate_row), get_row(positive_count_row),
                                             get_row(nonzero_count_row));
  accumulate_rate_statistics<1>(
      activities.slice_rows(activities.rows - remainder_rows, remainder_rows),
      get_row(max_rate_row), get_row(min_rate_row), get_row(positive_count_row),
      get_row(nonzero_count_row));
  n_points_ += activities.rows;
  has_omitted_neurons_ = has_omitted_neurons_ || activities.cols < statistics_.cols();
}

void RateSummary::reorder(const std::vector<Index>& sources) {
  statistics_ = extract_columns(statistics_.matrix(), Selection(sources, statistics_.cols()));
}

double RateSummary::get_max_rate() const {
  const double observed_max = std::ranges::max(statistics_.matrix()[max_rate_row]);
  return has_omitted_neurons_ ? std::max(observed_max, 0.0) : observed_max;
}

double RateSummary::get_max_magnitude() const {
  return std::max(get_max_rate(), -std::ranges::min(statistics_.matrix()[min_rate_row]));
}

double RateSummary::get_positive_fraction(Index neuron) const {
  return statistics_(positive_count_row, neuron) / static_cast<double>(n_points_);
}

double RateSummary::get_nonzero_fraction(Index neuron) const {
  return statistics_(nonzero_count_row, neuron) / static_cast<double>(n_points_);
}

} // namespace nef
