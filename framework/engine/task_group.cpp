#include "framework/engine/task_group.hpp"

#include "framework/core/aligned_memory.hpp"
#include "framework/engine/floating_point.hpp"

#include <nef/thread_pool.hpp>

#include <algorithm>

namespace nef {
namespace {

double sum_task_costs(std::span<const std::unique_ptr<Task>> tasks) {
  double total = 0;
  for (const auto& task : tasks) {
    total += task->estimate_cost();
  }
  return total;
}

std::vector<Index> list_cache_lines(const std::vector<std::pair<Index, Index>>& ranges) {
  constexpr Index line_size = vector_bytes / Index{sizeof(double)};
  std::vector<Index> lines;
  for (const auto& [offset, size] : ranges) {
    for (Index line_offset = offset & -line_size; size > 0 && line_offset < offset + size;
         line_offset += line_size) {
      lines.push_back(line_offset);
    }
  }
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

class LoopTask final : public Task {
public:
  LoopTask(std::vector<TaskGroup> phases, const FirstFailure& first_failure)
      : phases_(std::move(phases)), first_failure_(first_failure) {
    for (const TaskGroup& phase : phases_) {
      cost_ += sum_task_costs(phase.get_tasks());
      has_callback_ = has_callback_ || std::ranges::any_of(phase.get_tasks(), &Task::has_callback);
    }
  }

  void run(const StepBlock& steps) override {
    for (Index row = 0; row < steps.count && steps.first + row < first_failure_.get_step(); ++row) {
      const StepBlock step = steps.get_single_step(row);
      for (const TaskGroup& phase : phases_) {
        phase.run(step);
      }
    }
  }

  double estimate_cost() const override { return cost_; }
  bool has_callback() const override { return has_callback_; }
  bool is_parallelizable() const override {
    return std::ranges::any_of(phases_,
                               [](const TaskGroup& phase) { return phase.is_parallelizable(1); });
  }

  void reset(TaskContext& context) override {
    for (const TaskGroup& phase : phases_) {
      for (const auto& task : phase.get_tasks()) {
        task->reset(context);
      }
    }
  }

  void serialize(StateArchive& archive) override {
    for (const TaskGroup& phase : phases_) {
      for (const auto& task : phase.get_tasks()) {
        task->serialize(archive);
      }
    }
  }

private:
  std::vector<TaskGroup> phases_;
  const FirstFailure& first_failure_;
  double cost_ = 0;
  bool has_callback_ = false;
};

} // namespace

TaskGroup::TaskGroup(Tasks tasks, Index thread_count) : tasks_(std::move(tasks)) {
  // A parallelizable task that costs more than a thread's partition runs first, with the entire
  // pool.
  const double max_task_cost = 1.25 * sum_task_costs(tasks_) / static_cast<double>(thread_count);
  const auto first_parallel_task =
      std::stable_partition(tasks_.begin(), tasks_.end(), [&](const auto& task) {
        return task->has_callback() ||
               (task->estimate_cost() > max_task_cost && task->is_parallelizable());
      });
  caller_task_count_ = static_cast<std::size_t>(first_parallel_task - tasks_.begin());

  const double total = sum_task_costs(std::span(tasks_).subspan(caller_task_count_));
  double assigned_cost = 0;
  double max_partition_cost = 0;
  std::size_t next = caller_task_count_;
  partition_bounds_.push_back(next);
  for (Index partition = 1; partition <= thread_count; ++partition) {
    const double start_cost = assigned_cost;
    const double target_cost =
        total * static_cast<double>(partition) / static_cast<double>(thread_count);
    Footprint footprint;
    while (next < tasks_.size() &&
           (partition == thread_count ||
            assigned_cost + tasks_[next]->estimate_cost() / 2 <= target_cost)) {
      tasks_[next]->add_to_footprint(footprint);
      assigned_cost += tasks_[next++]->estimate_cost();
    }
    partition_bounds_.push_back(next);
    cache_lines_.push_back({list_cache_lines(footprint.reads), list_cache_lines(footprint.writes)});
    max_partition_cost = std::max(max_partition_cost, assigned_cost - start_cost);
  }
  parallel_saving_ns_ = total - max_partition_cost;
  constexpr double max_cached_cost_ns = 100'000; // About 12 MB of neuron data.
  exceeds_cache_ = total > max_cached_cost_ns;
}

bool TaskGroup::is_parallelizable(Index steps) const {
  return should_run_parallel(steps) ||
         std::ranges::any_of(std::span(tasks_).first(caller_task_count_), &Task::is_parallelizable);
}

void TaskGroup::run_parallel(const StepBlock& steps) const {
  StepBlock serial_steps = steps;
  serial_steps.pool = nullptr;
  steps.pool->for_each_partition([this, serial_steps](Index partition) {
    const DenormalMode mode(true);
    // Another core last used these cache lines. Prefetch them all first, so that the misses
    // overlap.
    for (Index row = 0; row < serial_steps.count; ++row) {
      for (const Index line_offset : cache_lines_[partition].reads) {
        __builtin_prefetch(serial_steps.get_frame(row) + line_offset, 0);
      }
      for (const Index line_offset : cache_lines_[partition].writes) {
        __builtin_prefetch(serial_steps.get_frame(row) + line_offset, 1);
      }
    }
    run_range(partition_bounds_[partition], partition_bounds_[partition + 1], serial_steps);
  });
}

std::unique_ptr<Task> make_loop_task(std::vector<TaskGroup> phases,
                                     const FirstFailure& first_failure) {
  return std::make_unique<LoopTask>(std::move(phases), first_failure);
}

} // namespace nef
