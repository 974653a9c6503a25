#pragma once

#include "framework/kernels/padded_matrix.hpp"
#include "framework/training/training_problem.hpp"

#include <map>

namespace nef::train {

/// A view of a signal slice over all steps of a group of trials. The row index is
/// step * `trial_count` + trial.
template <class T> struct TapeView {
  RowsOf<T> rows{}; ///< `rows.data` is null if the tape does not store the slice.
  Index trial_count = 1;

  explicit operator bool() const { return rows.data != nullptr; }
  RowsOf<T> operator[](StepRange steps) const {
    return rows.slice_rows(steps.first * trial_count, steps.count * trial_count);
  }
  RowsOf<T> at(Index step) const { return (*this)[{step, 1}]; }
};

/// The values and gradients of every signal that the loss needs, for one group of trials.
template <class T> class Tape {
public:
  Tape(const TrainingProblem& problem, Index trial_count);
  static double get_bytes_per_trial(const TrainingProblem& problem);

  Index get_trial_count() const { return trial_count_; }
  SignalSlice get_full_slice(Index signal) const {
    return {signal, 0, signal == invalid_index ? 0 : problem_.plan.signals[signal].size};
  }
  TapeView<T> get_values(const SignalSlice& slice) { return make_view(values_, slice); }
  TapeView<T> get_gradients(const SignalSlice& slice) { return make_view(gradients_, slice); }
  /// Returns the rate curve slopes if `slice` is a neuron output, otherwise an empty view.
  TapeView<T> get_slopes(const SignalSlice& slice) { return make_view(slopes_, slice); }

  /// Zeroes the values that operations accumulate into.
  void clear_sums();
  void clear_gradients();

private:
  using SignalMatrices = std::map<Index, Matrix<T>>; ///< Keyed by `StorageAlias::storage_signal`.

  void allocate(Index signal, Index steps);
  TapeView<T> make_view(SignalMatrices& store, const SignalSlice& slice);

  const TrainingProblem& problem_;
  Index trial_count_;
  SignalMatrices values_;
  SignalMatrices gradients_;
  SignalMatrices slopes_;
  std::vector<Matrix<T>*> sums_;
};

} // namespace nef::train
