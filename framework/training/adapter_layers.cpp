#include "framework/engine/floating_point.hpp"
#include "framework/kernels/filter.hpp"
#include "framework/training/expression_gradient.hpp"
#include "framework/training/layer.hpp"

#include <nef/expression.hpp>

#include <fmt/core.h>

#include <optional>

namespace nef::train {
namespace {

/// One time step of a group of trials. `in` and `out` are contiguous, with one row per trial.
struct AdapterStep {
  Index number = 1;
  double time = 0;
  Rows in{};
  Rows out{};
};

/// The operation that an OperatorAdapterLayer runs, in double precision for any tape precision.
class OperatorAdapter {
public:
  virtual ~OperatorAdapter() = default;

  virtual void start(Trials /*trials*/) {}
  virtual void forward(const AdapterStep& step) = 0;
  /// Reads the output gradient from `step.out`, and replaces the input in `step.in` with its
  /// gradient.
  virtual void backward(const AdapterStep& /*step*/) {}
};

/// A linear filter's gradient is the same filter, run backward in time.
class FilterAdapter final : public OperatorAdapter {
public:
  FilterAdapter(const FilterOp& op, Index step_count, Index trial_count)
      : filter_(op.filter), step_count_(step_count),
        state_(get_filter_state_size(filter_, trial_count * op.in.size)), reverse_state_(state_) {}

  void start(Trials /*trials*/) override {
    std::ranges::fill(state_, 0.0);
    std::ranges::fill(reverse_state_, 0.0);
  }
  void forward(const AdapterStep& step) override {
    run_filter(filter_, step.number, flatten_rows(step.in), flatten_rows(step.out), state_);
  }
  void backward(const AdapterStep& step) override {
    run_filter(filter_, step_count_ + 1 - step.number, flatten_rows(step.out),
               flatten_rows(step.in), reverse_state_);
  }

private:
  static Rows flatten_rows(Rows rows) { return {rows.data, 1, rows.rows * rows.cols, 0}; }

  const DiscreteFilter& filter_;
  Index step_count_;
  std::vector<double> state_;
  std::vector<double> reverse_state_;
};

class TransformAdapter final : public OperatorAdapter {
public:
  TransformAdapter(const TransformOp& op, Index size_out)
      : operator_(op.type->make_operator({size_out, op.in.size}, op.weights)) {}

  void forward(const AdapterStep& step) override { operator_->apply(step.in, step.out); }
  void backward(const AdapterStep& step) override {
    operator_->apply_transposed(step.out, step.in);
  }

private:
  std::unique_ptr<LinearOperator> operator_;
};

class FunctionAdapter final : public OperatorAdapter {
public:
  FunctionAdapter(const FunctionOp& op, Index size_out, double dt, Index time_count)
      : evaluator_(op.function->bind(op.in.size, size_out, dt)), times_(time_count) {
    if (const auto* expression = op.function.as<Expression>()) {
      gradient_.emplace(expression->compile(op.in.size), dt);
    }
  }

  void forward(const AdapterStep& step) override {
    std::ranges::fill(times_, step.time);
    evaluator_->evaluate(times_, step.in, step.out);
  }

  /// Writes a zero gradient for a function that is not an Expression: `check_operations` accepts
  /// such a function only if it ignores its input.
  void backward(const AdapterStep& step) override {
    for (Index row = 0; row < step.in.rows; ++row) {
      if (gradient_) {
        gradient_->compute_input_gradient(step.time, step.in[row], step.out[row]);
      } else {
        std::ranges::fill(step.in[row], 0.0);
      }
    }
  }

private:
  std::unique_ptr<Evaluator> evaluator_;
  std::optional<ExpressionGradient> gradient_;
  std::vector<double> times_;
};

class ProcessAdapter final : public OperatorAdapter {
public:
  ProcessAdapter(const ProcessOp& op, Index size_out, double dt, Index trial_count)
      : op_(op), context_{.dt = dt, .size_in = op.in.size, .size_out = size_out},
        trial_processes_(trial_count) {}

  void start(Trials trials) override {
    for (Index i = 0; i < std::ssize(trial_processes_); ++i) {
      const Index trial = trials.first + std::min(i, trials.count - 1);
      context_.trial = trial;
      context_.random = trial == 0 ? op_.random : op_.random.child("trial").child(trial);
      trial_processes_[i].runner = op_.process->start(context_);
      trial_processes_[i].state.assign(trial_processes_[i].runner->state_size(), 0.0);
    }
  }

