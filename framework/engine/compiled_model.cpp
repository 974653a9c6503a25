#include "framework/engine/compiled_model.hpp"

#include "framework/engine/task_factory.hpp"
#include "framework/plan/precision.hpp"

#include <algorithm>

namespace nef {
namespace {

/// Returns the number of steps per block. Longer blocks reuse cached parameters for more steps,
/// until the frames evict the parameters from the cache.
Index choose_block_steps(const Plan& plan) {
  constexpr Index max_block_steps = 128;
  constexpr Index min_frame_budget_bytes = Index{256} << 10U;
  Index parameter_bytes = 0;
  for (const Tuning& tuning : plan.tunings) {
    parameter_bytes += 16 * tuning.gain.size();
  }
  for (const PlanMatrix& matrix : plan.matrices) {
    parameter_bytes += matrix.is_plastic ? 0 : 2 * matrix.values.size();
  }
  const Index steps = std::max(min_frame_budget_bytes, parameter_bytes) / (8 * plan.frame_size);
  return std::clamp<Index>(steps > 4 ? steps / 4 * 4 : steps, 1, max_block_steps);
}

std::optional<AnyMatrix> pack_fixed_matrix(const PlanMatrix& matrix, Precision precision) {
  if (matrix.is_plastic) {
    return std::nullopt;
  }
  if (precision == Precision::single && !matrix.needs_double) {
    return DenseMatrix<float>(matrix.values, matrix.has_sparse_input);
  }
  return DenseMatrix<double>(matrix.values, matrix.has_sparse_input);
}

/// Returns the frame ranges of the filter outputs, with adjacent ranges merged.
std::vector<std::pair<Index, Index>> find_filter_state_ranges(const Plan& plan) {
  std::vector<std::pair<Index, Index>> filters;
  for (const Signal& signal : plan.signals) {
    if (!signal.state_name.empty()) {
      filters.emplace_back(signal.offset, signal.size);
    }
  }
  std::ranges::sort(filters);
  std::vector<std::pair<Index, Index>> ranges;
  for (const auto& [offset, size] : filters) {
    if (!ranges.empty() && ranges.back().first + ranges.back().second == offset) {
      ranges.back().second += size;
    } else {
      ranges.emplace_back(offset, size);
    }
  }
  return ranges;
}

/// Returns the factory for an operation that needs no packed data other than its matrix.
template <class Op> TaskFactory make_task_factory(const Op& op, const Operation& operation) {
  return [&op, &operation](Tasks& tasks, TaskContext& context) {
    context.plan.get_object(operation.owner).with_error_context([&] {
      if constexpr (std::is_same_v<Op, MatrixOp>) {
        add_product_tasks(tasks, op, context);
      } else {
        tasks.push_back(make_task(op, operation, context));
      }
    });
  };
}

CompiledPhase compile_phase(const Phase& phase, CompiledModel& model) {
  CompiledPhase factories;
  std::vector<const Operation*> sums;
  std::vector<const Operation*> ensembles;
  for (const Index id : phase) {
    const Operation& operation = model.plan.operations[id];
    const auto add_operation = [&]<class Op>(const Op& op) {
      if constexpr (std::is_same_v<Op, SumOp>) {
        sums.push_back(&operation);
      } else if constexpr (std::is_same_v<Op, NeuronOp>) {
        ensembles.push_back(&operation);
      } else {
        factories.push_back(make_task_factory(op, operation));
      }
    };
    std::visit(add_operation, operation.action);
  }
  compile_sums(factories, sums, model.plan);
  compile_neurons(factories, ensembles, model);
  return factories;
}

} // namespace

CompiledModel::CompiledModel(Plan source_plan, const CompileOptions& compile_options)
    : plan(std::move(source_plan)), options(compile_options),
      filter_state_ranges(find_filter_state_ranges(plan)) {
  if (options.precision == Precision::single) {
    mark_double_precision(plan);
  }
  if (options.block_steps == 0) {
    options.block_steps = choose_block_steps(plan);
  }
  for (const PlanMatrix& matrix : plan.matrices) {
    fixed_matrices.push_back(pack_fixed_matrix(matrix, options.precision));
  }
  for (const Stage& stage : plan.stages) {
    CompiledStage& compiled_stage = stages.emplace_back(compile_phase(stage.operations, *this));
    for (const Loop& loop : stage.loops) {
      std::vector<CompiledPhase>& phases = compiled_stage.loops.emplace_back();
      for (const Phase& phase : loop) {
        phases.push_back(compile_phase(phase, *this));
      }
    }
  }
}

} // namespace nef
