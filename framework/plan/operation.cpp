#include "framework/plan/operation.hpp"

namespace nef {

std::vector<SignalSlice> Operation::get_inputs() const {
  std::vector<SignalSlice> slices;
  std::visit(
      [&](const auto& op) {
        if constexpr (requires { op.in; }) {
          slices.push_back(op.in);
        }
      },
      action);
  if (const auto* sum = as<SumOp>()) {
    for (const SignalTerm& term : sum->terms) {
      slices.push_back(term.source);
    }
  } else if (const auto* neurons = as<NeuronOp>()) {
    slices.push_back(neurons->current);
  } else if (const auto* learn_op = as<LearnOp>()) {
    slices.insert(slices.end(), learn_op->traces.begin(), learn_op->traces.end());
  }
  std::erase_if(slices, [](const SignalSlice& slice) { return !slice; });
  return slices;
}

std::vector<Index> Operation::get_outputs() const {
  std::vector<Index> signals;
  std::visit(
      [&](const auto& op) {
        if constexpr (requires { op.out; }) {
          signals.push_back(op.out);
        }
      },
      action);
  if (const auto* neurons = as<NeuronOp>()) {
    for (const NeuronOp::DecodedOutput& decode : neurons->decoded_outputs) {
      signals.push_back(decode.out);
    }
    for (const NeuronOp::ExportedVariable& exported : neurons->exported_variables) {
      signals.push_back(exported.out);
    }
  } else if (const auto* learn_op = as<LearnOp>()) {
    signals = {learn_op->state_before, learn_op->state_after};
    std::erase(signals, invalid_index);
  }
  return signals;
}

bool Operation::has_callback() const {
  const auto* function = as<FunctionOp>();
  const auto* process = as<ProcessOp>();
  return (function != nullptr && !function->function->pure()) ||
         (process != nullptr && !process->process->pure());
}

} // namespace nef
