#pragma once

#include <nef/array.hpp>

#include <chrono>

namespace nef {

/// Chooses between serial and parallel execution by periodically timing the other mode. The cost of
/// parallel execution depends on CPU topology and load; simulation results do not depend on the
/// mode.
class ThreadingAutotuner {
public:
  using Duration = std::chrono::duration<double>;

  bool should_use_threads() const { return prefers_parallel_ != is_in_trial_; }
  /// Records that `step_count` steps took `elapsed` in the mode that `should_use_threads` returned.
  void record_block_time(Index step_count, Duration elapsed);

private:
  static constexpr Duration min_trial_interval{0.002};
  static constexpr Duration max_trial_interval{0.25};

  bool prefers_parallel_ = true;
  bool is_in_trial_ = false;
  Duration trial_interval_ = min_trial_interval;
  Duration preferred_step_time_{}; ///< Mean over the last interval between trials.
  Duration elapsed_{};
  Index step_count_ = 0;
  Index sample_count_ = 0;
};

} // namespace nef
