#include "tests/support/diagnostics.hpp"
#include "tests/support/samples.hpp"

#include <nef/array_file.hpp>
#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Network parse_yaml(const std::string& yaml) {
  return parse_model(yaml, "model.yaml", standard_catalogue());
}

std::vector<Array> record_probes(const Network& model, const SimulatorOptions& options = {},
                                 Index step_count = 100) {
  Simulation simulation(model, options);
  simulation.run_steps(step_count);
  return drain_probe_samples(simulation);
}

/// Returns a model of two identical networks, a and b, each with four probed noise sources.
std::string make_network_pair_yaml(const std::string& network_seed,
                                   const std::string& ensemble_seed) {
  const std::string body = R"(
    seed: )" + network_seed +
                           R"(
    defaults: {ensemble: {n_neurons: 8, dimensions: 1, gain: 1, bias: 9, seed: )" +
                           ensemble_seed + R"(}}
    nodes:
      signal: {output: {type: WhiteSignal, period: 1, high: 20}}
    ensembles:
      noisy: {neuron_type: LIFRate, noise: FilteredNoise}
      poisson: {neuron_type: {type: PoissonSpiking, base_type: LIFRate}}
      stochastic: {neuron_type: {type: StochasticSpiking, base_type: LIFRate}}
    probes: {signal: signal, noisy: noisy.neurons, poisson: poisson.neurons, stochastic: stochastic.neurons}
)";
  return "networks:\n  a:" + body + "  b:" + body;
}

TEST(NoiseSeedTest, NoiseDiffersBetweenIdenticalNetworksAndBetweenRunSeeds) {
  const Network model = parse_yaml(make_network_pair_yaml("5", "none"));
  const std::vector<Array> first_run = record_probes(model, {.seed = 1});
  const std::vector<Array> second_run = record_probes(model, {.seed = 2});
  ASSERT_EQ(first_run.size(), 8);
  for (int source = 0; source < 4; ++source) {
    EXPECT_FALSE(first_run[source] == first_run[source + 4]) << source;
    EXPECT_FALSE(first_run[source] == second_run[source]) << source;
  }
}

TEST(NoiseSeedTest, ObjectSeedsDoNotChangeNoise) {
  const std::vector<Array> expected =
      record_probes(parse_yaml(make_network_pair_yaml("none", "none")));
  EXPECT_TRUE(record_probes(parse_yaml(make_network_pair_yaml("5", "none"))) == expected);
  EXPECT_TRUE(record_probes(parse_yaml(make_network_pair_yaml("none", "6"))) == expected);
}

TEST(NoiseSeedTest, ObjectSeedFixesTuningAndInitialStateAndProcessSeedFixesNoise) {
  const Network model = parse_yaml(R"(
ensembles:
  "e{i}": {repeat: {i: 2}, n_neurons: 8, dimensions: 2, seed: 3, noise: {type: WhiteNoise, seed: 4}}
probes:
  "p{i}": {repeat: {i: 2}, target: "e{i}.neurons", attr: voltage}
)");
  const std::vector<Array> first_run = record_probes(model, {.seed = 1});
  EXPECT_TRUE(first_run[0] == first_run[1]);
  EXPECT_TRUE(first_run == record_probes(model, {.seed = 2}));
}

TEST(NoiseSeedTest, ResumesReleasedCheckpointOfSeededObjects) {
  const std::string stem = "tests/unit/graph/checkpoints/seeded-noise";
  Simulation simulation(Model::load(stem + ".yaml"), {.resume = stem + ".npz"});
  simulation.step();
  EXPECT_EQ(simulation.steps(), 51);
  // BrownNoise continues from the saved value, by an increment with standard deviation sqrt(dt).
  EXPECT_NEAR(simulation.latest(simulation.probe(0))[0],
              read_npz(stem + ".npz").at("state/seeded.drift/process")[0], 4 * 0.032);
}

constexpr const char* direct_yaml = R"(
nodes:
  u: {output: [0.5, -1]}
  squared: {size_in: 2}
ensembles:
  exact: {n_neurons: 7, dimensions: 2, radius: 4, neuron_type: Direct, noise: {type: Piecewise, data: {0: [10, 20]}}}
connections:
  - {pre: u, post: exact, synapse: none}
  - {pre: exact, post: squared, function: x**2, synapse: none}
probes: {value: exact, squared: squared}
)";

TEST(DirectNoiseTest, IsAddedToOutputInEveryNeuronMode) {
  for (const NeuronMode mode : {NeuronMode::as_given, NeuronMode::rate, NeuronMode::direct}) {
    const std::vector<Array> samples = record_probes(parse_yaml(direct_yaml), {.neurons = mode}, 1);
    EXPECT_THAT(samples[0].values(), ElementsAre(10.5, 19));
    EXPECT_THAT(samples[1].values(), ElementsAre(110.25, 361));
  }
}

TEST(DirectNoiseTest, DirectModeRemovesNeuronCurrentNoise) {
  const Network model = parse_yaml(R"(
ensembles:
  cells: {n_neurons: 3, dimensions: 1, noise: {type: Piecewise, data: {0: [1, 2, 3]}}}
probes: {value: cells}
)");
  EXPECT_THAT(record_probes(model, {.neurons = NeuronMode::direct}, 1)[0].values(), ElementsAre(0));
}

TEST(DirectNoiseTest, RejectsSizeOtherThanDimensions) {
  EXPECT_THAT(
      capture_error_message([] {
        parse_yaml("ensembles: {e: {n_neurons: 3, dimensions: 2, neuron_type: Direct, "
                   "noise: {type: Piecewise, data: {0: [1, 2, 3]}}}}");
      }),
      AllOf(HasSubstr("noise has size 3, expected dimensions = 2"), HasSubstr("[shape_mismatch]")));
}

} // namespace
} // namespace nef::test
