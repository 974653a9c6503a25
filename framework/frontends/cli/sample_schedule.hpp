#pragma once

#include "framework/plan/sampling.hpp"

#include <nef/simulation.hpp>

#include <cstddef>
#include <vector>

namespace nef::cli {

/// The steps on which a resumed simulation's output has samples, for validating an existing file.
/// Probes are indexed as in get_recorded_probes. Step ranges are inclusive. Methods throw
/// ModelError for a mismatch.
class SampleSchedule {
public:
  explicit SampleSchedule(const Simulation& simulation);

  Index get_checkpoint_step() const { return checkpoint_step_; }
  double get_time(Index step) const { return static_cast<double>(step) * dt_; }
  /// Inverts `get_time`. Throws if `time` is not exactly the time of a step.
  Index get_step(double time) const;

  bool is_due(std::size_t probe_index, Index step) const;
  Index count_samples(std::size_t probe_index, Index first_step, Index last_step) const;
  /// Throws if any probe samples in [`first_step`, `last_step`], a range that the file omits.
  void check_gap(Index first_step, Index last_step) const;

  /// Returns whether a file that starts at `first_step` is a previous result of resuming this
  /// checkpoint, which the run replaces. Throws if samples are missing between the checkpoint and
  /// `first_step`.
  bool is_previous_result(Index first_step) const;

private:
  bool has_samples(Index first_step, Index last_step) const;

  double dt_;
  Index checkpoint_step_;
  std::vector<Sampling> samplings_;
};

} // namespace nef::cli
