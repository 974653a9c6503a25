#include "framework/plugins/learning_rules/rule_model.hpp"

#include <nef/parts/learning_rules.hpp>

namespace nef {
namespace {

class BcmModel : public RuleModel<BCM> {
public:
  using RuleModel::RuleModel;

  Learns learns() const override { return Learns::weights; }
  std::vector<Trace> traces() const override {
    std::vector<Trace> trace_list =
        make_hebbian_traces(get_rule().pre_synapse, get_rule().post_synapse);
    trace_list.push_back({"theta", Side::post, get_rule().theta_synapse});
    return trace_list;
  }

  void learn(const LearningStep& step) const override {
    const auto post = step.traces[1];
    const auto theta = step.traces[2];
    const auto post_factor = step.scratch.first(post.size());
    for (std::size_t i = 0; i < post.size(); ++i) {
      post_factor[i] = post[i] * (post[i] - theta[i]);
    }
    step.matrix.add_outer(step.learning_rate * step.dt, post_factor, step.traces[0]);
  }
};

} // namespace

void BCM::declare(Parameters& parameters) {
  declare_learning_rate(parameters, learning_rate);
  declare_hebbian_synapses(parameters, pre_synapse, post_synapse);
  parameters.add("theta_synapse", theta_synapse,
                 "The filter that computes the threshold theta from the postsynaptic activity.");
}

std::shared_ptr<const LearningRuleModel> BCM::make() const {
  return std::make_shared<BcmModel>(*this);
}

} // namespace nef
