#include "framework/engine/threading_autotuner.hpp"

#include <algorithm>

namespace nef {

void ThreadingAutotuner::record_block_time(Index step_count, Duration elapsed) {
  constexpr Duration min_trial_duration{0.0005};
  constexpr Duration extended_trial_duration{0.012};
  constexpr Index min_sample_count = 8; // Limits trial overhead when blocks are long.
  elapsed_ += elapsed;
  step_count_ += step_count;
  ++sample_count_;
  const Duration step_time = elapsed_ / static_cast<double>(step_count_);
  // Parallel execution must stay faster for several scheduler time slices, because a shorter trial
  // can miss a competing process.
  const bool is_parallel_faster = !prefers_parallel_ && step_time < preferred_step_time_;
  const Duration trial_duration = is_parallel_faster ? extended_trial_duration : min_trial_duration;
  if (is_in_trial_ ? elapsed_ < trial_duration
                   : elapsed_ < trial_interval_ || sample_count_ < min_sample_count) {
    return;
  }
  if (!is_in_trial_) {
    preferred_step_time_ = step_time;
  } else if (step_time < preferred_step_time_) {
    prefers_parallel_ = !prefers_parallel_;
    trial_interval_ = min_trial_interval;
  } else {
    trial_interval_ = std::min(4 * trial_interval_, max_trial_interval);
  }
  is_in_trial_ = !is_in_trial_;
  elapsed_ = {};
  step_count_ = 0;
  sample_count_ = 0;
}

} // namespace nef
