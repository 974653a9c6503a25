#pragma once

#include "framework/engine/task_factory.hpp"

namespace nef {

/// Stores the samples of one probe.
class Recorder {
public:
  Recorder(const Plan& plan, const PlanProbe& probe, bool stores_samples)
      : slice_(plan, probe.slice), sampling_(probe.sampling), dt_(plan.dt),
        stores_samples_(stores_samples && probe.is_recorded), is_snapshot_(probe.is_snapshot),
        latest_(probe.slice.size) {}

  /// Returns whether all samples due in `steps` are finite.
  bool are_samples_finite(const StepBlock& steps) const;
  /// Appends the samples due in `steps`, which must have succeeded, and updates the latest value.
  void record(const StepBlock& steps);
  /// Reserves capacity for the samples of `steps` more steps.
  void reserve(Index steps);
  /// Drops the samples and keeps their memory.
  void clear();
  /// Also sets the latest value to zero.
  void reset();

  /// Returns the value at the last step that wrote the probed signal, or zeros before step 1.
  std::span<const double> get_latest_value() const { return latest_; }
  bool is_recording() const { return stores_samples_; }
  ConstRows get_samples() const {
    return {values_.data(), std::ssize(times_), slice_.size, slice_.size};
  }
  std::span<const double> get_times() const { return times_; }

private:
  FrameSlice slice_;
  Sampling sampling_;
  double dt_;
  bool stores_samples_;
  bool is_snapshot_;
  std::vector<double> latest_; ///< A copy, because a failed step overwrites the frames.
  std::vector<double> values_;
  std::vector<double> times_;
};

} // namespace nef
