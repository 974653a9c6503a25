// A custom learning rule is one class. This one is spike-timing-dependent plasticity: a weight
// increases when the presynaptic neuron fires just before the postsynaptic neuron, and decreases
// when it fires just after.

#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/simulation.hpp>
#include <nef/testing.hpp>

#include <cmath>
#include <cstdio>

namespace {

class STDP : public nef::LearningRuleModel {
public:
  static constexpr nef::About about{"STDP", "Pair-based spike-timing-dependent plasticity."};

  double learning_rate = 1e-6;
  double tau = 0.02;

  void declare(nef::Parameters& parameters) {
    parameters
        .add("learning_rate", learning_rate, "The weight change for nearly simultaneous spikes.")
        .at_least(0);
    parameters.add("tau", tau, "The width of the timing window, in seconds.").above(0);
  }

  nef::Learns learns() const override { return nef::Learns::weights; }
  double initial_learning_rate() const override { return learning_rate; }

  /// Returns the traces that the engine updates on every step. Each can be probed by name.
  std::vector<nef::Trace> traces() const override {
    return {{"pre_spikes", nef::Side::pre},
            {"post_spikes", nef::Side::post},
            {"pre_trace", nef::Side::pre, tau},
            {"post_trace", nef::Side::post, tau}};
  }

  /// Updates the weights. A spike has amplitude 1 / dt, and a trace of about exp(-age / tau) / tau.
  void learn(const nef::LearningStep& step) const override {
    const double scale = step.learning_rate * step.dt * tau;
    step.matrix.add_outer(scale, step.traces[1], step.traces[2]);
    step.matrix.add_outer(-scale, step.traces[3], step.traces[0]);
  }
};

/// Adds an ensemble whose neurons each fire once, when their element of `pulse_expression` is 1.
nef::Ensemble add_single_spike_ensemble(nef::Model& model, const std::string& name,
                                        nef::Index n_neurons, const char* pulse_expression) {
  nef::Ensemble ensemble = model.ensemble(
      name, n_neurons, 1, {.neuron_type = nef::SpikingRectifiedLinear{}, .gain = 1, .bias = 0});
  model.connect(model.node(name + "_pulses", pulse_expression), ensemble.neurons(),
                {.transform = 1 / model.settings().dt, .synapse = nef::none});
  return ensemble;
}

} // namespace

int main() {
  // To use it in model files, pass standard_catalogue().add<STDP>() to Model::load.
  const STDP rule;
  bool passed = true;
  for (const std::string& failure : nef::check_learning_rule(rule)) {
    std::puts(failure.c_str());
    passed = false;
  }

  nef::Model model;
  const nef::Ensemble pre =
      add_single_spike_ensemble(model, "pre", 4, "abs(t - [0.02, 0.04, 0.06, 0.08]) < dt/2");
  const nef::Ensemble post = add_single_spike_ensemble(model, "post", 1, "abs(t - 0.05) < dt/2");
  const nef::Connection synapses = model.connect(
      pre.neurons(), post.neurons(),
      {.transform = nef::Array::zeros({1, 4}), .synapse = 0.005, .learning_rule_type = rule});

  nef::Simulation simulation(model);
  simulation.run(0.1);
  const nef::Array weights = simulation.weights(synapses);

  std::puts("pre leads by  weight / learning rate");
  for (nef::Index i = 0; i < weights.size(); ++i) {
    const double lead_time = 0.03 - 0.02 * i;
    const double weight_change = weights[i] / rule.learning_rate;
    const double expected_change =
        std::copysign(std::exp(-std::abs(lead_time) / rule.tau), lead_time);
    std::printf("%+9.0f ms  %+.3f\n", 1000 * lead_time, weight_change);
    passed = passed && std::abs(weight_change / expected_change - 1) < 0.05;
  }
  return passed ? 0 : 1;
}
