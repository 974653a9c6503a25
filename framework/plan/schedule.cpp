#include "framework/core/digraph.hpp"
#include "framework/plan/plan.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

namespace nef {
namespace {

/// The maximum cost, in neurons, of a loop fused from small loops of one stage: large enough to
/// amortize their sums, and small enough to stay in cache for a block of steps.
constexpr Index max_fused_loop_neurons = 1024;

/// The maximum cost, in neurons, of a stage that is too small to parallelize. A chain of at least
/// `min_fused_chain_length` such stages is faster as one loop, in which the synaptic delays between
/// them make them independent.
constexpr Index max_serial_stage_cost = 768;
constexpr Index min_fused_chain_length = 16;

struct Dependency {
  Index operation = 0;
  bool is_delayed = false;
};

/// A position in a schedule. Each major index has any number of levels of cheap operations,
/// followed by one level of expensive ones. Expensive operations therefore align, and can share
/// kernels and threads, regardless of the sums that precede them.
struct ScheduleLevel {
  static constexpr Index expensive_minor_index = std::numeric_limits<Index>::max();

  Index major_index = 0;
  Index minor_index = 0;

  ScheduleLevel get_next() const {
    return minor_index == expensive_minor_index ? ScheduleLevel{major_index + 1, 0}
                                                : ScheduleLevel{major_index, minor_index + 1};
  }
  ScheduleLevel adjust_for_cost(bool is_expensive_work) const {
    return {major_index, is_expensive_work ? expensive_minor_index : minor_index};
  }
  auto operator<=>(const ScheduleLevel&) const =
      default; // NOLINT(modernize-use-nullptr): false positive.
};

class Scheduler {
public:
  Scheduler(const Plan& plan, const std::vector<Index>& operations)
      : plan_(plan), dependencies_(plan.operations.size()), is_live_(plan.operations.size()),
        component_indices_(plan.operations.size()), step_ranks_(plan.operations.size()) {
    find_dependencies(operations);
    components_ = find_components(true);
    for (Index component = 0; component < std::ssize(components_); ++component) {
      for (const Index operation : components_[component]) {
        component_indices_[operation] = component;
      }
    }
    Index rank = 0;
    for (const std::vector<Index>& singleton : find_components(false)) {
      step_ranks_[singleton.front()] = rank++;
    }
  }

  std::vector<Stage> make_stages(bool can_fuse_chains) const {
    std::vector<ScheduleLevel> levels(components_.size());
    std::map<ScheduleLevel, std::vector<Index>> components_by_level;
    for (Index component = 0; component < std::ssize(components_); ++component) {
      const std::vector<Index>& operations = components_[component];
      levels[component] =
          find_earliest_level(component, levels)
              .adjust_for_cost(operations.size() > 1 || is_expensive(operations.front()));
      if (is_live_[operations.front()]) {
        components_by_level[levels[component]].push_back(component);
      }
    }
    std::vector<Stage> result;
    std::vector<std::vector<Index>> serial_stages;
    for (auto& level : components_by_level) {
      if (can_fuse_chains &&
          estimate_cost(collect_operations(level.second)) <= max_serial_stage_cost) {
        serial_stages.push_back(std::move(level.second));
      } else {
        add_serial_stages(result, std::exchange(serial_stages, {}));
        result.push_back(make_stage(level.second));
      }
    }
    add_serial_stages(result, serial_stages);
    return result;
  }

private:
  void find_dependencies(const std::vector<Index>& operations) {
    std::vector<Index> writers(plan_.signals.size(), invalid_index);
    for (const Index operation : operations) {
      is_live_[operation] = true;
      for (const Index signal : plan_.operations[operation].get_outputs()) {
        writers[signal] = operation;
      }
    }
    for (const Index operation : operations) {
      for (const SignalSlice& slice : plan_.operations[operation].get_inputs()) {
        if (writers[slice.signal] != invalid_index) {
          dependencies_[operation].push_back({writers[slice.signal], slice.is_delayed});
        }
      }
    }
    for (const Ordering& ordering : plan_.orderings) {
      dependencies_[ordering.second].push_back({ordering.first, ordering.is_delayed});
    }
  }

  std::vector<std::vector<Index>> find_components(bool includes_delayed) const {
    std::vector<DependencyEdge> edges;
    for (Index operation = 0; operation < std::ssize(dependencies_); ++operation) {
      for (const Dependency& dependency : dependencies_[operation]) {
        if (includes_delayed || !dependency.is_delayed) {
          edges.push_back({operation, dependency.operation});
        }
      }
    }
    return find_ordered_components(std::ssize(dependencies_), edges);
  }

