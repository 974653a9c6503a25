#pragma once

#include "framework/engine/recorder.hpp"
#include "framework/engine/saturation_monitor.hpp"
#include "framework/engine/task_factory.hpp"
#include "framework/engine/task_group.hpp"
#include "framework/engine/threading_autotuner.hpp"

namespace nef {

/// All that changes while a CompiledModel runs, starting at step 0. `model` and `pool` must outlive
/// it, and `pool` must have the model's `thread_count`.
class SimulationState {
public:
  /// If `stores_samples` is false, probes keep only their latest value.
  SimulationState(const CompiledModel& model, ThreadPool& pool, bool stores_samples = true,
                  std::optional<Index> noise_seed = {});
  SimulationState(const SimulationState&) = delete;
  SimulationState& operator=(const SimulationState&) = delete;

  /// Returns to step 0, without packing any fixed parameter again. If a plug-in throws, the state
  /// counts as failed until the next reset.
  void reset(Learned learned, std::optional<Index> noise_seed);

  /// Runs `steps` steps. Throws SimulationError or rethrows a callback's exception, after which
  /// only `reset` allows further steps.
  void advance(Index steps);
  Index get_step_count() const { return step_count_; }
  bool has_failed() const { return context_.first_failure.has_failed(); }

  /// Saves or restores all simulation state except the plastic matrices, and sets the step count to
  /// `step`.
  void serialize(StateArchive& archive, Index step);

  TaskContext& get_context() { return context_; }
  std::vector<Recorder>& get_recorders() { return recorders_; }
  const SaturationMonitor& get_saturation_monitor() const { return saturation_monitor_; }

private:
  void write_constants();
  void run_block(Index count, Index final_step, ThreadPool* pool);
  bool are_values_finite(const StepBlock& steps) const;
  [[noreturn]] void throw_failure(StepBlock steps);

  /// Returns the frame of a block's step `row`. Row -1 holds the filter outputs of the preceding
  /// step.
  double* get_frame(Index row) { return frames_.data() + (row + 1) * stride_; }

  TaskContext context_;
  ThreadPool& pool_;
  ThreadingAutotuner autotuner_;
  Index min_parallel_steps_ = 1; ///< Shorter blocks never use the pool.
  Index stride_;
  AlignedVector<double> frames_;
  std::vector<TaskGroup> stages_;
  std::vector<Recorder> recorders_;
  SaturationMonitor saturation_monitor_;
  Index step_count_ = 0;
  Index last_row_ = -1;
};

} // namespace nef
