#include "framework/engine/floating_point.hpp"
#include "framework/engine/task_factory.hpp"
#include "framework/graph/external.hpp"

#include <fmt/core.h>

namespace nef {
namespace {

/// Runs a function or a process, either of which may throw or produce non-finite values.
class SourceTask : public Task {
public:
  template <class Op>
  SourceTask(const Op& op, const Operation& operation, TaskContext& context)
      : in_(context.plan, op.in), out_(context.plan, op.out),
        owner_(context.plan.get_object(operation.owner)), first_failure_(context.first_failure),
        dt_(context.plan.dt), has_callback_(operation.has_callback()) {}

  void run(const StepBlock& steps) final {
    if (has_callback_) {
      run_callback(steps);
    } else if (!try_produce_output(steps, steps.count == 1) && steps.count > 1) {
      // Retry one step at a time to identify the failing step.
      for (Index row = 0; row < steps.count && try_produce_output(steps.get_single_step(row), true);
           ++row) {
      }
    }
  }

  double estimate_cost() const override { return 10 + static_cast<double>(out_.size); }
  bool has_callback() const final { return has_callback_; }

protected:
  virtual void produce_output(Index first_step, ConstRows in, Rows out) = 0;

  const Object& get_owner() const { return owner_; }
  double get_step_time(Index step) const { return static_cast<double>(step) * dt_; }

private:
  /// Runs the callback once per step. Never passes it a non-finite input or calls it after a
  /// failure.
  void run_callback(const StepBlock& steps) {
    const DenormalMode mode(false);
    for (Index row = 0; row < steps.count && steps.first + row < first_failure_.get_step(); ++row) {
      if (are_all_finite(in_.get_rows(steps)[row])) {
        try_produce_output(steps.get_single_step(row), true);
      } else {
        first_failure_.record_failure(steps.first + row);
      }
    }
  }

  /// Returns false if `produce_output` throws, and records the exception if `records_failure`.
  /// Always records a non-finite output as a failure.
  bool try_produce_output(const StepBlock& steps, bool records_failure) {
    const Rows out = out_.get_rows(steps);
    try {
      produce_output(steps.first, in_.get_rows(steps), out);
    } catch (...) {
      if (records_failure) {
        first_failure_.record_failure(steps.first, translate_current_exception(steps.first));
      }
      return false;
    }
    for (Index row = 0; row < out.rows; ++row) {
      if (!are_all_finite(out[row])) {
        first_failure_.record_failure(steps.first + row);
        break;
      }
    }
    return true;
  }

  /// Returns the current exception. Converts a ModelError to a SimulationError with the owner's
  /// path and the time of `step`; other exceptions are unchanged.
  std::exception_ptr translate_current_exception(Index step) const {
    try {
      throw;
    } catch (const ModelError& error) {
      const Diagnostic& cause = error.faults().front();
      return std::make_exception_ptr(SimulationError(
          owner_.make_diagnostic(
              cause.code, fmt::format("at t = {:.12g}, {}", get_step_time(step), cause.message),
              cause.key),
          get_step_time(step)));
    } catch (...) {
      return std::current_exception();
    }
  }

  FrameSlice in_;
  FrameSlice out_;
  const Object& owner_;
  FirstFailure& first_failure_;
  double dt_;
  bool has_callback_;
};

class FunctionTask final : public SourceTask {
public:
  FunctionTask(const FunctionOp& op, const Operation& operation, TaskContext& context)
      : SourceTask(op, operation, context), op_(op),
        times_(operation.owner.kind == Kind::node ? context.model.options.block_steps : 0) {
    reset(context);
  }

  /// Binds the function again, which restores the captured variables of a lambda.
  void reset(TaskContext& context) override {
    evaluator_ = get_owner().with_error_context([&] {
      return op_.function->bind(op_.in.size, context.plan.signals[op_.out].size, context.plan.dt);
    });
  }

private:
  void produce_output(Index first_step, ConstRows in, Rows out) override {
    const std::span times = std::span(times_).first(times_.empty() ? 0 : out.rows);
    for (Index row = 0; row < std::ssize(times); ++row) {
      times[row] = get_step_time(first_step + row);
    }
    evaluator_->evaluate(times, in, out);
  }

  const FunctionOp& op_;
  std::unique_ptr<Evaluator> evaluator_;
  std::vector<double> times_;
};

class ProcessTask final : public SourceTask {
public:
  ProcessTask(const ProcessOp& op, const Operation& operation, TaskContext& context)
      : SourceTask(op, operation, context), op_(op),
        node_(operation.owner.kind == Kind::node ? operation.owner.id : invalid_index) {
    reset(context);
  }

  void reset(TaskContext& context) override {
    runner_ = get_owner().with_error_context([&] {
      return op_.process->start({.dt = context.plan.dt,
                                 .size_in = op_.in.size,
                                 .size_out = context.plan.signals[op_.out].size,
                                 .random = context.get_noise_stream(get_owner(), op_.random)});
    });
    external_ = dynamic_cast<ExternalRunner*>(runner_.get());
    if (external_ != nullptr && node_ != invalid_index) {
      context.input_buffers[node_] = external_->get_input_buffer();
    }
    state_.assign(runner_->state_size(), 0.0);
  }

  void serialize(StateArchive& archive) override {
    const std::string name = get_owner().path + "/process";
    if (!op_.is_state_optional || archive.can_serialize(name)) {
      archive.serialize(name, external_ != nullptr ? external_->get_input_buffer() : state_);
    }
  }

private:
  void produce_output(Index first_step, ConstRows in, Rows out) override {
    runner_->run({first_step, in, out, state_});
  }

  const ProcessOp& op_;
  Index node_; ///< The owner's ID, if the owner is a node.
  std::unique_ptr<ProcessRunner> runner_;
  std::vector<double> state_;
  ExternalRunner* external_ = nullptr;
};

} // namespace

std::unique_ptr<Task> make_task(const FunctionOp& op, const Operation& operation,
                                TaskContext& context) {
  return std::make_unique<FunctionTask>(op, operation, context);
}

std::unique_ptr<Task> make_task(const ProcessOp& op, const Operation& operation,
                                TaskContext& context) {
  return std::make_unique<ProcessTask>(op, operation, context);
}

} // namespace nef