  ScheduleLevel find_earliest_level(Index component,
                                    const std::vector<ScheduleLevel>& levels) const {
    ScheduleLevel level;
    for (const Index operation : components_[component]) {
      for (const Dependency& dependency : dependencies_[operation]) {
        if (component_indices_[dependency.operation] != component) {
          level = std::max(level, levels[component_indices_[dependency.operation]].get_next());
        }
      }
    }
    return level;
  }

  bool is_expensive(Index id) const {
    const Operation& operation = plan_.operations[id];
    return operation.as<NeuronOp>() != nullptr || operation.as<TransformOp>() != nullptr ||
           operation.as<LearnOp>() != nullptr ||
           (operation.as<MatrixOp>() != nullptr && !is_small(*operation.as<MatrixOp>()));
  }

  bool is_small(const MatrixOp& product) const {
    constexpr Index max_entry_count = 4096;
    return plan_.matrices[product.matrix].values.size() <= max_entry_count;
  }

  /// Estimates the cost of `operations` in neurons. Operations other than NeuronOp have fixed
  /// costs.
  Index estimate_cost(const std::vector<Index>& operations) const {
    Index total = 0;
    for (const Index id : operations) {
      const Operation& operation = plan_.operations[id];
      total += operation.as<NeuronOp>() != nullptr ? plan_.tunings[operation.owner.id].n_neurons()
               : is_expensive(id)                  ? max_fused_loop_neurons
                                                   : tile_lanes;
    }
    return total;
  }

  Stage make_stage(const std::vector<Index>& components) const {
    Stage stage;
    std::vector<Index> fused_operations;
    Index fused_cost = 0;
    const auto flush_loop = [&] {
      if (!fused_operations.empty()) {
        stage.loops.push_back(make_loop(fused_operations));
      }
      fused_operations.clear();
      fused_cost = 0;
    };
    for (const Index component : components) {
      const std::vector<Index>& operations = components_[component];
      if (operations.size() == 1) {
        stage.operations.push_back(operations.front());
        continue;
      }
      const Index cost = estimate_cost(operations);
      if (fused_cost + cost > max_fused_loop_neurons) {
        flush_loop();
      }
      fused_operations.append_range(operations);
      fused_cost += cost;
    }
    flush_loop();
    sort_phase(stage.operations);
    return stage;
  }

  std::vector<Index> collect_operations(const std::vector<Index>& components) const {
    std::vector<Index> operations;
    for (const Index component : components) {
      operations.append_range(components_[component]);
    }
    return operations;
  }

  void add_serial_stages(std::vector<Stage>& stages,
                         const std::vector<std::vector<Index>>& serial_stages) const {
    if (std::ssize(serial_stages) >= min_fused_chain_length) {
      std::vector<Index> all_components;
      for (const std::vector<Index>& components : serial_stages) {
        all_components.append_range(components);
      }
      Loop loop = make_loop(collect_operations(all_components));
      if (2 * loop.size() <= serial_stages.size()) {
        stages.push_back({.loops = {std::move(loop)}});
        return;
      }
    }
    for (const std::vector<Index>& components : serial_stages) {
      stages.push_back(make_stage(components));
    }
  }

  Loop make_loop(std::vector<Index> operations) const {
    std::ranges::sort(operations, {}, [&](Index id) { return step_ranks_[id]; });
    std::unordered_map<Index, ScheduleLevel> levels;
    std::map<ScheduleLevel, Phase> phases;
    for (const Index operation : operations) {
      ScheduleLevel level;
      for (const Dependency& dependency : dependencies_[operation]) {
        const auto found = levels.find(dependency.operation);
        if (!dependency.is_delayed && found != levels.end()) {
          level = std::max(level, found->second.get_next());
        }
      }
      levels[operation] = level.adjust_for_cost(is_expensive(operation));
      phases[levels[operation]].push_back(operation);
    }
    Loop loop;
    for (auto& level : phases) {
      sort_phase(level.second);
      loop.push_back(std::move(level.second));
    }
    return loop;
  }

  void sort_phase(Phase& phase) const {
    std::ranges::sort(phase, {}, [&](Index id) {
      return std::tuple(plan_.operations[id].action.index(), plan_.operations[id].owner, id);
    });
  }

  const Plan& plan_;
  std::vector<std::vector<Dependency>> dependencies_;
  std::vector<bool> is_live_;
  std::vector<std::vector<Index>> components_;
  std::vector<Index> component_indices_;
  std::vector<Index> step_ranks_; ///< Each operation's rank in a topological order of one step.
};

} // namespace

void schedule(Plan& plan, const std::vector<Index>& operations, EnsembleForm ensemble_form) {
  // Training does not fuse chains: it computes whole blocks as matrix products, and parallelizes
  // over trials.
  plan.stages = Scheduler(plan, operations).make_stages(ensemble_form == EnsembleForm::fused);
}

} // namespace nef
