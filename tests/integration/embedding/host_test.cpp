#include "tests/support/diagnostics.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/support/samples.hpp"

#include <nef/nef.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <thread>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(CallbackTest, AccessesSharedVariableInStepOrder) {
  double position = 0;
  Model model;
  const Node sensor = model.node("sensor", [&](double) { return position; });
  const Node motor = model.node("motor", [&](double, double x) { position += x; }, {.size_in = 1});
  model.connect(model.node("one", 1), motor, {.synapse = none});
  const Probe sensor_probe = model.probe("sensor_value", sensor);
  Simulator simulator(model);
  simulator.run_steps(1000);
  EXPECT_EQ(position, 1000);
  EXPECT_EQ(simulator.data(sensor_probe).col(0), Eigen::VectorXd::LinSpaced(1000, 0, 999));
}

TEST(CallbackTest, RunsOncePerStepInDeclarationOrderOnCallingThread) {
  std::string log;
  const auto log_call = [&, caller = std::this_thread::get_id()](char name) {
    log += std::this_thread::get_id() == caller ? name : '!';
    return 0.0;
  };
  Model model;
  const Node a = model.node("a", [&](double, double) { return log_call('a'); }, {.size_in = 1});
  const Node b = model.node("b", [&](double) { return log_call('b'); });
  const Ensemble population = model.ensemble("cells", 20000, 1, {.n_eval_points = 20});
  model.connect(b, population);
  model.connect(population, a, {.synapse = none});
  Simulator(model, {.threads = 2}).run_steps(3);
  EXPECT_EQ(log, "ababab");
}

TEST(CallbackTest, PropagatesExceptionAndPreservesEarlierSamples) {
  struct CallbackException {
    double time;
  };
  Model model;
  const Probe probe = model.probe("", model.node("plant", [](double t) {
    return t < 0.2995 ? t : throw CallbackException{t};
  }));
  Simulator simulator(model);
  try {
    simulator.run(1);
    FAIL();
  } catch (const CallbackException& exception) {
    EXPECT_EQ(exception.time, 0.3);
  }
  EXPECT_EQ(simulator.data(probe).rows(), 299);
  EXPECT_THROW(simulator.step(), Error);
  simulator.reset();
  simulator.step();
  EXPECT_EQ(simulator.output(probe)[0], 0.001);
}

TEST(CallbackTest, NeverReceivesNonFiniteInput) {
  double last_input = 0;
  Model model;
  const Node diverging_node = model.passthrough("diverging", 1);
  model.connect(model.node("one", 1), diverging_node, {.synapse = none});
  model.connect(diverging_node, diverging_node, {.transform = 1e100, .synapse = 0.0});
  model.connect(diverging_node,
                model.node("motor", [&](double, double x) { last_input = x; }, {.size_in = 1}),
                {.synapse = none});
  Simulator simulator(model);
  EXPECT_THAT(capture_first_diagnostic([&] { simulator.run(1); }).to_string(),
              AllOf(HasSubstr("diverging: at t = 0.004, the value is infinite"),
                    HasSubstr("[not_finite]")));
  EXPECT_TRUE(std::isfinite(last_input));
  EXPECT_EQ(simulator.steps(), 3);
}

TEST(SimulationErrorTest, ReportsTimeOfOutOfRangeIndex) {
  Model model;
  model.node("lookup", "[5, 6, 7][floor(t/0.0105)]");
  Simulator simulator(model);
  EXPECT_THAT(capture_first_diagnostic([&] { simulator.run(1); }).to_string(),
              AllOf(HasSubstr("lookup: at t = 0.032, "), HasSubstr("[index_out_of_range]")));
}

TEST(HostTest, PreservesHostDenormalMode) {
  volatile double min_normal = std::numeric_limits<double>::min();
  Model model;
  const Probe scaled =
      model.probe("", model.node("", [&](double) { return min_normal / 4 / min_normal; }));
  Simulator simulator(model);
  simulator.step();
  EXPECT_EQ(simulator.output(scaled)[0], 0.25);
  EXPECT_GT(min_normal / 4, 0);
}

TEST(HostTest, RoundsStepCountHalfToEven) {
  const Simulator simulator(Model{});
  EXPECT_EQ(simulator.convert_to_steps(0.0005), 0);
  EXPECT_EQ(simulator.convert_to_steps(0.0015), 2);
  EXPECT_EQ(simulator.convert_to_steps(0.0025), 2);
  EXPECT_THROW(simulator.convert_to_steps(-1), ModelError);
}

TEST(HostTest, SamplesIntegerPeriodsExactlyAndFractionalPeriodsLikeNengo) {
  Model model({.dt = 0.005});
  const Node steps = model.node("steps", "round(t/dt)");
  const Probe integer_period_probe = model.probe("integer_period", steps, {.sample_every = 0.035});
  const Probe fractional_period_probe =
      model.probe("fractional_period", steps, {.sample_every = 0.0125});
  Simulator simulator(model);
  simulator.run_steps(10);
  EXPECT_THAT(as_vector(Array(simulator.data(fractional_period_probe))), ElementsAre(3, 5, 8, 10));
  simulator.run_steps(11);
  EXPECT_THAT(as_vector(Array(simulator.data(integer_period_probe))), ElementsAre(7, 14, 21));
}

