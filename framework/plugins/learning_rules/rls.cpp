#include "framework/plugins/learning_rules/rule_model.hpp"
#include "framework/plugins/learning_rules/symmetric_update.hpp"

#include <nef/error.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/rule_state.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nef {
namespace {

constexpr Index max_neurons = 20'000; // 1.6 GB of state
constexpr Index state_vector_count = 3;

Index get_padded_size(Index size) {
  return (size + symmetric_block_size - 1) / symmetric_block_size * symmetric_block_size;
}

/// The inverse correlation matrix is P = rate * Q. The state stores Q, so that the host can change
/// the learning rate. Each step's rank-one downdate of Q is deferred and fused with the next step's
/// matrix-vector product.
class RlsModel : public RuleModel<RLS>, public ProbeableState {
public:
  using RuleModel::RuleModel;

  Learns learns() const override { return Learns::decoders; }
  RuleInput input() const override { return RuleInput::error; }
  std::vector<Trace> traces() const override {
    return {{"pre_filtered", Side::pre, get_rule().pre_synapse}};
  }

  Array initial_state(const LearningShape& shape, double /*dt*/) const override {
    if (shape.cols > max_neurons) {
      throw ModelError(
          ErrorCode::limit_exceeded,
          fmt::format("RLS supports at most {} presynaptic neurons, not {}, because its state is "
                      "quadratic in the neuron count: use fewer neurons, or PES",
                      max_neurons, shape.cols),
          "learning_rule_type");
    }
    const Index size = get_padded_size(shape.cols);
    Array state = Array::zeros({state_vector_count * size + get_packed_row_offset(size)});
    const auto matrix = state.edit().subspan(state_vector_count * size);
    for (Index row = 0; row < shape.cols; ++row) {
      matrix[get_packed_row_offset(row) + row] = 1;
    }
    return state;
  }

  void learn(const LearningStep& step) const override {
    const Index size = get_padded_size(step.shape.cols);
    const auto downdate = step.state.subspan(0, size);
    const auto activity = step.state.subspan(size, size);
    const auto gain = step.state.subspan(2 * size, size);
    const auto matrix = step.state.subspan(state_vector_count * size);
    std::ranges::copy(step.traces[0], activity.begin());
    downdate_and_multiply(size, matrix.data(), downdate.data(), activity.data(), gain.data());

    const double rate = compute_step_rate(step);
    const double quadratic_form =
        std::transform_reduce(gain.begin(), gain.end(), activity.begin(), 0.0);
    const double scale = rate / (1 + rate * quadratic_form);
    step.matrix.add_outer(-scale, step.input, gain.first(step.shape.cols));
    std::ranges::transform(gain, downdate.begin(),
                           [root = std::sqrt(scale)](double value) { return root * value; });
  }

  std::string state_name() const override { return "inv_gamma"; }
  Shape state_shape(const LearningShape& shape) const override { return {shape.cols, shape.cols}; }

  /// Writes P to `out`, with the pending downdate applied.
  void show_state(const LearningStep& step, std::span<double> out) const override {
    const Index count = step.shape.cols;
    const auto downdate = step.state.first(count);
    const auto matrix = step.state.subspan(state_vector_count * get_padded_size(count));
    const double rate = compute_step_rate(step);
    for (Index row = 0; row < count; ++row) {
      for (Index col = 0; col <= row; ++col) {
        out[row * count + col] = out[col * count + row] =
            rate * (matrix[get_packed_row_offset(row) + col] - downdate[row] * downdate[col]);
      }
    }
  }

private:
  static double compute_step_rate(const LearningStep& step) {
    return step.learning_rate * step.dt / static_cast<double>(step.shape.cols);
  }
};

} // namespace

void RLS::declare(Parameters& parameters) {
  declare_learning_rate(parameters, learning_rate);
  declare_pre_synapse(parameters, pre_synapse);
}

std::shared_ptr<const LearningRuleModel> RLS::make() const {
  return std::make_shared<RlsModel>(*this);
}

} // namespace nef
