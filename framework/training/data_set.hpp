#pragma once

#include <nef/recording_process.hpp>

#include <nef/training.hpp>

#include <vector>

namespace nef::train {

/// The recordings of one process that the loss depends on.
struct RecordingSource {
  const Object* owner = nullptr;
  const RecordingModel* model = nullptr;
  RecordingInfo info{};
  bool affects_output = false;
  bool affects_target = false;
};

/// All recordings that the loss depends on. Trial i uses recording i modulo the recording count,
/// and a source with a single recording uses it in every trial.
struct DataSet {
  std::vector<RecordingSource> sources{};

  /// Returns the maximum recording count of the sources, or 1 if there are no sources.
  Index get_recording_count() const;
  /// Throws ModelError if two sources with several recordings have different counts.
  void check_recording_counts() const;
  /// Returns the steps per trial: `training.steps`, else an explicit `time`, else a recording
  /// length. Throws ModelError if a recording would be truncated, or would end before another,
  /// without an explicit setting that requests it.
  Index choose_step_count(const Training& training, const Settings& settings) const;
  /// Returns a warning for each explicit setting that omits data or runs past its end.
  /// `training.trials` and `training.test_trials` must have values.
  std::vector<Diagnostic> list_warnings(const Training& training, Index step_count) const;
};

/// Returns `settings.time` in steps, rounded to the nearest integer.
double count_time_steps(const Settings& settings);

} // namespace nef::train
