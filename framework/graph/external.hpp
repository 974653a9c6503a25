#pragma once

#include <nef/process.hpp>

namespace nef {

class ExternalModel : public ProcessModel {
public:
  explicit ExternalModel(Array initial) : initial_(std::move(initial)) {}

  std::optional<Index> size_out(Index size_in) const override;
  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override;

private:
  Array initial_;
};

/// Outputs, on every step, the values that the host last wrote to the input buffer.
class ExternalRunner : public ProcessRunner {
public:
  explicit ExternalRunner(const Array& initial)
      : input_buffer_(initial.values().begin(), initial.values().end()) {}

  std::span<double> get_input_buffer() { return input_buffer_; }
  void run(const ProcessSteps& steps) override;

private:
  std::vector<double> input_buffer_;
};

} // namespace nef
