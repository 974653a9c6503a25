#include "framework/engine/simulation_state.hpp"

#include <nef/nef.hpp>

#include <gmock/gmock.h>

#include <limits>
#include <thread>
#include <vector>

namespace nef::test {
namespace {

/// Has every kind of state: neurons, random spikes, filters, a process and two learning rules.
Model make_stateful_model() {
  Model model;
  const Node input = model.input("input", 1);
  const Node noise = model.node("noise", FilteredNoise{});
  const Ensemble pre = model.ensemble("pre", 700, 1);
  const Ensemble post =
      model.ensemble("post", 45, 1, {.neuron_type = PoissonSpiking{.base_type = LIFRate{}}});
  const Node output = model.passthrough("output", 1);
  model.connect(noise, pre, {.transform = 0.1, .synapse = Alpha{0.003}});
  model.connect(pre, post);
  for (const LearningRuleType& rule : {LearningRuleType(PES{}), LearningRuleType(RLS{})}) {
    const Connection learned = model.connect(post, output, {.learning_rule_type = rule});
    model.connect(input, learned.learning_rule(), {.transform = 10.0, .synapse = none});
    model.connect(noise, learned.learning_rule());
  }
  model.probe("output", output, {.synapse = 0.01});
  return model;
}

std::vector<double> copy_samples(ConstRows samples) {
  return {samples.data, samples.data + samples.rows * samples.cols};
}

std::vector<double> run_simulation(Simulation& simulation) {
  simulation.run_steps(50);
  return copy_samples(simulation.samples(simulation.probe(0)));
}

TEST(CompiledModelTest, IsSharedByConcurrentStatesAndOutlivesGraph) {
  Simulation reference(make_stateful_model());
  const std::vector<double> expected = run_simulation(reference);

  ThreadPool build_pool(1);
  const CompiledModel model(make_plan(build(make_stateful_model().graph(), 0, build_pool)), {});
  const auto run_state = [&](std::vector<double>& samples) {
    ThreadPool pool(1);
    SimulationState state(model, pool);
    state.advance(50);
    samples = copy_samples(state.get_recorders().front().get_samples());
  };
  std::vector<double> first;
  std::vector<double> second;
  {
    const std::jthread thread(run_state, std::ref(first));
    run_state(second);
  }
  EXPECT_NE(expected.back(), 0);
  EXPECT_EQ(first, expected);
  EXPECT_EQ(second, expected);
}

TEST(SimulationStateTest, ResetClearsNonFiniteState) {
  const Model model = make_stateful_model();
  Simulator simulator(model);
  const std::vector<double> expected = run_simulation(simulator);
  simulator.set(model["input"], std::numeric_limits<double>::max());
  ASSERT_THROW(simulator.run_steps(50), SimulationError);
  simulator.reset();
  EXPECT_EQ(run_simulation(simulator), expected);
}

TEST(SimulationStateTest, ReseedMatchesNewSimulation) {
  Simulation simulation(make_stateful_model());
  const std::vector<double> first = run_simulation(simulation);
  simulation.reseed(7);
  Simulation reference(make_stateful_model(), {.noise_seed = 7});
  const std::vector<double> expected = run_simulation(reference);
  EXPECT_EQ(run_simulation(simulation), expected);
  EXPECT_NE(expected, first);
}

} // namespace
} // namespace nef::test
