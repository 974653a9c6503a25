#include <nef/built_model.hpp>
#include <nef/compare.hpp>
#include <nef/geometric.hpp>
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/parts/synapses.hpp>
#include <nef/simulation.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace nef::test {
namespace {

/// A user-defined neuron type that emits random bursts of 3 spikes.
struct BurstingNeuron : NeuronModel {
  static constexpr About about{"BurstingNeuron", "Spikes in bursts."};

  struct Dynamics : NeuronDynamics {
    explicit Dynamics(double step_time) : dt(step_time) {}
    bool needs_noise() const override { return true; }
    void step(const NeuronTile<float>& tile) const override { emit_bursts(tile); }
    void step(const NeuronTile<double>& tile) const override { emit_bursts(tile); }
    template <class T> void emit_bursts(const NeuronTile<T>& tile) const {
      for (Index i = 0; i < tile.size; ++i) {
        tile.output[i] = static_cast<T>(tile.noise[i] < tile.current[i] * dt / 3 ? 3 / dt : 0);
      }
    }
    double dt;
  };

  double rate(double current) const override { return std::max(current, 0.0); }
  bool spiking() const override { return true; }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    return std::make_unique<Dynamics>(context.dt);
  }
};

std::vector<Score> compute_scores(const Model& model, const std::vector<Solver>& solvers,
                                  Index seed_count) {
  CompareOptions options{.seeds = seed_count, .threads = 1};
  for (const Solver& solver : solvers) {
    options.solvers.push_back({.solver = solver});
  }
  return compare_solvers(model, options).targets.at(0).scores;
}

