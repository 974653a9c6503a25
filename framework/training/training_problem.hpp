#pragma once

#include "framework/plan/plan.hpp"
#include "framework/training/data_set.hpp"

#include <nef/training.hpp>

#include <vector>

namespace nef::train {

/// Operations in the order in which they run.
struct ScheduleSegment {
  std::vector<Index> operations{};
  bool is_stepwise = false; ///< If false, each operation processes all steps in one call.
};

/// The storage of a signal's values and gradients: that of `storage_signal`, `step_offset` steps
/// later. A signal that is read only by a sum is accumulated directly into the storage of that sum.
struct StorageAlias {
  Index storage_signal = invalid_index; ///< Invalid if the loss does not depend on the signal.
  Index step_offset = 0;
};

/// A range of consecutive steps. Step indices start at 0.
struct StepRange {
  Index first = 0;
  Index count = 0;
};

/// The part of an unfolded plan that the loss depends on. It does not depend on precision.
struct TrainingProblem {
  /// Throws ModelError if the recordings are inconsistent, or no step contributes to the loss.
  /// `check_operations` makes the remaining checks.
  TrainingProblem(const BuiltModel& built, const NamedArrays* saved, const Training& training);

  const Object& get_owner(const Operation& operation) const {
    return plan.get_object(operation.owner);
  }
  bool has_gradient(const SignalSlice& slice) const {
    return slice && requires_gradient[slice.signal];
  }
  /// Returns, for each operation, whether the signal of `slice` depends on it.
  std::vector<bool> find_upstream_operations(const SignalSlice& slice) const;

  Plan plan;
  DataSet data_set{};
  Index step_count = 0;
  SignalSlice output{};
  SignalSlice target{};
  std::vector<StepRange> loss_ranges{}; ///< The steps that contribute to the loss.
  Index loss_value_count = 0;           ///< The number of squared errors per trial.

  std::vector<ScheduleSegment> segments{};
  std::vector<Index> parameters{}; ///< The matrices that are trained, largest first.
  bool has_callback = false;       ///< If true, trials must run in order, on the calling thread.

  // Indexed by signal.
  std::vector<Index> writers{};
  std::vector<bool> requires_gradient{}; ///< Whether the signal depends on a trained parameter.
  std::vector<StorageAlias> storage_aliases{};
};

/// Throws ModelError for each operation that the forward pass cannot run. If `needs_gradient`, also
/// for each that has no derivative, and if no parameter affects the loss.
void check_operations(const TrainingProblem& problem, const Training& training,
                      bool needs_gradient);

} // namespace nef::train
