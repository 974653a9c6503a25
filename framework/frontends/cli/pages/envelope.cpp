#include "framework/frontends/cli/pages/envelope.hpp"

#include <algorithm>
#include <cmath>

namespace nef::cli {

void SpanStatistics::merge(const SpanStatistics& other) {
  if (other.min_value < min_value) {
    min_value = other.min_value;
    min_time = other.min_time;
  }
  if (other.max_value > max_value) {
    max_value = other.max_value;
    max_time = other.max_time;
  }
  sum += other.sum;
  count += other.count;
}

void Envelope::add(double time, std::span<const double> sample) {
  if (sample_count_ == get_span_count() * samples_per_span_) {
    if (get_span_count() == layout_.max_spans) {
      merge_adjacent_spans();
    }
    cells_.resize(cells_.size() + layout_.channel_count);
  }
  ++sample_count_;
  const std::span<SpanStatistics> span = std::span(cells_).last(layout_.channel_count);
  for (Index channel = 0; channel < layout_.channel_count; ++channel) {
    const Index first_index = channel * layout_.stride;
    for (Index i = first_index; i < std::min(first_index + layout_.pool_size, std::ssize(sample));
         ++i) {
      span[channel].add(sample[i], time);
    }
  }
}

void Envelope::merge_adjacent_spans() {
  const Index channel_count = layout_.channel_count;
  for (Index span = 0; span < get_span_count() / 2; ++span) {
    for (Index channel = 0; channel < channel_count; ++channel) {
      SpanStatistics merged = cells_[2 * span * channel_count + channel];
      merged.merge(cells_[(2 * span + 1) * channel_count + channel]);
      cells_[span * channel_count + channel] = merged;
    }
  }
  cells_.resize(cells_.size() / 2);
  samples_per_span_ *= 2;
}

Series Envelope::make_series(Index channel) const {
  Series series;
  for (Index span = 0; span < get_span_count(); ++span) {
    const SpanStatistics& cell = cells_[span * layout_.channel_count + channel];
    const std::pair min_point(cell.min_time, cell.min_value);
    const std::pair max_point(cell.max_time, cell.max_value);
    for (const auto& [time, value] :
         {std::min(min_point, max_point), std::max(min_point, max_point)}) {
      if (series.x.empty() || time != series.x.back()) {
        series.x.push_back(time);
        series.y.push_back(value);
      }
    }
  }
  return series;
}

Array Envelope::make_table(double (SpanStatistics::*statistic)() const) const {
  std::vector<double> values;
  values.reserve(cells_.size());
  for (const SpanStatistics& cell : cells_) {
    values.push_back((cell.*statistic)());
  }
  return Array::from({get_span_count(), layout_.channel_count}, std::move(values)).transpose();
}

Array Envelope::compute_moving_means(Index min_sample_count) const {
  // One span is added because the last may be incomplete.
  const Index window =
      std::min(compute_group_size(min_sample_count, samples_per_span_) + 1, get_span_count());
  Array means = Array::zeros({layout_.channel_count, get_span_count()});
  const Rows rows = means.edit_matrix();
  for (Index span = 0; span < get_span_count(); ++span) {
    const Index first_index = std::clamp<Index>(span - window / 2, 0, get_span_count() - window);
    for (Index channel = 0; channel < layout_.channel_count; ++channel) {
      SpanStatistics merged;
      for (Index index = first_index; index < first_index + window; ++index) {
        merged.merge(cells_[index * layout_.channel_count + channel]);
      }
      rows(channel, span) = merged.get_mean();
    }
  }
  return means;
}

Array compute_block_peaks(ConstRows matrix, Index max_groups) {
  const Index block_height = compute_group_size(matrix.rows, max_groups);
  const Index block_width = compute_group_size(matrix.cols, max_groups);
  Array peaks = Array::zeros({compute_group_size(matrix.rows, block_height),
                              compute_group_size(matrix.cols, block_width)});
  const Rows peak_rows = peaks.edit_matrix();
  for (Index row = 0; row < matrix.rows; ++row) {
    for (Index col = 0; col < matrix.cols; ++col) {
      double& peak = peak_rows(row / block_height, col / block_width);
      peak = std::abs(matrix(row, col)) > std::abs(peak) ? matrix(row, col) : peak;
    }
  }
  return peaks;
}

} // namespace nef::cli
