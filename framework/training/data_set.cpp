#include "framework/training/data_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace nef::train {
namespace {

constexpr double max_step_count = 1e8;

/// `Settings` does not record whether `time` was set, but the origin of a `train` section does.
bool has_explicit_time(const Settings& settings) {
  const Origin* origin = settings.train ? settings.train->origin.get() : nullptr;
  return settings.time != Settings{}.time ||
         (origin != nullptr &&
          std::ranges::any_of(origin->keys, [](const auto& key) { return key.first == "time"; }));
}

/// Returns the source whose recordings set the default trial length, or null if `time` is longer
/// and no recording defines the task. Sources with several recordings take precedence, then the
/// longest.
const RecordingSource* find_length_source(const std::vector<RecordingSource>& sources,
                                          double time_steps) {
  if (sources.empty()) {
    return nullptr;
  }
  const RecordingSource& longest = *std::ranges::max_element(sources, {}, [](const auto& source) {
    return std::pair(source.info.recording_count > 1, source.info.step_count);
  });
  const bool defines_task = std::ranges::any_of(sources, [](const RecordingSource& source) {
    return source.info.recording_count > 1 || (source.affects_target && !source.info.loops);
  });
  return defines_task || longest.info.step_count > time_steps ? &longest : nullptr;
}

bool is_truncated(const RecordingSource& source, double step_count) {
  return source.info.step_count > step_count;
}

bool ends_early(const RecordingSource& source, double step_count) {
  return source.info.holds_last_sample && source.info.step_count < step_count;
}

std::string describe_length(const RecordingSource& source) {
  return fmt::format("'{}' has {} of {:.0f} step{}", source.owner->path,
                     source.info.recording_count > 1 ? "recordings" : "a recording",
                     source.info.step_count, source.info.step_count == 1 ? "" : "s");
}

Diagnostic make_training_diagnostic(ErrorCode code, const Training& training, std::string message,
                                    std::string key) {
  return Object{.path = "train", .origin = training.origin}.make_diagnostic(
      code, std::move(message), std::move(key));
}

double choose_default_step_count(const std::vector<RecordingSource>& sources,
                                 const Training& training, const Settings& settings) {
  const double time_steps = count_time_steps(settings);
  const RecordingSource* reference =
      has_explicit_time(settings) ? nullptr : find_length_source(sources, time_steps);
  const double step_count = reference != nullptr ? reference->info.step_count : time_steps;
  for (const RecordingSource& source : sources) {
    if (reference == nullptr && is_truncated(source, step_count)) {
      throw ModelError(make_training_diagnostic(
          ErrorCode::conflict, training,
          fmt::format("{}, but time = {} gives trials of {:.0f} steps; remove time to use entire "
                      "recordings, or set steps to the trial length",
                      describe_length(source), settings.time, time_steps),
          "time"));
    }
    if (reference != nullptr &&
        (is_truncated(source, step_count) || ends_early(source, step_count))) {
      throw ModelError(make_training_diagnostic(
          ErrorCode::shape_mismatch, training,
          fmt::format("{}, but {}; make the lengths equal (a data set is recordings x samples x "
                      "values), or set steps to the trial length",
                      describe_length(*reference), describe_length(source)),
          "steps"));
    }
  }
  return step_count;
}

} // namespace

double count_time_steps(const Settings& settings) {
  return std::nearbyint(settings.time / settings.dt);
}

Index DataSet::get_recording_count() const {
  Index count = 1;
  for (const RecordingSource& source : sources) {
    count = std::max(count, source.info.recording_count);
  }
  return count;
}

void DataSet::check_recording_counts() const {
  const RecordingSource* first = nullptr;
  for (const RecordingSource& source : sources) {
    if (source.info.recording_count == 1) {
      continue;
    }
    first = first != nullptr ? first : &source;
    if (source.info.recording_count != first->info.recording_count) {
      throw ModelError(source.owner->make_diagnostic(
          ErrorCode::shape_mismatch,
          fmt::format("'{}' has {} recordings, but '{}' has {}; trial i uses recording i of each, "
                      "so the counts must be equal",
                      source.owner->path, source.info.recording_count, first->owner->path,
                      first->info.recording_count),
          "output"));
    }
  }
}

Index DataSet::choose_step_count(const Training& training, const Settings& settings) const {
  const double step_count = training.steps ? static_cast<double>(*training.steps)
                                           : choose_default_step_count(sources, training, settings);
  if (!(step_count >= 1 && step_count <= max_step_count)) {
    throw ModelError(make_training_diagnostic(
        ErrorCode::invalid_value, training,
        fmt::format("a trial must have from 1 to {:g} steps, not {:g}; set steps", max_step_count,
                    step_count),
        "steps"));
  }
  return static_cast<Index>(step_count);
}

std::vector<Diagnostic> DataSet::list_warnings(const Training& training, Index step_count) const {
  std::vector<Diagnostic> warnings;
  const auto steps = static_cast<double>(step_count);
  for (const RecordingSource& source : sources) {
    if (is_truncated(source, steps) || ends_early(source, steps)) {
      warnings.push_back(make_training_diagnostic(
          ErrorCode::unspecified, training,
          fmt::format("{}, but a trial has {}, so {}", describe_length(source), step_count,
                      is_truncated(source, steps) ? "the remaining samples are not used"
                                                  : "the last sample is held"),
          "steps"));
    }
  }
  const Index recording_count = get_recording_count();
  for (const auto& [key, trial_count] : {std::pair("trials", training.trials.value()),
                                         std::pair("test_trials", training.test_trials.value())}) {
    if (trial_count > 0 && trial_count < recording_count) {
      warnings.push_back(make_training_diagnostic(
          ErrorCode::unspecified, training,
          fmt::format("{0} = {1} covers only the first {1} of {2} recordings", key, trial_count,
                      recording_count),
          key));
    }
  }
  return warnings;
}

} // namespace nef::train
