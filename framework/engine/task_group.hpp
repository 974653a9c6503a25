#pragma once

#include "framework/engine/first_failure.hpp"
#include "framework/engine/task.hpp"

namespace nef {

/// Independent tasks, distributed over threads when that is faster. The assignment of tasks to
/// threads is fixed, so a task's data stays in one core's cache.
class TaskGroup {
public:
  TaskGroup(Tasks tasks, Index thread_count);

  void run(const StepBlock& steps) const {
    for (std::size_t i = 0; i < caller_task_count_; ++i) {
      tasks_[i]->run(steps);
    }
    if (steps.pool != nullptr && should_run_parallel(steps.count)) {
      run_parallel(steps);
      return;
    }
    run_range(caller_task_count_, tasks_.size(), steps);
  }

  const Tasks& get_tasks() const { return tasks_; }
  /// Returns whether a block of `steps` steps would use worker threads.
  bool is_parallelizable(Index steps) const;

private:
  bool should_run_parallel(Index steps) const {
    return parallel_saving_ns_ * static_cast<double>(steps) > min_parallel_cost_ns / 2;
  }
  /// Runs tasks [first, last), in reverse order on even steps, to start with data still in cache.
  void run_range(std::size_t first, std::size_t last, const StepBlock& steps) const {
    const auto get_task = [&](std::size_t i) {
      return tasks_[steps.first % 2 == 0 ? first + last - 1 - i : i].get();
    };
    for (std::size_t i = first; i < last; ++i) {
      if (exceeds_cache_ && i + 1 < last) {
        get_task(i + 1)->prefetch();
      }
      get_task(i)->run(steps);
    }
  }
  void run_parallel(const StepBlock& steps) const;

  /// The offsets of the cache lines that one thread's tasks use in a frame.
  struct CacheLines {
    std::vector<Index> reads;
    std::vector<Index> writes;
  };

  Tasks tasks_;
  std::vector<CacheLines> cache_lines_; ///< One per partition.
  std::size_t caller_task_count_ = 0;   ///< Leading tasks that run on the calling thread.
  /// Partition i consists of tasks [partition_bounds_[i], partition_bounds_[i + 1]).
  std::vector<std::size_t> partition_bounds_;
  bool exceeds_cache_ = false;
  double parallel_saving_ns_ = 0; ///< Time saved per step, excluding synchronization.
};

/// Returns a task for a feedback loop, which runs all `phases` in order at every step.
std::unique_ptr<Task> make_loop_task(std::vector<TaskGroup> phases,
                                     const FirstFailure& first_failure);

} // namespace nef
