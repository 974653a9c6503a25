// Tests the library networks' equations in direct mode, and their ports, options and validation.

#include "tests/support/error_assertions.hpp"

#include <nef/model.hpp>
#include <nef/networks.hpp>
#include <nef/neurons.hpp>
#include <nef/simulation.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <map>

namespace nef::test {
namespace {

using enum ErrorCode;
using testing::DoubleNear;
using testing::Pointwise;
using Vector = std::vector<double>;
using Inputs = std::map<std::string, NodeOutput>;

struct SimulationConfig {
  double time = 0.001;
  const char* port = "output";
  NeuronMode neurons = NeuronMode::direct;
  double dt = 0.001;
};

/// Simulates the network, and returns the final value of `config.port`.
Vector simulate_network(const NetworkType& type, const Inputs& inputs,
                        const SimulationConfig& config = {}) {
  Model model({.dt = config.dt});
  const Network network = model.network("net", type);
  for (const auto& [port, signal] : inputs) {
    model.connect(model.node(port, signal), network[port], {.synapse = none});
  }
  const Probe probe = model.output("result", network[config.port]);
  Simulation simulation(model,
                        {.precision = Precision::full, .threads = 1, .neurons = config.neurons});
  simulation.run(config.time);
  return {simulation.latest(probe).begin(), simulation.latest(probe).end()};
}

auto is_elementwise_near(const Vector& expected, double tolerance = 1e-12) {
  return Pointwise(DoubleNear(tolerance), expected);
}

TEST(EnsembleArrayTest, DecodesEachBlock) {
  const EnsembleArray array{10, 2, 2, {{"area", "x[0]*x[1]"}}};
  const Inputs inputs{{"input", {1, 2, 3, 4}}};
  EXPECT_THAT(simulate_network(array, inputs), is_elementwise_near({1, 2, 3, 4}));
  EXPECT_THAT(simulate_network(array, inputs, {.port = "area"}), is_elementwise_near({2, 12}));
}

TEST(EnsembleArrayTest, ExposesNeuronsInOrder) {
  const EnsembleArray array{
      .n_neurons = 2,
      .n_ensembles = 2,
      .ensemble = {.neuron_type = RectifiedLinear{}, .gain = {1, 10}, .bias = 1}};
  EXPECT_THAT(simulate_network(array, {{"neuron_input", {1, 2, 3, -4}}}, {.port = "neuron_output"}),
              is_elementwise_near({2, 21, 4, 0}));
}

TEST(EnsembleArrayTest, SupportsDirectNeurons) {
  const EnsembleArray array{
      .n_neurons = 1, .n_ensembles = 2, .ensemble = {.neuron_type = Direct{}}};
  EXPECT_THAT(simulate_network(array, {{"input", {5, 6}}}, {.neurons = NeuronMode::as_given}),
              is_elementwise_near({5, 6}));
}

TEST(ProductTest, MultipliesElementwise) {
  EXPECT_THAT(simulate_network(Product{10, 2}, {{"input_a", {2, -3}}, {"input_b", {5, 0.5}}}),
              is_elementwise_near({10, -1.5}));
}

TEST(CircularConvolutionTest, BindsAndUnbindsAtOddAndEvenSizes) {
  for (const Index d : {1, 2, 5, 8}) {
    Vector a(d);
    Vector b(d);
    Random(1).fill_normal(a);
    Random(2).fill_normal(b);
    for (const auto& [invert_a, invert_b] :
         {std::pair{false, false}, {true, false}, {false, true}}) {
      Vector expected(d);
      for (Index i = 0; i < d; ++i) {
        for (Index j = 0; j < d; ++j) {
          expected[(i + j) % d] += a[invert_a ? (d - i) % d : i] * b[invert_b ? (d - j) % d : j];
        }
      }
      EXPECT_THAT(simulate_network(CircularConvolution{2, d, invert_a, invert_b},
                                   {{"input_a", a}, {"input_b", b}}),
                  is_elementwise_near(expected));
    }
  }
}

TEST(RecurrentNetworkTest, IntegratorAndOscillatorMatchAnalyticSolutions) {
  const SimulationConfig config{.time = 0.2, .dt = 1e-5};
  EXPECT_THAT(simulate_network(Integrator{0.1, 10, 1}, {{"input", 2.0}}, config),
              is_elementwise_near({2 * 0.3}, 1e-3));
  EXPECT_THAT(
      simulate_network(Oscillator{0.1, 10, 10}, {{"input", {0, 1}}}, config),
      is_elementwise_near({std::cos(2) - std::sin(2) - 1, std::cos(2) + std::sin(2)}, 1e-3));
}

TEST(LinearSystemTest, IsExactAtLargeDt) {
  // The state on step k + 1 equals the continuous-time state after k steps of input.
  const LinearSystem oscillator_system{
      .n_neurons = 10, .A = {{0, 10}, {-10, 0}}, .B = {0, 10}, .C = {1, 0}, .D = 3, .tau = 0.03};
  const SimulationConfig config{.time = 1.05, .dt = 0.05};
  EXPECT_THAT(simulate_network(oscillator_system, {{"input", 1.0}}, config),
              is_elementwise_near({1 - std::cos(10) + 3}));
  EXPECT_THAT(
      simulate_network(LinearSystem{.n_neurons = 10, .A = 0, .B = 1}, {{"input", 2.0}}, config),
      is_elementwise_near({2}));
}

TEST(LegendreMemoryTest, DecodesEachDelay) {
  const LegendreMemory memory{.n_neurons = 10, .order = 12, .theta = 0.5, .delays = {0, 0.2, 0.5}};
  const auto compute_delayed_input = [](double delay) {
    return std::sin(6 * (3 - delay - 0.0005));
  };
  EXPECT_THAT(simulate_network(memory, {{"input", "sin(6*t)"}}, {.time = 3}),
              is_elementwise_near({compute_delayed_input(0), compute_delayed_input(0.2),
                                   compute_delayed_input(0.5)},
                                  1e-3));
}

TEST(BasalGangliaTest, ConvergesToAnalyticSteadyState) {
  // Only the first STN unit stays active: stn = 0.8 + 0.25 - (0.9 stn - 0.44 + 0.2).
  const double drive = 0.9 * 1.29 / 1.9 + 0.2;
  const auto compute_unselected_output = [drive](double u) {
    return -3 * (drive - (1.2 * u - 0.2) - 0.3 * (drive - (0.8 * u - 0.2)));
  };
  EXPECT_THAT(simulate_network(BasalGanglia{.dimensions = 3, .input_bias = 0.1},
                               {{"input", {0.7, 0.3, 0.2}}}, {.time = 0.5}),
              is_elementwise_near(
                  {0, compute_unselected_output(0.4), compute_unselected_output(0.3)}, 1e-9));
}

TEST(ThalamusTest, SelectsLeastInhibitedAction) {
  EXPECT_THAT(simulate_network(Thalamus{3}, {{"input", {-0.4, -0.1, -0.6}}}, {.time = 0.3}),
              is_elementwise_near({0, 0.9, 0}));
}

TEST(AssociativeMemoryTest, ScalesAndThresholdsEachItem) {
  const AssociativeMemory memory{.input_vectors = Array::identity(2),
                                 .output_vectors = {{1, 0, 2}, {0, 1, 0}},
                                 .threshold = {0.3, 0.9},
                                 .input_scales = {2, 1}};
  const double utility = 1 - std::exp(-15 * 0.1);
  EXPECT_THAT(simulate_network(memory, {{"input", {0.2, 0.8}}}),
              is_elementwise_near({utility, 0, 2 * utility}));
}

TEST(AssociativeMemoryTest, SupportsWinnerTakeAllDefaultOutputAndInhibition) {
  const AssociativeMemory memory{.input_vectors = Array::identity(2),
                                 .inhibitable = true,
                                 .wta = true,
                                 .default_output_vector = {-1, -1},
                                 .threshold_outputs = true};
  const SimulationConfig config{.time = 0.3};
  EXPECT_THAT(simulate_network(memory, {{"input", {0.4, 0.9}}}, config),
              is_elementwise_near({0, 1}));
  EXPECT_THAT(simulate_network(memory, {{"input", {0.1, 0.1}}}, config),
              is_elementwise_near({-1, -1}));
  EXPECT_THAT(simulate_network(memory, {{"input", {0.6, 0.9}}, {"inhibit", 1.0}}, config),
              is_elementwise_near({0, 0}));
}

TEST(InputGatedMemoryTest, TracksHoldsAndResetsValue) {
  const InputGatedMemory memory{.n_neurons = 200, .dimensions = 1, .difference_gain = 3};
  const SimulationConfig config{.time = 0.6, .neurons = NeuronMode::rate};
  Inputs inputs{{"input", "0.6 if t < 0.4 else -0.5"}};
  EXPECT_THAT(simulate_network(memory, inputs, config), is_elementwise_near({-0.5}, 0.05));
  inputs["gate"] = "t > 0.3";
  EXPECT_THAT(simulate_network(memory, inputs, config), is_elementwise_near({0.6}, 0.05));
  inputs["reset"] = "t > 0.5";
  EXPECT_THAT(simulate_network(memory, inputs, config), is_elementwise_near({0}));
}

TEST(NetworkTest, OnlyUnspecifiedSynapsesInheritDefaults) {
  const auto count_default_synapses = [](const NetworkType& type) {
    Model model;
    const Synapse sentinel_synapse = 0.0123;
    model.defaults().connection.synapse = sentinel_synapse;
    model.network("net", type);
    return std::ranges::count(model.graph()->connections, sentinel_synapse.key(),
                              [](const ConnectionData& c) { return c.options.synapse.key(); });
  };
  const Array keys = Array::identity(2);
  EXPECT_EQ(count_default_synapses(EnsembleArray{10, 2}), 0);
  EXPECT_EQ(count_default_synapses(CircularConvolution{10, 2}), 0);
  EXPECT_EQ(count_default_synapses(Integrator{0.1, 10, 2}), 0);
  EXPECT_EQ(count_default_synapses(LegendreMemory{10, 2, 0.1}), 0);
  EXPECT_EQ(count_default_synapses(BasalGanglia{.dimensions = 2, .input_bias = 1}), 1);
  EXPECT_EQ(count_default_synapses(Thalamus{2}), 3);
  EXPECT_EQ(count_default_synapses(InputGatedMemory{10, 2}), 1);
  EXPECT_EQ(count_default_synapses(AssociativeMemory{.input_vectors = keys, .wta = true}), 0);
  EXPECT_EQ(count_default_synapses(AssociativeMemory{
                .input_vectors = keys, .default_output_vector = 1, .threshold_outputs = true}),
            3);
}

TEST(NetworkTest, RejectsInvalidParameters) {
  const auto make_network_action = [](const auto& type) {
    return [=] { Model().network("net", type); };
  };
  const Array identity = Array::identity(2);
  EXPECT_TRUE(is_rejected(make_network_action(EnsembleArray{10, 0}), invalid_value, "n_ensembles"));
  EXPECT_TRUE(is_rejected(make_network_action(EnsembleArray{10, 2, 1, {{"out_of_range", "x[3]"}}}),
                          index_out_of_range, "outputs"));
  EXPECT_TRUE(is_rejected(make_network_action(EnsembleArray{10, 2, 1, {{"input", "x"}}}),
                          duplicate_name, "outputs"));
  EXPECT_TRUE(is_rejected(make_network_action(EnsembleArray{10, 2, 1, {}, {.radius = -1}}),
                          invalid_value, "radius"));
  EXPECT_TRUE(is_rejected(make_network_action(CircularConvolution{10, 1'000'000}), invalid_value,
                          "dimensions"));
  EXPECT_TRUE(is_rejected(make_network_action(Thalamus{.dimensions = 2, .threshold = 1}),
                          invalid_value, "threshold"));
  EXPECT_TRUE(
      is_rejected(make_network_action(AssociativeMemory{{1, 2}}), shape_mismatch, "input_vectors"));
  EXPECT_TRUE(is_rejected(make_network_action(AssociativeMemory{identity, Array::identity(3)}),
                          shape_mismatch, "output_vectors"));
  EXPECT_TRUE(is_rejected(
      make_network_action(AssociativeMemory{.input_vectors = identity, .threshold = {1, 2, 3}}),
      shape_mismatch, "threshold"));
  EXPECT_TRUE(
      is_rejected(make_network_action(LinearSystem{10, {1, 2}, {1, 2}}), shape_mismatch, "A"));
  EXPECT_TRUE(
      is_rejected(make_network_action(LinearSystem{10, identity, {1, 2, 3}}), shape_mismatch, "B"));
  EXPECT_TRUE(is_rejected(make_network_action(LinearSystem{10, identity, identity, {1, 2, 3}}),
                          shape_mismatch, "C"));
  EXPECT_TRUE(is_rejected(make_network_action(LinearSystem{10, identity, identity, identity, 1}),
                          shape_mismatch, "D"));
  EXPECT_TRUE(
      is_rejected(make_network_action(LegendreMemory{10, 3, 0.5, 0.6}), invalid_value, "delays"));
  EXPECT_TRUE(is_rejected(make_network_action(LegendreMemory{
                              .n_neurons = 10, .order = 3, .theta = 1, .ens_dimensions = 2}),
                          shape_mismatch, "ens_dimensions"));
}

TEST(NetworkTest, ObjectCountMatchesDeclaredObjectsPerUnit) {
  const Catalogue catalogue = standard_catalogue();
  Index checked_count = 0;
  for (const Catalogue::Entry& entry : catalogue.get_entries()) {
    Index objects_per_unit = 0;
    entry.inspect([&](const Parameters& parameters) {
      for (const Parameter& parameter : parameters) {
        objects_per_unit += parameter.objects_per_unit;
      }
    });
    const auto count_objects = [&](Index size) {
      Model model;
      model.network("n", NetworkType(entry.make([&](const Parameters& parameters) {
                      for (const Parameter& parameter : parameters) {
                        if (parameter.is_required) {
                          *std::get<Index*>(parameter.member) = size;
                        }
                      }
                    })));
      return std::ssize(model.graph()->objects);
    };
    if (objects_per_unit > 0) {
      EXPECT_EQ(count_objects(20) - count_objects(10), 10 * objects_per_unit) << entry.about.name;
      ++checked_count;
    }
  }
  EXPECT_EQ(checked_count, 6);
}

} // namespace
} // namespace nef::test