TEST(HostTest, ExtendsLoadedModel) {
  Model model = Model::load("examples/channel.yaml");
  const Simulator original_simulator(model);
  const Ensemble extra = model.ensemble("extra", 100, 1, {.neuron_type = LIFRate{}});
  model.connect(model.node("half", 0.5), extra);
  const Probe decoded = model.probe("extra", extra);
  Simulator extended_simulator(model);
  extended_simulator.run(0.1);
  EXPECT_NEAR(extended_simulator.output(decoded)[0], 0.5, 0.02);
  EXPECT_THROW(original_simulator.data(decoded), ModelError);
  EXPECT_TRUE(original_simulator.built().ensembles[0].encoders ==
              extended_simulator.built().ensembles[0].encoders);
}

TEST(HostTest, ReadsTuningCurvesWithoutRunning) {
  Model model;
  const Ensemble population = model.ensemble(
      "cell", 1, 1, {.radius = 2, .encoders = 1, .intercepts = 0.25, .max_rates = 120});
  const Array rates = Simulator(model).tuning(population).rates({{0.49}, {0.51}, {2}});
  EXPECT_EQ(rates[0], 0);
  EXPECT_GT(rates[1], 0);
  EXPECT_NEAR(rates[2], 120, 1e-9);
}

TEST(HostTest, SetsOnlyWritableWeightsAndExternalNodes) {
  Model model;
  const Node pair = model.node("pair", {1, 2});
  const Node out = model.passthrough("out", 2);
  const Connection writable_connection =
      model.connect(pair, out, {.synapse = none, .writable = true});
  const Connection fixed_connection = model.connect(pair, out, {.transform = 10, .synapse = none});
  const Probe sum = model.output("sum", out);
  Simulator simulator(model);
  EXPECT_EQ(as_matrix(simulator.weights(writable_connection)), Eigen::Matrix2d::Identity());
  simulator.set_weights(writable_connection, {{0, 3}, {-1, 0}});
  simulator.step();
  EXPECT_THAT(simulator.output(sum), ElementsAre(16, 19));
  EXPECT_THAT(
      capture_first_diagnostic([&] { simulator.set_weights(fixed_connection, 1.0); }).to_string(),
      AllOf(HasSubstr("writable"), HasSubstr("[unsupported]")));
  EXPECT_THAT(capture_first_diagnostic([&] {
                simulator.set_weights(writable_connection, {1, 2});
              }).to_string(),
              AllOf(HasSubstr("2 x 2"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_first_diagnostic([&] { simulator.set(pair, 1); }).to_string(),
              AllOf(HasSubstr("External"), HasSubstr("[invalid_type]")));
}

/// With a weight probe, updates are applied every step. Without one, they are deferred and batched.
TEST(HostTest, DeferredWeightUpdatesMatchEagerUpdatesBitwise) {
  const auto run_learning = [](Index output_size, bool has_weight_probe, Index read_interval) {
    Model model;
    const Node input = model.node("input", "sin(30*t)");
    const Ensemble a = model.ensemble("a", 701, 1);
    const Node output = model.passthrough("output", output_size);
    model.connect(input, a);
    const Connection connection = model.connect(a, output,
                                                {.transform = Array::filled({output_size, 1}, 1),
                                                 .learning_rule_type = PES{.learning_rate = 1e-2}});
    model.connect(output, connection.learning_rule(),
                  {.transform = Gaussian{.mean = 0.01, .std = 0.01}});
    const Probe values = model.probe("values", output);
    if (has_weight_probe) {
      model.probe("weights", connection, {.attr = "weights"});
    }
    Simulation simulation(model);
    for (Index step = 0; step < 63; step += read_interval) {
      simulation.weights(connection);
      simulation.run_steps(read_interval);
    }
    EXPECT_FALSE(simulation.weights(connection) ==
                 simulation.built().connections[connection.id].weights);
    return std::pair(copy_probe_samples(simulation, values), simulation.weights(connection));
  };
  for_each_instruction_set([&] {
    for (const Index output_size : {7, 16, 139}) {
      const auto eager_result = run_learning(output_size, true, 63);
      EXPECT_TRUE(run_learning(output_size, false, 63) == eager_result) << output_size;
      EXPECT_TRUE(run_learning(output_size, false, 7) == eager_result) << output_size;
    }
  });
}

TEST(HostTest, SetsLearningRateAndDisablesLearning) {
  Model model;
  const Ensemble population =
      model.ensemble("cell", 1, 1, {.neuron_type = RectifiedLinear{}, .gain = 1, .bias = 100});
  const Connection learned =
      model.connect(population, model.passthrough("out", 1),
                    {.solver = NoSolver{}, .learning_rule_type = PES{1e-2, none}});
  model.connect(model.node("error", -1), learned.learning_rule(), {.synapse = none});
  Simulator simulator(model);
  const auto run_ten_steps_and_get_weight = [&] {
    simulator.run_steps(10);
    return simulator.weights(learned)[0];
  };
  EXPECT_NEAR(run_ten_steps_and_get_weight(), 0.01, 1e-15); // 10 steps x rate x dt x 100 Hz
  simulator.set_learning(false);
  EXPECT_NEAR(run_ten_steps_and_get_weight(), 0.01, 1e-15);
  simulator.set_learning(learned, true);
  simulator.set_learning_rate(learned.learning_rule(), 3e-2);
  EXPECT_NEAR(run_ten_steps_and_get_weight(), 0.04, 1e-15);
}

TEST(HostTest, UpdatesOnlySlicedWeightBlock) {
  const LearningRuleTypes rules{BCM{}, Oja{}, RLS{}};
  for (const LearningRuleType& rule : rules.list) {
    // The same neurons, as slices of larger ensembles and as separate ensembles.
    const auto learn_weights = [&](const Array& pre_bias, const Array& post_bias,
                                   Index first_neuron) {
      Model model;
      const auto add_neuron_slice = [&](const Array& bias) {
        const Ensemble full_ensemble = model.ensemble(
            "", bias.size(), 1, {.neuron_type = RectifiedLinear{}, .gain = 1, .bias = bias});
        return full_ensemble.neurons().range(first_neuron, first_neuron + 2);
      };
      const Endpoint pre = add_neuron_slice(pre_bias);
      const Connection connection =
          model.connect(pre, add_neuron_slice(post_bias),
                        {.transform = {{0.1, 0}, {0, 0.2}}, .learning_rule_type = rule});
      if (rule->input() != RuleInput::nothing) {
        model.connect(model.node("", {1, -1}), connection.learning_rule());
      }
      Simulator simulator(model);
      simulator.run(0.05);
      return simulator.weights(connection);
    };
    const Array sliced = learn_weights({5, 50, 70, 9}, {3, 30, 90, 4}, 1);
    EXPECT_NE(sliced(0, 1), 0) << rule.name();
    EXPECT_TRUE(sliced == learn_weights({50, 70}, {30, 90}, 0)) << rule.name();
  }
}

TEST(HostTest, VojaUpdatesOnlyConnectedEncoderDimensions) {
  Model model;
  const Ensemble population = model.ensemble("cells", 30, 2);
  model.connect(model.node("", 0.8), population[1], {.learning_rule_type = Voja{}});
  const Probe encoders = model.probe("", population, {.attr = "scaled_encoders"});
  Simulator simulator(model);
  simulator.run(0.1);
  const Array initial_encoders = simulator.tuning(population).compute_scaled_encoders();
  const MatrixView learned(simulator.output(encoders).data(), 30, 2);
  EXPECT_EQ(learned.col(0), as_matrix(initial_encoders).col(0));
  EXPECT_GT((learned.col(1) - as_matrix(initial_encoders).col(1)).norm(), 0.1);
}

TEST(HostTest, SupportsRateAndDirectNeuronModes) {
  Model model;
  const Node out = model.passthrough("out", 1);
  Network array = model.network("array", EnsembleArray{.n_neurons = 100, .n_ensembles = 1});
  const Ensemble population = model.ensemble("cells", 100, 1);
  model.connect(model.node("", 0.5), array["input"], {.synapse = none});
  model.connect(array["output"], population, {.synapse = none});
  model.connect(population, out, {.function = "x**2", .synapse = none});
  const Probe squared = model.probe("", out);

  Simulator rate(model, {.neurons = NeuronMode::rate});
  rate.run(0.01);
  EXPECT_EQ(rate.data(squared).minCoeff(), rate.data(squared).maxCoeff());
  EXPECT_NEAR(rate.output(squared)[0], 0.25, 0.03);
  Simulator direct(model, {.neurons = NeuronMode::direct});
  direct.step();
  EXPECT_EQ(direct.output(squared)[0], 0.25);
  EXPECT_EQ(direct.graph().n_neurons(), 0);
}

TEST(HostTest, MeasuresSaturationFraction) {
  Model model;
  const Ensemble population = model.ensemble("cells", 10, 2, {.radius = 2});
  model.connect(model.node("", "[1.8, 1.8] if t < 0.25 else [1.9, 0]"), population);
  Simulator simulator(model);
  simulator.run(1);
  EXPECT_NEAR(simulator.get_saturation_fraction(population), 0.25, 0.02);
}

TEST(HostTest, RunsTwoSimulatorsOfOneModelConcurrently) {
  Model model;
  const Ensemble population = model.ensemble("cells", 3000, 1, {.n_eval_points = 50});
  model.connect(population, population);
  const Probe decoded = model.probe("", population);
  std::array<Array, 2> results;
  const auto run_simulation = [&](Array& result) {
    Simulator simulator(model);
    simulator.run(0.2);
    result = simulator.data(decoded);
  };
  {
    const std::jthread worker_thread([&] { run_simulation(results[0]); });
    run_simulation(results[1]);
  }
  EXPECT_EQ(results[0].size(), 200);
  EXPECT_TRUE(results[0] == results[1]);
}

} // namespace
} // namespace nef::test
