#include "framework/plugins/learning_rules/rule_model.hpp"

#include <nef/parts/learning_rules.hpp>

namespace nef {
namespace {

class VojaModel : public RuleModel<Voja> {
public:
  using RuleModel::RuleModel;

  Learns learns() const override { return Learns::encoders; }
  RuleInput input() const override { return RuleInput::scalar; }
  std::vector<Trace> traces() const override {
    return {{"post_decoded", Side::pre, none},
            {"post_filtered", Side::post, get_rule().post_synapse}};
  }

  void learn(const LearningStep& step) const override {
    const auto post = step.traces[1];
    const auto hebbian_gain = step.scratch.first(post.size());
    const auto decay = step.scratch.last(post.size());
    const double rate = step.learning_rate * step.dt * (1 + step.input[0]);
    for (std::size_t i = 0; i < post.size(); ++i) {
      decay[i] = rate * post[i];
      hebbian_gain[i] = decay[i] * step.encoder_scale[i];
    }
    step.matrix.add_outer_with_decay(hebbian_gain, step.traces[0], decay);
  }
};

} // namespace

void Voja::declare(Parameters& parameters) {
  declare_learning_rate(parameters, learning_rate);
  parameters.add("post_synapse", post_synapse, "The filter applied to the postsynaptic activity.");
}

std::shared_ptr<const LearningRuleModel> Voja::make() const {
  return std::make_shared<VojaModel>(*this);
}

} // namespace nef
