#include "framework/engine/simulation_state.hpp"

#include "framework/engine/floating_point.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace nef {
namespace {

/// Returns whether a function, or a node's process, writes `signal`.
bool is_function_output(const Plan& plan, Index signal) {
  return std::ranges::any_of(plan.operations, [&](const Operation& operation) {
    return (operation.as<FunctionOp>() != nullptr ||
            (operation.as<ProcessOp>() != nullptr && operation.owner.kind == Kind::node)) &&
           operation.get_outputs().front() == signal;
  });
}

SimulationError make_non_finite_error(const Plan& plan, Index signal, double value, Index step) {
  const Owner& owner = plan.signals[signal].owner;
  const double time = static_cast<double>(step) * plan.dt;
  return {plan.get_object(owner).make_diagnostic(
              ErrorCode::not_finite,
              fmt::format("at t = {:.12g}, the value is {}; {}", time,
                          std::isnan(value) ? "NaN" : "infinite",
                          is_function_output(plan, signal)
                              ? "keep the function's arguments within its domain"
                              : "check for an unstable feedback loop or learning rate"),
              owner.kind == Kind::node ? "output" : "function"),
          time};
}

Tasks create_tasks(const CompiledPhase& phase, TaskContext& context) {
  Tasks tasks;
  for (const TaskFactory& add_tasks : phase) {
    add_tasks(tasks, context);
  }
  return tasks;
}

} // namespace

SimulationState::SimulationState(const CompiledModel& model, ThreadPool& pool, bool stores_samples,
                                 std::optional<Index> noise_seed)
    : context_{.model = model, .noise_seed = noise_seed}, pool_(pool),
      stride_(model.plan.frame_size),
      frames_(count_elements({model.options.block_steps + 1, stride_})),
      saturation_monitor_(model.plan) {
  const Plan& plan = model.plan;
  write_constants();
  context_.input_buffers.resize(plan.objects.at(Kind::node).size());
  for (const auto& [id, matrix] : std::views::enumerate(plan.matrices)) {
    if (matrix.is_plastic) {
      context_.plastic_matrices.try_emplace(id, matrix.values, matrix.has_sparse_input);
    }
  }
  for (const CompiledStage& stage : model.stages) {
    Tasks tasks = create_tasks(stage.operations, context_);
    for (const std::vector<CompiledPhase>& loop : stage.loops) {
      std::vector<TaskGroup> phases;
      phases.reserve(loop.size());
      for (const CompiledPhase& phase : loop) {
        phases.emplace_back(create_tasks(phase, context_), pool.size());
      }
      tasks.push_back(make_loop_task(std::move(phases), context_.first_failure));
    }
    stages_.emplace_back(std::move(tasks), pool.size());
  }
  const auto is_serial = [&](const TaskGroup& stage) {
    return !stage.is_parallelizable(min_parallel_steps_);
  };
  while (min_parallel_steps_ <= model.options.block_steps &&
         (pool.size() == 1 || std::ranges::all_of(stages_, is_serial))) {
    min_parallel_steps_ *= 2;
  }
  if (min_parallel_steps_ == 1) {
    // Start the worker threads now, so that no step allocates.
    pool.for_each_partition([](Index) {});
  }
  for (const PlanProbe& probe : plan.probes) {
    recorders_.emplace_back(plan, probe, stores_samples);
  }
}

void SimulationState::write_constants() {
  for (const Signal& signal : context_.plan.signals) {
    if (signal.constant.has_value() && signal.offset != invalid_index) {
      for (Index row = 0; row < context_.model.options.block_steps; ++row) {
        std::ranges::copy(signal.constant.values(), get_frame(row) + signal.offset);
      }
    }
  }
}

void SimulationState::reset(Learned learned, std::optional<Index> noise_seed) {
  context_.first_failure.record_failure(0); // Cleared below, unless a plug-in throws.
  context_.noise_seed = noise_seed;
  step_count_ = 0;
  last_row_ = -1;
  std::ranges::fill(frames_, 0.0);
  write_constants();
  std::ranges::for_each(recorders_, &Recorder::reset);
  saturation_monitor_ = SaturationMonitor(context_.plan);
  for (auto& [id, matrix] : context_.plastic_matrices) {
    const PlanMatrix& planned = context_.plan.matrices[id];
    const bool is_kept = learned == Learned::keep && !planned.parameter_name.empty();
    matrix.reset(is_kept ? context_.get_plastic_matrix(id).to_array() : planned.values);
  }
  for (const TaskGroup& stage : stages_) {
    for (const auto& task : stage.get_tasks()) {
      task->reset(context_);
    }
  }
  context_.first_failure.clear();
}

