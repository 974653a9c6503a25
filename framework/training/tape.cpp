#include "framework/training/tape.hpp"

namespace nef::train {
namespace {

/// Returns the number of steps stored for each storage signal: one initial step of zeros, the
/// trial's steps, and the maximum `step_offset` of its aliases.
std::map<Index, Index> count_stored_steps(const TrainingProblem& problem) {
  std::map<Index, Index> steps;
  for (const StorageAlias& alias : problem.storage_aliases) {
    if (alias.storage_signal != invalid_index) {
      steps[alias.storage_signal] =
          std::max(steps[alias.storage_signal], 1 + problem.step_count + alias.step_offset);
    }
  }
  return steps;
}

bool has_slopes(const TrainingProblem& problem, Index signal) {
  const auto* neurons = problem.plan.operations[problem.writers[signal]].as<NeuronOp>();
  return neurons != nullptr &&
         std::ranges::find(neurons->exported_variables, signal, &NeuronOp::ExportedVariable::out)
                 ->name == "output";
}

} // namespace

template <class T>
Tape<T>::Tape(const TrainingProblem& problem, Index trial_count)
    : problem_(problem), trial_count_(trial_count) {
  for (const auto& [signal, steps] : count_stored_steps(problem)) {
    allocate(signal, steps);
  }
}

template <class T> double Tape<T>::get_bytes_per_trial(const TrainingProblem& problem) {
  double values = 0;
  for (const auto& [signal, steps] : count_stored_steps(problem)) {
    if (problem.writers[signal] != invalid_index) {
      const double copy_count = 1 + problem.requires_gradient[signal] + has_slopes(problem, signal);
      values += copy_count * steps * Matrix<T>::compute_stride(problem.plan.signals[signal].size);
    }
  }
  return values * sizeof(T);
}

template <class T> void Tape<T>::allocate(Index signal, Index steps) {
  const Signal& data = problem_.plan.signals[signal];
  if (problem_.writers[signal] == invalid_index) {
    values_[signal] = Matrix<T>(1, data.size);
    std::ranges::copy(data.constant.values(), values_[signal].get_view().data);
    return;
  }
  values_[signal] = Matrix<T>(steps * trial_count_, data.size);
  if (problem_.requires_gradient[signal]) {
    gradients_[signal] = values_[signal];
  }
  if (has_slopes(problem_, signal)) {
    slopes_[signal] = values_[signal];
  }
  const Operation& writer = problem_.plan.operations[problem_.writers[signal]];
  if (writer.as<SumOp>() != nullptr || writer.as<MatrixOp>() != nullptr ||
      writer.as<ScaleOp>() != nullptr) {
    sums_.push_back(&values_[signal]);
  }
}

template <class T> TapeView<T> Tape<T>::make_view(SignalMatrices& store, const SignalSlice& slice) {
  const StorageAlias alias = slice ? problem_.storage_aliases[slice.signal] : StorageAlias{};
  const auto found = store.find(alias.storage_signal);
  if (found == store.end() || (&store == &gradients_ && !problem_.has_gradient(slice))) {
    return {.trial_count = trial_count_};
  }
  RowsOf<T> rows = found->second.get_view().slice_cols(slice.start, slice.size);
  if (problem_.writers[slice.signal] == invalid_index) {
    rows.stride = 0;
  }
  const Index first_step = alias.step_offset + (slice.is_delayed ? 0 : 1);
  return {rows.slice_rows(first_step * trial_count_, problem_.step_count * trial_count_),
          trial_count_};
}

template <class T> void Tape<T>::clear_sums() {
  for (Matrix<T>* sum : sums_) {
    sum->clear();
  }
}

template <class T> void Tape<T>::clear_gradients() {
  for (auto& gradient : gradients_) {
    gradient.second.clear();
  }
}

template class Tape<float>;
template class Tape<double>;

} // namespace nef::train