/// Holds each of 16 inputs for 2 s, after `settling_time`, and compares the RMSE with the
/// prediction.
void expect_simulated_error(const NeuronType& type, const Synapse& synapse, double reg,
                            double settling_time = 0.5) {
  SCOPED_TRACE(type.to_string() + " with synapse " + synapse.to_string());
  std::vector<double> points(16);
  for (int index = 0; index < 16; ++index) {
    points[index] = (index - 7.5) / 8;
  }
  Model model({.seed = 3, .dt = 0.002});
  const Node input = model.input("input", 1);
  const Ensemble a =
      model.ensemble("a", 40, 1, {.eval_points = Array(points), .neuron_type = type});
  const Node output = model.passthrough("output", 1);
  model.connect(input, a, {.synapse = none});
  model.connect(a, output, {.function = "x**3", .synapse = synapse, .solver = LstsqL2{.reg = reg}});
  const Probe probe = model.probe("output", output);
  Simulation simulation(model, {.threads = 1});
  double square_sum = 0;
  for (const double x : points) {
    simulation.set_values(input, {&x, 1});
    simulation.run(settling_time);
    simulation.clear_probes();
    simulation.run(2);
    for (Index step = 0; step < 1000; ++step) {
      square_sum += std::pow(simulation.samples(probe)(step, 0) - x * x * x, 2);
    }
  }
  const double predicted_rmse =
      compute_scores(model, {LstsqL2{.reg = reg}}, 1)[0].spiking_rmse.at(0);
  EXPECT_NEAR(predicted_rmse / std::sqrt(square_sum / 16'000), 1, 0.08);
}

TEST(SpikingErrorTest, PredictsSimulatedError) {
  expect_simulated_error(LIF{}, 0.01, 0.003);
  expect_simulated_error(LIF{.amplitude = 0.01}, none, 0.1);
  expect_simulated_error(SpikingRectifiedLinear{}, Alpha{.tau = 0.01}, 0.03);
  expect_simulated_error(PoissonSpiking{.base_type = LIFRate{}}, 0.02, 0.1);
  expect_simulated_error(StochasticSpiking{.base_type = Tanh{}}, Triangle{.t = 0.02}, 0.1);
  expect_simulated_error(RegularSpiking{.base_type = LIFRate{}, .amplitude = 0.5}, 0.05, 0.1);
  expect_simulated_error(AdaptiveLIF{.inc_n = 0.03}, 0.05, 0.01, 5);
  expect_simulated_error(BurstingNeuron{}, 0.01, 0.1);
}

TEST(SolverRankingTest, DependsOnSpikesAndSynapse) {
  const auto compute_win_fraction = [](const NeuronType& type, const Synapse& synapse) {
    Model model;
    model.probe("p", model.ensemble("a", 60, 2, {.neuron_type = type}), {.synapse = synapse});
    const auto scores = compute_scores(model, {LstsqL2{.reg = 0.15}, LstsqL2{.reg = 0.005}}, 3);
    EXPECT_EQ(scores[0].spiking_rmse == scores[0].held_out_rmse, !type->spiking());
    return scores[0].win_fraction;
  };
  EXPECT_EQ(compute_win_fraction(LIF{}, 0.003), 1);
  EXPECT_EQ(compute_win_fraction(LIF{}, 0.2), 0);
  EXPECT_EQ(compute_win_fraction(LIFRate{}, 0.003), 0);
}

TEST(SolverRankingTest, MeasuresSameFullWeightsAsBuild) {
  const Array points{-0.9, -0.5, -0.1, 0.2, 0.6, 1.0};
  const Solver solver = LstsqDrop{.weights = true, .drop = 0.6};
  Model model;
  const Ensemble a = model.ensemble("a", 12, 1, {.eval_points = points});
  model.connect(a, model.ensemble("b", 9, 1), {.transform = -2, .solver = solver});
  ThreadPool pool(1);
  const BuiltModel built_model = build(model.graph(), 0, pool);
  const Array rates = built_model.ensembles[0].rates(points);
  const Array encoders = built_model.ensembles[1].compute_scaled_encoders();
  double error_square_sum = 0;
  double current_square_sum = 0;
  for (Index point = 0; point < points.size(); ++point) {
    for (Index post = 0; post < 9; ++post) {
      double error = 2 * points[point] * encoders[post];
      current_square_sum += error * error;
      for (Index pre = 0; pre < 12; ++pre) {
        error += built_model.connections[0].weights(post, pre) * rates(point, pre);
      }
      error_square_sum += error * error;
    }
  }
  const double relative_error = std::sqrt(error_square_sum / current_square_sum);
  const auto scores = compute_scores(model, {solver, LstsqL2{}, LstsqL2{.weights = true}}, 1);
  EXPECT_NEAR(scores[0].training_error.at(0), 100 * relative_error, 1e-9);
  EXPECT_NEAR(scores[0].training_rmse.at(0), relative_error * std::sqrt(2.47 / 6), 1e-9);
  EXPECT_GT(scores[0].spiking_rmse.at(0), scores[0].training_rmse.at(0));
  EXPECT_EQ(scores[1].spiking_rmse, scores[2].spiking_rmse);
}

TEST(SolverRankingTest, VariesObjectsWithExplicitSeed) {
  const auto compute_errors = [](Index network_seed, Index seed_count) {
    Model model;
    Network inner = model.network("inner", {}, {.seed = network_seed});
    inner.probe("p", inner.ensemble("a", 15, 1, {.neuron_type = ReLU{}}));
    return compute_scores(model, {LstsqL2{}}, seed_count)[0].held_out_rmse;
  };
  const std::vector<double> errors = compute_errors(40, 2);
  EXPECT_NE(errors.at(0), errors.at(1));
  EXPECT_EQ(errors.at(1), compute_errors(41, 1).at(0));
}

TEST(SolverRankingTest, ReportsNoHeldOutErrorForListedPoints) {
  const Array points{-0.7, 0.1, 0.8};
  for (const Values& eval_points : {Values(points), Values(Samples{.samples = points})}) {
    Model model;
    model.probe("p", model.ensemble(
                         "a", 15, 1,
                         {.eval_points = eval_points, .n_eval_points = 3, .neuron_type = ReLU{}}));
    const Comparison comparison = compare_solvers(model, {{{.solver = LstsqL2{}}}, 2});
    const Score& score = comparison.targets.at(0).scores.at(0);
    EXPECT_THAT(score.held_out_rmse, testing::IsEmpty());
    EXPECT_EQ(score.spiking_rmse, score.training_rmse);
    EXPECT_EQ(comparison.table().rows.at(1).at(3), "none");
  }
}

TEST(SolverRankingTest, GeometricStaysAccurateWithoutRegularization) {
  for (const Index dimensions : {1, 2}) {
    Model model;
    const Ensemble a = model.ensemble("a", 80, dimensions, {.neuron_type = LIFRate{}});
    model.connect(a, model.passthrough("output", 1), {.function = "x[0]**3"});
    const auto scores =
        compute_scores(model, {Geometric{.reg = 0}, Geometric{.reg = 1e-4}, LstsqL2{.reg = 0}}, 1);
    EXPECT_LT(scores[0].held_out_rmse.at(0), 1.01 * scores[1].held_out_rmse.at(0));
    EXPECT_LT(scores[0].held_out_rmse.at(0), scores[2].held_out_rmse.at(0));
  }
}

} // namespace
} // namespace nef::test