void SimulationState::advance(Index steps) {
  if (has_failed()) {
    throw Error(ErrorCode::invalid_state,
                "the run has failed; reset the simulator before running again");
  }
  for (Recorder& recorder : recorders_) {
    recorder.reserve(steps);
  }
  const DenormalMode mode(true);
  const Index final_step = step_count_ + steps;
  const Index block_steps = context_.model.options.block_steps;
  for (; steps > 0; steps -= block_steps) {
    const Index count = std::min(steps, block_steps);
    if (count < min_parallel_steps_) {
      run_block(count, final_step, nullptr);
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    run_block(count, final_step, autotuner_.should_use_threads() ? &pool_ : nullptr);
    autotuner_.record_block_time(count, std::chrono::steady_clock::now() - start);
  }
}

void SimulationState::run_block(Index count, Index final_step, ThreadPool* pool) {
  if (last_row_ >= 0) {
    for (const auto& [offset, size] : context_.model.filter_state_ranges) {
      std::copy_n(get_frame(last_row_) + offset, size, get_frame(-1) + offset);
    }
  }
  const StepBlock block{get_frame(0), stride_, step_count_ + 1, count, pool, final_step};
  StepBlock steps = block;
  for (auto stage = stages_.begin(); stage != stages_.end() && steps.count > 0; ++stage) {
    stage->run(steps);
    steps.count = std::min(count, context_.first_failure.get_step() - steps.first);
  }
  if (has_failed() || !are_values_finite(block)) {
    throw_failure(block);
  }
  for (Recorder& recorder : recorders_) {
    recorder.record(block);
  }
  saturation_monitor_.sample_inputs(block);
  step_count_ += count;
  last_row_ = count - 1;
}

/// Checks the filter states and probe samples. This suffices because functions check their own
/// results, every other observable value reaches a probe or a filter, and a non-finite filter state
/// stays non-finite.
bool SimulationState::are_values_finite(const StepBlock& steps) const {
  const double* last = steps.get_frame(steps.count - 1);
  return std::ranges::all_of(context_.model.filter_state_ranges,
                             [&](const auto& range) {
                               return are_all_finite(
                                   {last + range.first, last + range.first + range.second});
                             }) &&
         std::ranges::all_of(recorders_, [&](const Recorder& recorder) {
           return recorder.are_samples_finite(steps);
         });
}

/// Records the steps before the failure, then throws its cause. Frames are in step order and
/// signals in schedule order, so the first non-finite value is the origin of all others.
void SimulationState::throw_failure(StepBlock steps) {
  FirstFailure& first_failure = context_.first_failure;
  const Index rows = std::min(steps.count - 1, first_failure.get_step() - steps.first) + 1;
  const double* start = steps.frames;
  const double* invalid_value =
      std::find_if(start, start + rows * stride_, [](double x) { return !std::isfinite(x); });
  const Index invalid_step = steps.first + (invalid_value - start) / stride_;

  std::exception_ptr cause = first_failure.get_exception();
  if (!cause || invalid_step < first_failure.get_step()) {
    const Index offset = (invalid_value - start) % stride_;
    const auto signal = std::ranges::find_if(context_.plan.signals, [&](const Signal& candidate) {
      return candidate.offset != invalid_index && offset >= candidate.offset &&
             offset < candidate.offset + candidate.size;
    });
    cause = std::make_exception_ptr(make_non_finite_error(
        context_.plan, signal - context_.plan.signals.begin(), *invalid_value, invalid_step));
    first_failure.record_failure(invalid_step);
  }
  steps.count = first_failure.get_step() - steps.first;
  for (Recorder& recorder : recorders_) {
    recorder.record(steps);
  }
  step_count_ += steps.count;
  last_row_ = steps.count - 1;
  std::rethrow_exception(cause);
}

void SimulationState::serialize(StateArchive& archive, Index step) {
  step_count_ = step;
  for (const Signal& signal : context_.plan.signals) {
    if (!signal.state_name.empty()) {
      archive.serialize(signal.state_name,
                        std::span(get_frame(last_row_) + signal.offset, signal.size));
    }
  }
  for (const TaskGroup& stage : stages_) {
    for (const auto& task : stage.get_tasks()) {
      task->serialize(archive);
    }
  }
}

} // namespace nef
