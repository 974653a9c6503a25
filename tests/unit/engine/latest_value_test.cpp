#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gtest/gtest.h>

#include <ranges>
#include <vector>

namespace nef::test {
namespace {

std::vector<double> copy_latest_value(const Simulation& simulation, Index probe) {
  return {std::from_range, simulation.latest(simulation.probe(probe))};
}

std::vector<double> copy_last_sample(const Simulation& simulation, Index probe) {
  const ConstRows samples = simulation.samples(simulation.probe(probe));
  return {std::from_range, samples[samples.rows - 1]};
}

/// Step 9 fails. Probes 0 and 1 record every step, and probes 2 and 3 record them every 5 steps.
Network make_failing_model() {
  return parse_model(R"yaml(
    dt: 1
    nodes: {u: {output: sqrt(8.25 - t)}}
    probes:
      unfiltered: u
      filtered: {target: u, synapse: 2}
      sampled: {target: u, sample_every: 5}
      sampled_filtered: {target: u, synapse: 2, sample_every: 5})yaml",
                     "failing.yaml", standard_catalogue());
}

TEST(LatestValueTest, IsLastSuccessfulStepAfterFailure) {
  for (const Index block_steps : {1, 3, 4, 8, 16}) {
    SCOPED_TRACE(block_steps);
    Simulation simulation(make_failing_model(), {.block_steps = block_steps});
    EXPECT_THROW(simulation.run_steps(12), SimulationError);
    ASSERT_EQ(simulation.steps(), 8);
    EXPECT_EQ(copy_latest_value(simulation, 0), std::vector{0.5});
    EXPECT_EQ(copy_latest_value(simulation, 2), std::vector{0.5});
    EXPECT_EQ(copy_latest_value(simulation, 1), copy_last_sample(simulation, 1));
    EXPECT_EQ(copy_latest_value(simulation, 3), copy_last_sample(simulation, 1));
  }
}

TEST(LatestValueTest, IsLastSuccessfulStepAfterFailedSingleStep) {
  Simulation simulation(make_failing_model(), {.record = false});
  simulation.run_steps(8);
  EXPECT_THROW(simulation.step(), SimulationError);
  EXPECT_EQ(copy_latest_value(simulation, 0), std::vector{0.5});
}

TEST(LatestValueTest, IgnoresSamplingOfLearnedMatrices) {
  const Network model = parse_model(R"yaml(
    nodes: {u: {output: cos(40*t)}}
    ensembles:
      a: {n_neurons: 8, dimensions: 2, neuron_type: LIFRate}
      b: {n_neurons: 8, dimensions: 1, neuron_type: LIFRate}
    connections:
      - {name: encoding, pre: u, post: "a[0]", learning_rule_type: Voja}
      - {name: decoding, pre: "a[0]", post: b, learning_rule_type: PES}
      - {pre: u, post: decoding.learning_rule}
    probes:
      weights: {target: decoding, attr: weights}
      sampled_weights: {target: decoding, attr: weights, sample_every: 0.01}
      delta: {target: decoding.learning_rule, attr: delta}
      sampled_delta: {target: decoding.learning_rule, attr: delta, sample_every: 0.01}
      encoders: {target: a, attr: scaled_encoders}
      sampled_encoders: {target: a, attr: scaled_encoders, sample_every: 0.01})yaml",
                                    "learning.yaml", standard_catalogue());
  for (const Index block_steps : {1, 4, 64}) {
    Simulation simulation(model, {.block_steps = block_steps});
    for (const Index steps : {7, 1, 15}) {
      simulation.run_steps(steps);
      for (const Index probe : {0, 2, 4}) {
        EXPECT_EQ(copy_latest_value(simulation, probe + 1), copy_last_sample(simulation, probe))
            << "probe " << probe << ", step " << simulation.steps() << ", block " << block_steps;
      }
    }
  }
}

} // namespace
} // namespace nef::test
