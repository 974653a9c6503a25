#include "framework/plugins/learning_rules/rule_model.hpp"

#include <nef/parts/learning_rules.hpp>

namespace nef {
namespace {

class OjaModel : public RuleModel<Oja> {
public:
  using RuleModel::RuleModel;

  Learns learns() const override { return Learns::weights; }
  std::vector<Trace> traces() const override {
    return make_hebbian_traces(get_rule().pre_synapse, get_rule().post_synapse);
  }

  void learn(const LearningStep& step) const override {
    const auto post = step.traces[1];
    const auto hebbian_gain = step.scratch.first(post.size());
    const auto decay = step.scratch.last(post.size());
    const double rate = step.learning_rate * step.dt;
    const double beta = get_rule().beta;
    for (std::size_t i = 0; i < post.size(); ++i) {
      hebbian_gain[i] = rate * post[i];
      decay[i] = beta * hebbian_gain[i] * post[i];
    }
    step.matrix.add_outer_with_decay(hebbian_gain, step.traces[0], decay);
  }
};

} // namespace

void Oja::declare(Parameters& parameters) {
  declare_learning_rate(parameters, learning_rate);
  declare_hebbian_synapses(parameters, pre_synapse, post_synapse);
  parameters.add("beta", beta, "The weight of the decay term relative to the Hebbian term.")
      .at_least(0);
}

std::shared_ptr<const LearningRuleModel> Oja::make() const {
  return std::make_shared<OjaModel>(*this);
}

} // namespace nef