  void forward(const AdapterStep& step) override {
    for (Index i = 0; i < std::ssize(trial_processes_); ++i) {
      trial_processes_[i].runner->run({step.number, step.in.slice_rows(i, 1),
                                       step.out.slice_rows(i, 1), trial_processes_[i].state});
    }
  }

private:
  struct TrialProcess {
    std::unique_ptr<ProcessRunner> runner;
    std::vector<double> state;
  };

  const ProcessOp& op_;
  ProcessContext context_;
  std::vector<TrialProcess> trial_processes_;
};

std::unique_ptr<OperatorAdapter> make_adapter(const Operation& operation,
                                              const TrainingProblem& problem, Index trial_count) {
  const Index size_out = problem.plan.signals[operation.get_outputs().front()].size;
  const double dt = problem.plan.dt;
  if (const auto* filter = operation.as<FilterOp>()) {
    return std::make_unique<FilterAdapter>(*filter, problem.step_count, trial_count);
  }
  if (const auto* transform = operation.as<TransformOp>()) {
    return std::make_unique<TransformAdapter>(*transform, size_out);
  }
  if (const auto* function = operation.as<FunctionOp>()) {
    return std::make_unique<FunctionAdapter>(*function, size_out, dt,
                                             operation.owner.kind == Kind::node ? trial_count : 0);
  }
  return std::make_unique<ProcessAdapter>(*operation.as<ProcessOp>(), size_out, dt, trial_count);
}

/// Copies each step from the tape to an OperatorAdapter, and copies the result back.
template <class T> class OperatorAdapterLayer final : public Layer<T> {
public:
  OperatorAdapterLayer(const Operation& operation, const SignalSlice& in,
                       const LayerContext<T>& context)
      : adapter_(make_adapter(operation, context.problem, context.tape.get_trial_count())),
        buffers_(context.tape, in, operation.get_outputs().front()),
        owner_(context.problem.get_owner(operation)), dt_(context.problem.plan.dt),
        has_callback_(operation.has_callback()),
        in_(Array::zeros({buffers_.out.trial_count, in.size})),
        out_(Array::zeros({buffers_.out.trial_count, buffers_.out.rows.cols})),
        step_{.in = in_.edit_matrix(), .out = out_.edit_matrix()} {}

  void start(Trials trials) override {
    owner_.with_error_context([&] { adapter_->start(trials); });
  }

  void forward(StepRange steps) override {
    const DenormalMode mode(!has_callback_);
    for (Index step = steps.first; step < steps.first + steps.count; ++step) {
      load_step_input(step);
      owner_.with_error_context([&] { adapter_->forward(step_); });
      // A non-finite output that depends on the parameters is reported later, as a diverged loss.
      if (!buffers_.out_gradient && !are_all_finite(out_.values())) {
        throw SimulationError(
            owner_.make_diagnostic(
                ErrorCode::not_finite,
                fmt::format("the output is not finite at t = {:.12g} of a trial", step_.time)),
            step_.time);
      }
      copy_rows(step_.out, buffers_.out.at(step));
    }
  }

  void backward(StepRange steps) override {
    for (Index step = steps.first + steps.count - 1; step >= steps.first; --step) {
      load_step_input(step);
      copy_rows(buffers_.out_gradient.at(step), step_.out);
      adapter_->backward(step_);
      const RowsOf<T> gradient = buffers_.in_gradient.at(step);
      for (Index row = 0; row < gradient.rows; ++row) {
        for (Index col = 0; col < gradient.cols; ++col) {
          gradient(row, col) += static_cast<T>(step_.in(row, col));
        }
      }
    }
  }

private:
  void load_step_input(Index step) {
    step_.number = step + 1;
    step_.time = static_cast<double>(step + 1) * dt_;
    copy_rows(buffers_.in.at(step), step_.in);
  }

  std::unique_ptr<OperatorAdapter> adapter_;
  LayerBuffers<T> buffers_;
  const Object& owner_;
  double dt_;
  bool has_callback_;
  Array in_;
  Array out_;
  AdapterStep step_;
};

} // namespace

template <class T>
std::unique_ptr<Layer<T>> make_adapter_layer(const Operation& operation,
                                             const LayerContext<T>& context) {
  const std::vector<SignalSlice> inputs = operation.get_inputs();
  return std::make_unique<OperatorAdapterLayer<T>>(
      operation, inputs.empty() ? SignalSlice{} : inputs[0], context);
}

template std::unique_ptr<Layer<float>> make_adapter_layer(const Operation&,
                                                          const LayerContext<float>&);
template std::unique_ptr<Layer<double>> make_adapter_layer(const Operation&,
                                                           const LayerContext<double>&);

} // namespace nef::train
