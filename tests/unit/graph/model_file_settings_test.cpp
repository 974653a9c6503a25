#include "tests/support/diagnostics.hpp"

#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <string>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Network parse_text(const std::string& yaml) {
  return parse_model(yaml, "model.yaml", standard_catalogue());
}

TEST(ModelFileDtTest, RejectsChangeIfConstantUsesDt) {
  for (const char* yaml :
       {"nodes: {u: {output: 1/dt}}", "{params: {tau: 5*dt}, nodes: {u: {output: t/tau}}}",
        "{nodes: {u: {output: t}}, probes: {p: {target: u, synapse: dt}}}"}) {
    Network model = parse_text(yaml);
    EXPECT_NO_THROW(Simulation{model});
    model.settings().dt = 0.002;
    EXPECT_THAT(capture_error_message([&] { Simulation simulation(model); }),
                AllOf(HasSubstr("dt = 0.002"), HasSubstr("[conflict]")))
        << yaml;
  }
}

TEST(ModelFileDtTest, AppliesChangeToFunctions) {
  Network model = parse_text("{dt: 0.5, nodes: {u: {output: [t/dt, dt]}}, probes: {p: u}}");
  model.settings().dt = 0.25;
  Simulation simulation(model);
  simulation.run_steps(3);
  EXPECT_THAT(simulation.latest(simulation.probe(0)), ElementsAre(3, 0.25));
}

TEST(ModelFileTrainableTest, RejectsEmptyListUnderDefault) {
  const std::string defaults = "defaults: {ensemble: {trainable: [bias]}}\n";
  for (const char* yaml :
       {"ensembles: {e: {n_neurons: 2, dimensions: 1, trainable: []}}",
        "networks: {n: {defaults: {ensemble: {trainable: []}}}}",
        "networks: {n: {type: EnsembleArray, n_neurons: 2, n_ensembles: 1, trainable: []}}"}) {
    EXPECT_NO_THROW(parse_text(yaml));
    EXPECT_THAT(capture_error_message([&] { parse_text(defaults + yaml); }),
                AllOf(HasSubstr("trainable = []"), HasSubstr("[conflict]")));
  }
}

TEST(DirectNoiseTest, IsNotAddedToInputProbe) {
  Simulation simulation(parse_text(R"(
nodes: {u: {output: 0.5}}
ensembles: {e: {n_neurons: 1, dimensions: 1, neuron_type: Direct, noise: WhiteNoise}}
connections: [{pre: u, post: e, synapse: none}]
probes: {p: {target: e, attr: input}}
)"));
  simulation.step();
  EXPECT_THAT(simulation.latest(simulation.probe(0)), ElementsAre(0.5));
}

TEST(DirectNoiseTest, ResumesReleasedCheckpointWithoutNoiseState) {
  const std::string stem = "tests/unit/graph/checkpoints/direct-noise";
  Simulation simulation(Model::load(stem + ".yaml"), {.resume = stem + ".npz"});
  simulation.run_steps(3);
  EXPECT_NEAR(simulation.latest(simulation.probe(0))[0], 3 * std::sqrt(0.001), 1e-12);
}

} // namespace
} // namespace nef::test
