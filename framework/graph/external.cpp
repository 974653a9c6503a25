#include "framework/graph/external.hpp"

namespace nef {

void External::declare(Parameters& parameters) {
  parameters.add("initial", initial, "The node's output until the host first sets a value.")
      .required();
}

std::shared_ptr<const ProcessModel> External::make() const {
  return std::make_shared<ExternalModel>(initial);
}

std::optional<Index> ExternalModel::size_out(Index /*size_in*/) const {
  return initial_.rank() == 0 ? std::nullopt : std::optional(initial_.size());
}

std::unique_ptr<ProcessRunner> ExternalModel::start(const ProcessContext& context) const {
  return std::make_unique<ExternalRunner>(
      initial_.rank() == 0 ? Array::filled({context.size_out}, initial_[0]) : initial_);
}

void ExternalRunner::run(const ProcessSteps& steps) {
  for (Index row = 0; row < steps.output.rows; ++row) {
    for (Index col = 0; col < steps.output.cols; ++col) {
      steps.output(row, col) = input_buffer_[col];
    }
  }
}

} // namespace nef
