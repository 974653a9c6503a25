#include "framework/training/held_out.hpp"

#include "framework/core/digest.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

namespace nef::train {
namespace {

constexpr const char* trained_recordings_key = "meta/trained_recordings";
/// A process whose output is identical on this many trials is considered deterministic.
constexpr Index compared_trial_count = 100;

/// Rounds to single precision first, so that a copy of the data in either precision is recognized.
double compute_digest(ConstRows rows) {
  std::vector<float> values(rows.rows * rows.cols);
  std::transform(rows.data, rows.data + values.size(), values.begin(), [](double value) {
    constexpr double limit = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -limit, limit)) + 0.0F; // Maps -0 to +0.
  });
  return Digest()
      .add(std::string_view(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(float)))
      .to_double();
}

/// Returns the output of a process over one trial, for a constant input.
Array run_process(const TrainingProblem& problem, const ProcessOp& op, Index stream_index) {
  // A process with its own seed derives its stream from the trial index. Any other gets a fixed
  // index, so that a plug-in that cycles through stored data is not classified as random.
  const ProcessContext context{.dt = problem.plan.dt,
                               .size_in = op.in.size,
                               .size_out = problem.plan.signals[op.out].size,
                               .trial = op.process.to_string().contains("seed=") ? stream_index : 0,
                               .random = op.random.child(stream_index)};
  const auto runner = op.process->start(context);
  std::vector<double> state(runner->state_size());
  const Array input = Array::filled({problem.step_count, context.size_in}, 1);
  Array output = Array::zeros({problem.step_count, context.size_out});
  runner->run({.input = input.matrix(), .output = output.edit_matrix(), .state = state});
  return output;
}

/// Returns whether `operation` is a node's process whose output depends on the trial's random
/// stream. This is measured, so that it holds for plug-ins too. Callbacks with hidden state are not
/// run.
bool is_random_input(const TrainingProblem& problem, const Operation& operation) {
  const auto* op = operation.as<ProcessOp>();
  if (op == nullptr || operation.owner.kind != Kind::node || operation.has_callback() ||
      dynamic_cast<const RecordingModel*>(&*op->process) != nullptr) {
    return false;
  }
  const Array first = run_process(problem, *op, 0);
  for (Index stream_index = 1; stream_index < compared_trial_count; ++stream_index) {
    if (!(run_process(problem, *op, stream_index) == first)) {
      return true;
    }
  }
  return false;
}

bool depends_on_random_input(const TrainingProblem& problem, const SignalSlice& slice) {
  const std::vector<bool> is_upstream = problem.find_upstream_operations(slice);
  for (Index id = 0; id < std::ssize(is_upstream); ++id) {
    if (is_upstream[id] && is_random_input(problem, problem.plan.operations[id])) {
      return true;
    }
  }
  return false;
}

/// Returns the indices of the sources that identify a trial: those with a recording for each trial,
/// and of these the inputs, if there are any. Targets, such as class labels, recur in held-out
/// data.
std::vector<Index> find_identifying_sources(const DataSet& data_set) {
  std::vector<Index> inputs;
  std::vector<Index> targets;
  for (Index index = 0; index < std::ssize(data_set.sources); ++index) {
    const RecordingSource& source = data_set.sources[index];
    if (source.info.recording_count == data_set.get_recording_count()) {
      (source.affects_output ? inputs : targets).push_back(index);
    }
  }
  return inputs.empty() ? targets : inputs;
}

} // namespace

HeldOutTracker::HeldOutTracker(const TrainingProblem& problem, const NamedArrays* saved)
    : problem_(problem), is_trained_(problem.data_set.get_recording_count()) {
  if (saved == nullptr) {
    inherited_digests_.emplace();
  } else if (const auto found = saved->find(trained_recordings_key);
             found != saved->end() && found->second.is_finite()) {
    inherited_digests_.emplace(found->second.values().begin(), found->second.values().end());
  }
}

void HeldOutTracker::mark_trained(Trials trials) {
  const Index recording_count = std::ssize(is_trained_);
  for (Index offset = 0; offset < std::min(trials.count, recording_count); ++offset) {
    is_trained_[(trials.first + offset) % recording_count] = true;
  }
}

Index HeldOutTracker::count_held_out(Trials trials) const {
  const DataSet& data_set = problem_.data_set;
  const Index recording_count = data_set.get_recording_count();
  // With a random target, every trial is new, even if an input is a single fixed recording.
  if (recording_count == 1 && depends_on_random_input(problem_, problem_.target)) {
    return trials.count;
  }
  if (data_set.sources.empty()) {
    return depends_on_random_input(problem_, problem_.output) ? trials.count : 0;
  }
  if (!inherited_digests_) {
    return 0;
  }
  const std::vector<double> trained = list_trained_digests();
  const std::vector<Index> sources = find_identifying_sources(data_set);
  Index count = 0;
  for (Index trial = trials.first; trial < trials.first + trials.count; ++trial) {
    const auto is_new = [&](Index source) {
      return !std::ranges::binary_search(trained, get_digests()[source][trial % recording_count]);
    };
    count += std::ranges::any_of(sources, is_new) ? 1 : 0;
  }
  return count;
}

void HeldOutTracker::save(NamedArrays& arrays) const {
  if (inherited_digests_) {
    const std::vector<double> trained = list_trained_digests();
    arrays[trained_recordings_key] = Array::from({std::ssize(trained)}, trained);
  }
}

const std::vector<std::vector<double>>& HeldOutTracker::get_digests() const {
  if (digests_.empty()) {
    for (const RecordingSource& source : problem_.data_set.sources) {
      std::vector<double>& digests = digests_.emplace_back();
      for (Index index = 0; index < source.info.recording_count; ++index) {
        digests.push_back(compute_digest(source.model->get_recording(index)));
      }
    }
  }
  return digests_;
}

std::vector<double> HeldOutTracker::list_trained_digests() const {
  std::vector<double> trained = inherited_digests_.value();
  for (std::size_t index = 0; index < is_trained_.size(); ++index) {
    if (is_trained_[index]) {
      for (const std::vector<double>& digests : get_digests()) {
        trained.push_back(digests[index % digests.size()]);
      }
    }
  }
  std::ranges::sort(trained);
  trained.erase(std::ranges::unique(trained).begin(), trained.end());
  return trained;
}

} // namespace nef::train
