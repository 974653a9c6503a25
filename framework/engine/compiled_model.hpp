#pragma once

#include "framework/engine/arena.hpp"
#include "framework/engine/dense_matrix.hpp"
#include "framework/engine/task.hpp"
#include "framework/plan/plan.hpp"

#include <nef/simulation.hpp>

#include <functional>
#include <map>
#include <optional>

namespace nef {

/// Appends tasks that read a CompiledModel's parameters and own the state of one simulation.
using TaskFactory = std::function<void(Tasks&, TaskContext&)>;
using CompiledPhase = std::vector<TaskFactory>;

/// The compiled form of a plan's Stage.
struct CompiledStage {
  CompiledPhase operations{};
  std::vector<std::vector<CompiledPhase>> loops{};
};

struct CompileOptions {
  Precision precision = Precision::single;
  Index thread_count = 1;
  Index block_steps = 0; ///< The maximum steps per block. 0 selects it from the model's size.
};

/// A plan whose fixed parameters are packed for the kernels. It is immutable after construction, so
/// any number of SimulationStates can share it, on any threads.
struct CompiledModel {
  /// Throws ModelError if a neuron type cannot create its dynamics or its initial state.
  CompiledModel(Plan source_plan, const CompileOptions& compile_options);
  CompiledModel(const CompiledModel&) = delete;
  CompiledModel& operator=(const CompiledModel&) = delete;

  Plan plan;
  CompileOptions options; ///< `block_steps` is positive.
  /// Indexed like Plan::matrices. Plastic matrices are state, and have no value here.
  std::vector<std::optional<AnyMatrix>> fixed_matrices;
  /// The (offset, size) ranges of the filter outputs in a frame.
  std::vector<std::pair<Index, Index>> filter_state_ranges;
  Arena tile_arena;
  std::map<std::string, std::unique_ptr<NeuronDynamics>> dynamics;
  std::vector<CompiledStage> stages;
};

} // namespace nef
