#include "tests/support/matrices.hpp"
#include "tests/support/samples.hpp"

#include <nef/model.hpp>

#include <gtest/gtest.h>

// The default precision must be within 0.1% of double precision, for any run duration.
namespace nef::test {
namespace {

Array run_and_get_last_probe(const Network& model, Precision precision) {
  Simulation simulation(model, {.precision = precision});
  simulation.run(model.graph()->settings.time);
  return drain_probe_samples(simulation).back();
}

Array expect_precisions_agree(std::string_view yaml) {
  const Network model = parse_model(yaml, "long.yaml", standard_catalogue());
  Array single_precision_samples = run_and_get_last_probe(model, Precision::single);
  EXPECT_LE(compute_relative_difference(single_precision_samples,
                                        run_and_get_last_probe(model, Precision::full)),
            1e-3);
  return single_precision_samples;
}

TEST(LongRunTest, MatchesDoubleWithLongTimeConstantAndSmallDt) {
  const Array filtered = expect_precisions_agree(R"(
    time: 60
    dt: 0.0001
    nodes: {one: {output: 1}, out: {size_in: 2}}
    ensembles: {a: {n_neurons: 50, dimensions: 1, neuron_type: LIFRate}}
    connections:
      - {pre: one, post: a}
      - {pre: one, post: "out[0]", synapse: 10}
      - {pre: a, post: "out[1]", synapse: 10}
    probes: {filtered: {target: out, sample_every: 10}})");
  EXPECT_NEAR(filtered(5, 0), 1 - std::exp(-(60 - 1e-4) / 10), 1e-9);
}

TEST(LongRunTest, MatchesDoubleAtLowFiringRate) {
  const Array spikes = expect_precisions_agree(R"(
    time: 10
    nodes: {one: {output: 1}}
    ensembles: {a: {n_neurons: 1, dimensions: 1, encoders: 1, intercepts: 0, max_rates: 2}}
    connections: [{pre: one, post: a, synapse: none}]
    probes: {spikes: a.neurons})");
  EXPECT_EQ(std::ranges::count(spikes.values(), 1000), 20);
}

TEST(LongRunTest, MatchesDoubleWithSlowAdaptation) {
  const Array adaptation = expect_precisions_agree(R"(
    time: 1000
    ensembles:
      a: {n_neurons: 1, dimensions: 1, gain: 1, bias: 10,
          neuron_type: {type: AdaptiveLIFRate, tau_n: 100}}
    probes: {adaptation: {target: a.neurons, attr: adaptation, sample_every: 1000}})");
  const double steady_state = 0.01 / (0.002 + 0.02 * std::log1p(1 / (10 - adaptation[0] - 1)));
  EXPECT_NEAR(adaptation[0], steady_state, 1e-4);
}

TEST(LongRunTest, MatchesDoubleWithTwelfthOrderDelayFilter) {
  // The Pade approximant of a 0.1 s delay, of order 12 over 12.
  const Array delayed = expect_precisions_agree(R"yaml(
    time: 20
    params:
      c: [1, 156, 12012, 600600, 21621600, 588107520, 12350257920, 201132771840, 2514159648000,
          23465490048000, 154872234316800, 647647525324800, 1295295050649600]
      powers: {shape: [13], formula: "0.1**(12 - i)"}
      signs: {shape: [13], formula: "(-1)**i"}
    nodes: {wave: {output: sin(20*t)}, out: {size_in: 1}}
    ensembles: {a: {n_neurons: 200, dimensions: 1, neuron_type: LIFRate}}
    connections:
      - {pre: wave, post: a, synapse: none}
      - {pre: a, post: out, synapse: {type: LinearFilter, num: c*powers*signs, den: c*powers}}
    probes: {delayed: out})yaml");
  EXPECT_NEAR(delayed[19999], std::sin(20 * (20 - 0.1015)), 0.03);
}

TEST(LongRunTest, MatchesDoubleWithLowLearningRate) {
  const Array weights = expect_precisions_agree(R"yaml(
    time: 1000
    nodes: {wave: {output: sin(2*t)}, error: {size_in: 1}}
    ensembles: {a: {n_neurons: 100, dimensions: 1, neuron_type: LIFRate}}
    connections:
      - {pre: wave, post: a}
      - {name: c, pre: a, post: error, learning_rule_type: {type: PES, learning_rate: 1e-7}}
      - {pre: wave, post: error, function: -x**2}
      - {pre: error, post: c.learning_rule}
    probes: {weights: {target: c, attr: weights, sample_every: 500}})yaml");
  const auto get_row = [&](Index i) {
    return Array(std::vector<double>(weights.matrix()[i].begin(), weights.matrix()[i].end()));
  };
  // The weights have not converged between the two samples.
  EXPECT_GT(compute_relative_difference(get_row(0), get_row(1)), 0.05);
}

} // namespace
} // namespace nef::test
