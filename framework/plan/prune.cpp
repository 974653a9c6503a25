#include "framework/plan/plan.hpp"

#include <algorithm>

namespace nef {
namespace {

/// Returns whether `operation` has no side effects and cannot fail.
bool is_removable(const Plan& plan, const Operation& operation) {
  if (const auto* sum = operation.as<SumOp>()) {
    return plan.signals[sum->out].state_name.empty();
  }
  if (const auto* product = operation.as<MatrixOp>()) {
    return !plan.matrices[product->matrix].is_plastic;
  }
  return operation.as<ScaleOp>() != nullptr || operation.as<TransformOp>() != nullptr;
}

} // namespace

std::vector<Index> prune(Plan& plan) {
  std::vector<bool> is_read(plan.signals.size());
  for (const PlanProbe& probe : plan.probes) {
    is_read[probe.slice.signal] = true;
  }
  // One reverse pass suffices: only filter outputs are read before they are written, and filters
  // are never removed.
  std::vector<Index> live_operations;
  for (Index id = std::ssize(plan.operations) - 1; id >= 0; --id) {
    Operation& operation = plan.operations[id];
    if (is_removable(plan, operation) && !is_read[operation.get_outputs().front()]) {
      continue;
    }
    if (auto* neurons = std::get_if<NeuronOp>(&operation.action)) {
      const auto is_unread = [&](const auto& result) { return !is_read[result.out]; };
      std::erase_if(neurons->decoded_outputs, is_unread);
      std::erase_if(neurons->exported_variables, is_unread);
    }
    for (const SignalSlice& slice : operation.get_inputs()) {
      is_read[slice.signal] = true;
    }
    live_operations.push_back(id);
  }
  std::ranges::reverse(live_operations);
  return live_operations;
}

} // namespace nef
