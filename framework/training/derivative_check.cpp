#include "framework/training/expression_gradient.hpp"
#include "framework/training/training_problem.hpp"

#include <nef/expression.hpp>

#include <fmt/core.h>

#include <set>

namespace nef::train {
namespace {

class DifferentiabilityChecker {
public:
  DifferentiabilityChecker(const TrainingProblem& problem, bool needs_gradient)
      : problem_(problem), needs_gradient_(needs_gradient) {
    for (const Operation& operation : problem.plan.operations) {
      if (const auto* learn = operation.as<LearnOp>()) {
        learning_operations_.try_emplace(learn->matrix, &operation);
      }
    }
  }

  void visit(const Operation& operation) {
    std::visit([&](const auto& op) { check(op, operation); }, operation.action);
  }

  void throw_collected_errors() const {
    if (!diagnostics_.empty()) {
      throw ModelError(diagnostics_);
    }
  }

private:
  template <class Op> void check(const Op& /*op*/, const Operation& /*operation*/) {}

  void check(const FunctionOp& op, const Operation& operation) {
    if (!needs_gradient_ || !problem_.has_gradient(op.in) || !op.function->uses_input()) {
      return;
    }
    const char* key = operation.owner.kind == Kind::node ? "output" : "function";
    const auto* expression = op.function.as<Expression>();
    if (expression == nullptr) {
      add_error(problem_.get_owner(operation), key,
                "a callback has no derivative for training; use an expression");
    } else if (is_piecewise_constant(expression->compile(op.in.size))) {
      add_error(problem_.get_owner(operation), key,
                fmt::format("'{}' is piecewise constant, so has no derivative for training; use a "
                            "smooth function, such as tanh",
                            expression->text()));
    }
  }

  void check(const ProcessOp& op, const Operation& operation) {
    if (needs_gradient_ && problem_.has_gradient(op.in)) {
      add_error(problem_.get_owner(operation), "output",
                fmt::format("the process {} has no derivative for training; use an expression, or "
                            "an input that does not depend on trainable parameters",
                            op.process.name()));
    }
  }

  void check(const MatrixOp& op, const Operation& /*operation*/) {
    if (const auto found = learning_operations_.find(op.matrix);
        found != learning_operations_.end()) {
      const std::string_view rule = found->second->as<LearnOp>()->type.name();
      add_error(problem_.get_owner(*found->second), "learning_rule_type",
                fmt::format("the learning rule {} has no derivative for training; remove "
                            "learning_rule_type, or replace the rule with trainable",
                            rule));
    }
  }

  void check(const LearnOp& /*op*/, const Operation& operation) {
    add_error(problem_.get_owner(operation), "learning_rule_type",
              "the loss cannot depend on a learning rule's state; probe a signal instead");
  }

  void check(const SnapshotOp& /*op*/, const Operation& operation) {
    add_error(problem_.get_owner(operation), "attr",
              "the loss cannot depend on a probe of weights; probe a signal instead");
  }

  void check(const NeuronOp& op, const Operation& operation) {
    const NeuronType& type = problem_.plan.tunings[operation.owner.id].neuron_type;
    if (!as_rate_type(type)->state().empty()) {
      add_error(problem_.get_owner(operation), "neuron_type",
                fmt::format("the rate of {} neurons depends on their state, and has no derivative "
                            "for training; use a type with a stateless rate curve, such as LIF",
                            type.name()));
    }
    for (const NeuronOp::ExportedVariable& exported : op.exported_variables) {
      const bool is_required =
          problem_.storage_aliases[exported.out].storage_signal != invalid_index;
      if (is_required && exported.name != "output" && exported.name != "input") {
        add_error(problem_.get_owner(operation), "neuron_type",
                  fmt::format("training uses the neurons' rate curve, which has no variable '{}'; "
                              "probe their output or input for the loss",
                              exported.name));
      }
    }
  }

  void add_error(const Object& object, const char* key, std::string message) {
    if (rejected_objects_.insert(&object).second) {
      diagnostics_.push_back(
          object.make_diagnostic(ErrorCode::unsupported, std::move(message), key));
    }
  }

  const TrainingProblem& problem_;
  bool needs_gradient_;
  std::map<Index, const Operation*>
      learning_operations_; ///< Keyed by the index of the learned matrix.
  std::set<const Object*> rejected_objects_;
  std::vector<Diagnostic> diagnostics_;
};

} // namespace

void check_operations(const TrainingProblem& problem, const Training& training,
                      bool needs_gradient) {
  DifferentiabilityChecker checker(problem, needs_gradient);
  for (const ScheduleSegment& segment : problem.segments) {
    for (const Index id : segment.operations) {
      checker.visit(problem.plan.operations[id]);
    }
  }
  checker.throw_collected_errors();
  if (needs_gradient && problem.parameters.empty()) {
    throw ModelError(
        ErrorCode::missing_value,
        fmt::format("no trainable parameter affects '{}'; set 'trainable: true' on an upstream "
                    "connection, or 'trainable: [bias, encoders]' on an upstream ensemble",
                    training.loss.output),
        "loss")
        .with_context("train", training.origin.get());
  }
}

} // namespace nef::train
