#include "framework/plugins/learning_rules/rule_model.hpp"

#include <nef/parts/learning_rules.hpp>

namespace nef {
namespace {

class PesModel : public RuleModel<PES> {
public:
  using RuleModel::RuleModel;

  Learns learns() const override { return Learns::decoders; }
  RuleInput input() const override { return RuleInput::decoded_error; }
  std::vector<Trace> traces() const override {
    return {{"activities", Side::pre, get_rule().pre_synapse}};
  }

  void learn(const LearningStep& step) const override {
    const double rate = step.learning_rate * step.dt / static_cast<double>(step.shape.cols);
    step.matrix.add_outer(-rate, step.input, step.traces[0]);
  }
};

} // namespace

void PES::declare(Parameters& parameters) {
  declare_learning_rate(parameters, learning_rate);
  declare_pre_synapse(parameters, pre_synapse);
}

std::shared_ptr<const LearningRuleModel> PES::make() const {
  return std::make_shared<PesModel>(*this);
}

} // namespace nef
