#include "framework/engine/recorder.hpp"

#include "framework/engine/arena.hpp"
#include "framework/engine/floating_point.hpp"

#include <algorithm>

namespace nef {

bool Recorder::are_samples_finite(const StepBlock& steps) const {
  for (Index row = 0; row < steps.count; ++row) {
    if (sampling_.is_sample_step(steps.first + row) &&
        !are_all_finite(slice_.get_rows(steps)[row])) {
      return false;
    }
  }
  return true;
}

void Recorder::record(const StepBlock& steps) {
  for (Index row = 0; stores_samples_ && row < steps.count; ++row) {
    if (sampling_.is_sample_step(steps.first + row)) {
      const std::span<const double> sample = slice_.get_rows(steps)[row];
      values_.insert(values_.end(), sample.begin(), sample.end());
      times_.push_back(static_cast<double>(steps.first + row) * dt_);
    }
  }
  for (Index row = steps.count - 1; row >= 0; --row) {
    const Index step = steps.first + row;
    if (!is_snapshot_ || step == steps.final_step || sampling_.is_sample_step(step)) {
      std::ranges::copy(slice_.get_rows(steps)[row], latest_.begin());
      break;
    }
  }
}

void Recorder::reserve(Index steps) {
  const Index required_count = std::ssize(times_) + sampling_.get_max_sample_count(steps);
  const auto capacity = static_cast<Index>(times_.capacity());
  if (stores_samples_ && required_count > capacity) {
    // Geometric growth keeps the total cost of many short runs linear.
    const Index sample_count = std::max(required_count, 2 * capacity);
    values_.reserve(count_elements({sample_count, slice_.size}));
    prefer_huge_pages(values_.data(), values_.capacity() * sizeof(double)); // Fewer page faults.
    times_.reserve(sample_count);
  }
}

void Recorder::clear() {
  values_.clear();
  times_.clear();
}

void Recorder::reset() {
  clear();
  std::ranges::fill(latest_, 0.0);
}

} // namespace nef
