#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace nef::cli {

/// Statistics of a stream of values, independent of how the stream is chunked. The getters require
/// at least one value.
class RunningStatistics {
public:
  void add(std::span<const double> values) {
    for (const double value : values) {
      min_ = std::min(min_, value);
      max_ = std::max(max_, value);
      sum_ += value;
      sum_of_squares_ += static_cast<long double>(value) * value;
    }
    count_ += values.size();
  }

  bool empty() const { return count_ == 0; }
  double get_min() const { return min_; }
  double get_max() const { return max_; }
  double get_mean() const { return static_cast<double>(sum_ / count_); }
  double get_rms() const { return static_cast<double>(std::sqrt(sum_of_squares_ / count_)); }

private:
  std::size_t count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  // Extended precision, so that no finite input overflows the sums.
  long double sum_ = 0;
  long double sum_of_squares_ = 0;
};

} // namespace nef::cli
