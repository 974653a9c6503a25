#pragma once

#include "framework/engine/state_archive.hpp"
#include "framework/engine/step_block.hpp"

#include <memory>
#include <utility>
#include <vector>

namespace nef {

/// The frame ranges that tasks read and write, as (offset, size) pairs.
struct Footprint {
  std::vector<std::pair<Index, Index>> reads;
  std::vector<std::pair<Index, Index>> writes;
};

struct TaskContext;

/// An executable unit of a plan, with its state in one simulation.
class Task {
public:
  virtual ~Task() = default;

  /// Runs `steps` without allocating or throwing. Records failures in the engine's FirstFailure.
  virtual void run(const StepBlock& steps) = 0;
  /// Returns the estimated time per step, in ns. Affects only scheduling.
  virtual double estimate_cost() const = 0;
  virtual bool has_callback() const { return false; }
  /// Returns whether `run` can parallelize internally over StepBlock::pool.
  virtual bool is_parallelizable() const { return false; }
  /// Prefetches the task's data before `run`.
  virtual void prefetch() const {}
  /// Adds the frame ranges to prefetch, which would otherwise incur serial cross-core cache misses.
  virtual void add_to_footprint(Footprint& /*footprint*/) const {}
  /// Returns the task's state to that of step 0. May throw whatever a plug-in throws.
  virtual void reset(TaskContext& /*context*/) {}
  virtual void serialize(StateArchive& /*archive*/) {}
};

using Tasks = std::vector<std::unique_ptr<Task>>;

/// Minimum task cost, in ns, at which parallel dispatch outweighs synchronization.
inline constexpr double min_parallel_cost_ns = 1200;

} // namespace nef
