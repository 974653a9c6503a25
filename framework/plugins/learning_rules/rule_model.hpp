#pragma once

#include <nef/learning_rule.hpp>

// Helpers shared by the built-in learning rules.
namespace nef {

inline void declare_learning_rate(Parameters& parameters, double& learning_rate) {
  parameters.add("learning_rate", learning_rate, "The scale factor of each update.").at_least(0);
}

inline void declare_pre_synapse(Parameters& parameters, Synapse& pre_synapse) {
  parameters.add("pre_synapse", pre_synapse, "The filter applied to the presynaptic activity.");
}

inline void declare_hebbian_synapses(Parameters& parameters, Synapse& pre, Synapse& post) {
  declare_pre_synapse(parameters, pre);
  parameters.add("post_synapse", post,
                 "The filter applied to the postsynaptic activity. Defaults to pre_synapse.");
}

/// Returns the presynaptic trace, then the postsynaptic trace. `post` defaults to `pre`.
inline std::vector<Trace> make_hebbian_traces(const Synapse& pre, const Synapse& post) {
  return {{"pre_filtered", Side::pre, pre},
          {"post_filtered", Side::post, post.has_value() ? post : pre}};
}

/// Base class for a learning rule model that stores its `Rule` parameters.
template <class Rule> class RuleModel : public LearningRuleModel {
public:
  explicit RuleModel(Rule rule) : rule_(std::move(rule)) {}

  double initial_learning_rate() const override { return rule_.learning_rate; }

protected:
  const Rule& get_rule() const { return rule_; }

private:
  Rule rule_;
};

} // namespace nef
