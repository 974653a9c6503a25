#include "framework/plan/plan.hpp"

#include <algorithm>

namespace nef {
namespace {

constexpr Index doubles_per_cache_line = 8;

void align_frame_size(Plan& plan) {
  plan.frame_size = (plan.frame_size + doubles_per_cache_line - 1) / doubles_per_cache_line *
                    doubles_per_cache_line;
}

void assign_signal_offset(Plan& plan, Index id) {
  Signal& signal = plan.signals[id];
  if (signal.offset == invalid_index) {
    if (signal.size % doubles_per_cache_line == 0) {
      align_frame_size(plan);
    }
    signal.offset = plan.frame_size;
    plan.frame_size += signal.size;
  }
}

/// Assigns offsets to the first output of every operation, then to every second output, and so on.
/// Corresponding outputs of an ensemble array are then adjacent, so sums over them vectorize.
void assign_phase_offsets(Plan& plan, const Phase& phase) {
  std::vector<std::pair<Index, Index>> outputs;
  for (const Index operation : phase) {
    Index output_index = 0;
    for (const Index signal : plan.operations[operation].get_outputs()) {
      outputs.emplace_back(output_index++, signal);
    }
  }
  std::ranges::stable_sort(outputs, {}, &std::pair<Index, Index>::first);
  for (const auto& output : outputs) {
    assign_signal_offset(plan, output.second);
  }
}

template <class Visit> void for_each_phase(const Plan& plan, const Visit& visit) {
  for (const Stage& stage : plan.stages) {
    visit(stage.operations, true);
    for (const Loop& loop : stage.loops) {
      for (const Phase& phase : loop) {
        visit(phase, &phase == &loop.front());
      }
    }
  }
}

} // namespace

void assign_frame_layout(Plan& plan) {
  for_each_phase(plan, [&](const Phase& phase, bool may_change_thread) {
    if (may_change_thread && phase.size() > 1) {
      align_frame_size(plan);
    }
    assign_phase_offsets(plan, phase);
  });
  // The remaining signals have no writer: constants and zeros.
  for_each_phase(plan, [&](const Phase& phase, bool /*may_change_thread*/) {
    for (const Index operation : phase) {
      for (const SignalSlice& slice : plan.operations[operation].get_inputs()) {
        assign_signal_offset(plan, slice.signal);
      }
    }
  });
  for (const PlanProbe& probe : plan.probes) {
    assign_signal_offset(plan, probe.slice.signal);
  }
  // An odd number of cache lines keeps successive steps of a signal from mapping to one cache set.
  align_frame_size(plan);
  plan.frame_size |= doubles_per_cache_line;
}

} // namespace nef
