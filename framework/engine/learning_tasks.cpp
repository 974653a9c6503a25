#include "framework/engine/matrix_updater.hpp"
#include "framework/engine/task_factory.hpp"

#include <nef/rule_state.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

class LearnTask final : public Task {
public:
  LearnTask(const LearnOp& op, const Owner& owner, TaskContext& context)
      : rule_(*op.type),
        name_(fmt::format("{}/rule{}", context.plan.get_object(owner).path, op.rule)),
        control_(context.rules[{owner.id, op.rule}]),
        updater_(context.get_plastic_matrix(op.matrix),
                 context.get_plastic_matrix(op.delta == invalid_index ? op.matrix : op.delta),
                 op.columns, op.is_sparsely_read),
        shape_{context.get_plastic_matrix(op.matrix).layout.rows, op.columns.size()},
        dt_(context.plan.dt), in_(context.plan, op.in), traces_(op.traces.size()),
        encoder_scale_(op.encoder_scale.values()), scratch_(2 * (shape_.rows + shape_.cols)) {
    reset(context);
    cost_ = 20 + estimate_update_cost(context.get_plastic_matrix(op.matrix)) +
            0.1 * static_cast<double>(state_.size());
    for (const SignalSlice& trace : op.traces) {
      trace_slices_.emplace_back(context.plan, trace);
    }
    if (op.state_before != invalid_index) {
      state_before_.emplace(context.plan, op.state_before);
    }
    if (op.state_after != invalid_index) {
      state_after_.emplace(context.plan, op.state_after);
    }
  }

  void run(const StepBlock& steps) override {
    updater_.set_thread_pool(steps.pool);
    for (Index row = 0; row < steps.count; ++row) {
      for (std::size_t i = 0; i < traces_.size(); ++i) {
        traces_[i] = trace_slices_[i].get_rows(steps)[row];
      }
      const LearningStep step{updater_,
                              shape_,
                              dt_,
                              control_.learning_rate,
                              traces_,
                              in_.get_rows(steps)[row],
                              encoder_scale_,
                              state_values_,
                              scratch_};
      const auto export_state = [&](const std::optional<FrameSlice>& slice) {
        if (slice) {
          dynamic_cast<const ProbeableState&>(rule_).show_state(step, slice->get_rows(steps)[row]);
        }
      };
      export_state(state_before_);
      if (control_.is_enabled) {
        rule_.learn(step);
      }
      export_state(state_after_);
    }
  }

  double estimate_cost() const override { return cost_; }
  bool is_parallelizable() const override { return updater_.is_parallelizable(); }

  void reset(TaskContext& /*context*/) override {
    control_ = {.learning_rate = rule_.initial_learning_rate()};
    state_ = rule_.initial_state(shape_, dt_);
    state_values_ = state_.edit();
  }

  /// Saves or restores the rule's state. The saved learning rate is restored only if the host
  /// overrode it, so a run can resume with a model that has a different rate.
  void serialize(StateArchive& archive) override {
    const bool is_rate_overridden = control_.learning_rate != rule_.initial_learning_rate();
    std::array control{control_.is_enabled ? 1.0 : 0.0, is_rate_overridden ? 1.0 : 0.0,
                       control_.learning_rate};
    archive.serialize(name_ + "/control", control);
    control_ = {control[1] != 0 ? control[2] : rule_.initial_learning_rate(), control[0] != 0};
    archive.serialize(name_ + "/inner", state_values_);
  }

private:
  const LearningRuleModel& rule_;
  std::string name_;
  RuleControl& control_;
  MatrixUpdater updater_;
  LearningShape shape_;
  double dt_;
  FrameSlice in_;
  std::optional<FrameSlice> state_before_;
  std::optional<FrameSlice> state_after_;
  std::vector<FrameSlice> trace_slices_;
  std::vector<std::span<const double>> traces_;
  std::span<const double> encoder_scale_;
  Array state_;
  std::span<double> state_values_;
  std::vector<double> scratch_;
  double cost_ = 0;
};

class CommitTask final : public Task {
public:
  CommitTask(const CommitOp& op, TaskContext& context)
      : matrix_(context.get_plastic_matrix(op.matrix)) {
    for (const Index delta : op.deltas) {
      deltas_.emplace_back(context.get_plastic_matrix(delta).entries);
    }
  }

  void run(const StepBlock& /*steps*/) override {
    for (const std::span<double> delta : deltas_) {
      std::ranges::transform(matrix_.entries, delta, matrix_.entries.begin(), std::plus());
      std::ranges::fill(delta, 0.0);
    }
  }
  double estimate_cost() const override {
    return 2 * estimate_update_cost(matrix_) * static_cast<double>(deltas_.size());
  }

private:
  DenseMatrix<double>& matrix_;
  std::vector<std::span<double>> deltas_;
};

class SnapshotTask final : public Task {
public:
  SnapshotTask(const SnapshotOp& op, TaskContext& context)
      : matrix_(context.get_plastic_matrix(op.matrix)), out_(context.plan, op.out),
        sampling_(op.sampling) {}

  void run(const StepBlock& steps) override {
    for (Index row = 0; row < steps.count; ++row) {
      if (sampling_.is_sample_step(steps.first + row) || steps.first + row == steps.final_step) {
        matrix_.copy_to(out_.get_rows(steps)[row].data());
      }
    }
  }
  double estimate_cost() const override {
    return sampling_.is_every_step() ? 8 * estimate_update_cost(matrix_) : 5;
  }

private:
  const DenseMatrix<double>& matrix_;
  FrameSlice out_;
  Sampling sampling_;
};

} // namespace

std::unique_ptr<Task> make_task(const LearnOp& op, const Operation& operation,
                                TaskContext& context) {
  return std::make_unique<LearnTask>(op, operation.owner, context);
}

std::unique_ptr<Task> make_task(const CommitOp& op, const Operation& /*operation*/,
                                TaskContext& context) {
  return std::make_unique<CommitTask>(op, context);
}

std::unique_ptr<Task> make_task(const SnapshotOp& op, const Operation& /*operation*/,
                                TaskContext& context) {
  return std::make_unique<SnapshotTask>(op, context);
}

} // namespace nef
