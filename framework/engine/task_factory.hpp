#pragma once

#include "framework/engine/compiled_model.hpp"
#include "framework/engine/first_failure.hpp"

#include <map>

namespace nef {

/// The settings of a learning rule that a host can change during a run.
struct RuleControl {
  double learning_rate = 0;
  bool is_enabled = true;
};

/// The state that the tasks of one simulation share with each other and with the host.
struct TaskContext {
  const CompiledModel& model;
  const Plan& plan = model.plan;
  std::optional<Index> noise_seed{};

  FirstFailure first_failure{};
  Arena neuron_state_arena{};
  std::map<Index, DenseMatrix<double>> plastic_matrices{}; ///< Key: index in Plan::matrices.
  std::vector<std::span<double>> input_buffers{};          ///< Per node; empty unless External.
  std::map<std::pair<Index, Index>, RuleControl> rules{};  ///< Key: (connection, rule).

  /// Returns `planned_stream`, or the stream of `object` under `noise_seed` if that is set.
  Random get_noise_stream(const Object& object, const Random& planned_stream) const {
    return noise_seed ? Random(*noise_seed).child("noise").child(object.path) : planned_stream;
  }
  /// Returns matrix `id` after flushing its pending updates. The entries are current until the next
  /// step.
  DenseMatrix<double>& get_plastic_matrix(Index id) {
    DenseMatrix<double>& matrix = plastic_matrices.at(id);
    flush_pending_updates(matrix);
    return matrix;
  }
};

using Operations = std::span<const Operation* const>;

// Each function packs the operations of one kind from one phase, and appends their task factories.
void compile_sums(CompiledPhase& phase, Operations operations, const Plan& plan);
void compile_neurons(CompiledPhase& phase, Operations operations, CompiledModel& model);

void add_product_tasks(Tasks& tasks, const MatrixOp& product, TaskContext& context);
std::unique_ptr<Task> make_task(const ScaleOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const FilterOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const TransformOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const FunctionOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const ProcessOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const LearnOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const CommitOp& op, const Operation& operation,
                                TaskContext& context);
std::unique_ptr<Task> make_task(const SnapshotOp& op, const Operation& operation,
                                TaskContext& context);

/// The offset and size of a signal slice within a frame.
struct FrameSlice {
  Index offset = 0;
  Index size = 0;

  FrameSlice(const Plan& plan, const SignalSlice& slice)
      : offset(slice ? plan.get_offset(slice) : 0), size(slice.size) {}
  FrameSlice(const Plan& plan, Index signal)
      : offset(plan.get_offset(signal)), size(plan.signals[signal].size) {}
  Rows get_rows(const StepBlock& steps) const { return steps.get_signal(offset, size); }
};

} // namespace nef
