#pragma once

#include <nef/array.hpp>

#include <cmath>
#include <optional>

namespace nef {

/// Selects the steps that a probe records.
class Sampling {
public:
  Sampling() = default;
  Sampling(std::optional<double> sample_every, double dt)
      : period_(sample_every.value_or(dt) / dt) {
    // Snap a nearly integer period, so that rounding in the division cannot shift the samples.
    if (std::abs(period_ - std::round(period_)) <= 1e-9 * period_) {
      period_ = std::round(period_);
    }
  }

  bool is_every_step() const { return period_ <= 1; }
  bool is_sample_step(Index step) const {
    return is_every_step() || std::fmod(static_cast<double>(step), period_) < 1;
  }
  /// Returns an upper bound on the number of samples in `step_count` consecutive steps.
  Index get_max_sample_count(Index step_count) const {
    return is_every_step() ? step_count
                           : static_cast<Index>(static_cast<double>(step_count) / period_) + 1;
  }

private:
  double period_ = 1; ///< In steps.
};

} // namespace nef
