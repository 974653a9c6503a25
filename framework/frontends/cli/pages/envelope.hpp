#pragma once

#include <nef/report.hpp>

#include <limits>

namespace nef::cli {

/// The sum, count and extrema of a set of values, and the times of the extrema.
struct SpanStatistics {
  double min_value = std::numeric_limits<double>::infinity();
  double max_value = -std::numeric_limits<double>::infinity();
  double min_time = 0;
  double max_time = 0;
  double sum = 0;
  double count = 0;

  void add(double value, double time = 0) { merge({value, value, time, time, value, 1}); }
  void merge(const SpanStatistics& other);
  /// Returns the value with the largest magnitude.
  double get_peak() const { return -min_value > max_value ? min_value : max_value; }
  double get_mean() const { return sum / count; }
};

/// Downsamples a stream into at most `max_spans` equal time spans. At that limit, adjacent spans
/// merge, so the result does not depend on how the stream is chunked.
class Envelope {
public:
  struct Layout {
    Index channel_count = 1;
    Index stride = 1;    ///< Channel c starts at element c * stride of a sample.
    Index pool_size = 1; ///< Number of elements pooled into each channel.
    Index max_spans = 2; ///< Must be even.
  };

  explicit Envelope(const Layout& layout) : layout_(layout) {}

  void add(double time, std::span<const double> sample);

  const Layout& get_layout() const { return layout_; }
  Index get_sample_count() const { return sample_count_; }
  Index get_samples_per_span() const { return samples_per_span_; }
  /// Returns the minimum and maximum of each span of `channel`, at their sample times.
  Series make_series(Index channel) const;
  /// Returns a channels x spans array of `statistic`.
  Array make_table(double (SpanStatistics::*statistic)() const) const;
  /// Returns a channels x spans array of the mean of at least `min_sample_count` samples around
  /// each span, or of all samples if there are fewer.
  Array compute_moving_means(Index min_sample_count) const;

private:
  Index get_span_count() const { return std::ssize(cells_) / layout_.channel_count; }
  void merge_adjacent_spans();

  Layout layout_;
  Index sample_count_ = 0;
  Index samples_per_span_ = 1;
  std::vector<SpanStatistics> cells_; ///< spans x channels
};

/// Returns the smallest group size that partitions `count` items into at most `max_groups` groups.
inline Index compute_group_size(Index count, Index max_groups) {
  return (count + max_groups - 1) / max_groups;
}

/// Returns the largest-magnitude element of each block of `matrix`, with at most `max_groups`
/// blocks along each axis.
Array compute_block_peaks(ConstRows matrix, Index max_groups);

} // namespace nef::cli
