#include "framework/training/training_problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace nef::train {
namespace {

const PlanProbe& get_probe(const TrainingProblem& problem, const std::string& name) {
  const std::vector<Object>& probes = problem.plan.objects.at(Kind::probe);
  return problem.plan.probes[std::ranges::find(probes, name, &Object::path) - probes.begin()];
}

void find_loss_ranges(TrainingProblem& problem, const Loss& loss) {
  const PlanProbe& output = get_probe(problem, loss.output);
  const PlanProbe& target = get_probe(problem, loss.target);
  std::vector<StepRange>& loss_ranges = problem.loss_ranges;
  for (Index step = loss.skip; step < problem.step_count; ++step) {
    if (output.sampling.is_sample_step(step + 1) && target.sampling.is_sample_step(step + 1)) {
      if (loss_ranges.empty() || loss_ranges.back().first + loss_ranges.back().count != step) {
        loss_ranges.push_back({step, 0});
      }
      ++loss_ranges.back().count;
      problem.loss_value_count += output.slice.size;
    }
  }
  if (loss_ranges.empty()) {
    throw ModelError(ErrorCode::conflict,
                     fmt::format("none of a trial's {} steps contributes to the loss with skip = "
                                 "{}; lower skip or the probes' sample_every, or raise steps",
                                 problem.step_count, loss.skip),
                     "skip")
        .with_context("train", loss.origin.get());
  }
}

void find_writers(TrainingProblem& problem) {
  problem.writers.assign(problem.plan.signals.size(), invalid_index);
  for (Index id = 0; id < std::ssize(problem.plan.operations); ++id) {
    for (const Index signal : problem.plan.operations[id].get_outputs()) {
      problem.writers[signal] = id;
    }
  }
}

/// Marks the operations that `results` depend on in `is_required`. Returns, for each signal, the
/// required operations that read it, once per input slice. A read by the loss is `invalid_index`.
std::vector<std::vector<Index>> find_readers(const TrainingProblem& problem,
                                             const std::vector<SignalSlice>& results,
                                             std::vector<bool>& is_required) {
  std::vector<std::vector<Index>> readers(problem.plan.signals.size());
  std::vector<std::pair<Index, Index>> reads;
  reads.reserve(results.size());
  for (const SignalSlice& result : results) {
    reads.emplace_back(result.signal, invalid_index);
  }
  while (!reads.empty()) {
    const auto [signal, reader] = reads.back();
    reads.pop_back();
    readers[signal].push_back(reader);
    const Index writer = problem.writers[signal];
    if (writer != invalid_index && !is_required[writer]) {
      is_required[writer] = true;
      for (const SignalSlice& slice : problem.plan.operations[writer].get_inputs()) {
        reads.emplace_back(slice.signal, writer);
      }
    }
  }
  return readers;
}

DataSet find_data_set(const TrainingProblem& problem) {
  const std::vector<bool> affects_output = problem.find_upstream_operations(problem.output);
  const std::vector<bool> affects_target = problem.find_upstream_operations(problem.target);
  DataSet data_set;
  for (Index id = 0; id < std::ssize(problem.plan.operations); ++id) {
    const Operation& operation = problem.plan.operations[id];
    const auto* op = operation.as<ProcessOp>();
    const auto* model =
        op != nullptr ? dynamic_cast<const RecordingModel*>(&*op->process) : nullptr;
    if (model != nullptr && (affects_output[id] || affects_target[id])) {
      data_set.sources.push_back({.owner = &problem.get_owner(operation),
                                  .model = model,
                                  .info = model->get_info(problem.plan.dt),
                                  .affects_output = affects_output[id],
                                  .affects_target = affects_target[id]});
    }
  }
  return data_set;
}

void order_segments(TrainingProblem& problem, const std::vector<bool>& is_required) {
  const auto is_operation_required = [&](Index id) { return is_required[id]; };
  for (const Stage& stage : problem.plan.stages) {
    for (const Index id : stage.operations) {
      const std::vector<SignalSlice> inputs = problem.plan.operations[id].get_inputs();
      const auto is_self_dependency = [&](const SignalSlice& slice) {
        return problem.writers[slice.signal] == id;
      };
      if (is_required[id]) {
        problem.segments.push_back({{id}, std::ranges::any_of(inputs, is_self_dependency)});
      }
    }
    for (const Loop& loop : stage.loops) {
      ScheduleSegment segment{.is_stepwise = true};
      for (const Phase& phase : loop) {
        std::ranges::copy_if(phase, std::back_inserter(segment.operations), is_operation_required);
      }
      if (!segment.operations.empty()) {
        problem.segments.push_back(std::move(segment));
      }
    }
  }
}

void find_parameters(TrainingProblem& problem, const std::vector<bool>& is_required,
                     const std::vector<std::vector<Index>>& readers) {
  const Plan& plan = problem.plan;
  std::vector<Index> worklist;
  for (Index id = 0; id < std::ssize(plan.operations); ++id) {
    const auto* product = plan.operations[id].as<MatrixOp>();
    if (is_required[id] && product != nullptr && plan.matrices[product->matrix].is_trainable) {
      problem.parameters.push_back(product->matrix);
      worklist.push_back(id);
    }
    problem.has_callback =
        problem.has_callback || (is_required[id] && plan.operations[id].has_callback());
  }
  std::ranges::stable_sort(problem.parameters, std::greater(),
                           [&](Index matrix) { return plan.matrices[matrix].values.size(); });
  problem.requires_gradient.resize(plan.signals.size());
  while (!worklist.empty()) {
    const Index id = worklist.back();
    worklist.pop_back();
    for (const Index signal : plan.operations[id].get_outputs()) {
      if (!problem.requires_gradient[signal]) {
        problem.requires_gradient[signal] = true;
        std::ranges::remove_copy(readers[signal], std::back_inserter(worklist), invalid_index);
      }
    }
  }
}

/// Returns an alias to the sum that `signal` can be accumulated into directly, or else to `signal`.
StorageAlias find_direct_alias(const TrainingProblem& problem, Index signal,
                               const std::vector<Index>& readers) {
  const Plan& plan = problem.plan;
  const Index writer = problem.writers[signal];
  const bool is_accumulating =
      writer != invalid_index && (plan.operations[writer].as<SumOp>() != nullptr ||
                                  plan.operations[writer].as<MatrixOp>() != nullptr);
  const SumOp* sum = readers.size() == 1 && readers[0] != invalid_index
                         ? plan.operations[readers[0]].as<SumOp>()
                         : nullptr;
  if (is_accumulating && sum != nullptr) {
    const SignalTerm& term = *std::ranges::find(
        sum->terms, signal, [](const SignalTerm& candidate) { return candidate.source.signal; });
    const Index size = plan.signals[signal].size;
    if (term.scale == 1 && term.source.size == size && plan.signals[sum->out].size == size) {
      return {sum->out, term.source.is_delayed ? 1 : 0};
    }
  }
  return {signal, 0};
}

void resolve_storage_aliases(TrainingProblem& problem,
                             const std::vector<std::vector<Index>>& readers) {
  std::vector<StorageAlias>& aliases = problem.storage_aliases;
  aliases.resize(readers.size());
  for (Index signal = 0; signal < std::ssize(aliases); ++signal) {
    if (!readers[signal].empty()) {
      aliases[signal] = find_direct_alias(problem, signal, readers[signal]);
    }
  }
  for (StorageAlias& alias : aliases) {
    while (alias.storage_signal != invalid_index &&
           aliases[alias.storage_signal].storage_signal != alias.storage_signal) {
      alias = {aliases[alias.storage_signal].storage_signal,
               alias.step_offset + aliases[alias.storage_signal].step_offset};
    }
  }
}

} // namespace

TrainingProblem::TrainingProblem(const BuiltModel& built, const NamedArrays* saved,
                                 const Training& training)
    : plan(make_plan(built, saved, EnsembleForm::unfolded)),
      output(get_probe(*this, training.loss.output).slice),
      target(get_probe(*this, training.loss.target).slice) {
  find_writers(*this);
  data_set = find_data_set(*this);
  data_set.check_recording_counts();
  step_count = data_set.choose_step_count(training, built.graph->settings);
  find_loss_ranges(*this, training.loss);
  std::vector<bool> is_required(plan.operations.size());
  const std::vector<std::vector<Index>> readers =
      find_readers(*this, {output, target}, is_required);
  order_segments(*this, is_required);
  find_parameters(*this, is_required, readers);
  resolve_storage_aliases(*this, readers);
}

std::vector<bool> TrainingProblem::find_upstream_operations(const SignalSlice& slice) const {
  std::vector<bool> is_upstream(plan.operations.size());
  find_readers(*this, {slice}, is_upstream);
  return is_upstream;
}

} // namespace nef::train
