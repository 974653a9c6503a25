#include "tests/unit/solvers/geometric/fixtures.hpp"

#include <nef/built_model.hpp>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

double compute_held_out_rmse(const Solver& solver, const DecodingProblem& problem) {
  DecodingProblem held_out_problem = problem.make_held_out_problem(10'000);
  return compute_decoding_error(held_out_problem, solve_test_problem(solver, problem)).rmse;
}

void expect_rmse_within_two_percent(const DecodingProblem& problem, double reg) {
  EXPECT_LT(compute_held_out_rmse(Geometric{.reg = reg}, problem),
            1.02 * compute_held_out_rmse(LstsqL2{.reg = reg}, problem))
      << problem.dimensions() << " dimensions, reg " << reg;
}

BuiltModel build_test_model(const Model& model) {
  return build(model.graph(), 0, get_serial_pool());
}

TEST(GeometricTest, DecodersSatisfyRegularizedSystem) {
  for (const Index dimensions : {1, 4}) {
    const auto problem = make_test_problem(sample_test_tuning(40, dimensions), "x**2 - x");
    const auto [gamma, upsilon, sigma] = Geometric{}.integrals(problem);
    const Array decoders = solve_test_problem(Geometric{}, problem);
    Array left_hand_side = Array::zeros(upsilon.shape());
    for (Index entry = 0; entry < left_hand_side.size(); ++entry) {
      left_hand_side.edit()[entry] = sigma * sigma * decoders[entry];
      for (Index j = 0; j < 40; ++j) {
        left_hand_side.edit()[entry] += gamma(entry % 40, j) * decoders(entry / 40, j);
      }
    }
    EXPECT_LT(compute_relative_frobenius_error(left_hand_side, upsilon), 1e-12);
  }
}

TEST(GeometricTest, ConjugateGradientsConvergeToExactDecoders) {
  const Tuning tuning = sample_test_tuning(60, 2, {.radius = 2});
  for (const double reg : {0.1, 1e-4}) {
    // abs() prevents polynomial detection, which forces the sampled fit.
    const Geometric solver{.reg = reg, .tolerance = 1e-6};
    const Array sampled_decoders =
        solve_test_problem(solver, make_test_problem(tuning, "abs(x[0]**2) + x[1]"));
    const auto problem = make_test_problem(tuning, "x[0]**2 + x[1]");
    DecodingProblem held_out_problem = problem.make_held_out_problem(20'000);
    const double exact_rmse =
        compute_decoding_error(held_out_problem, solve_test_problem(solver, problem)).rmse;
    EXPECT_NEAR(compute_decoding_error(held_out_problem, sampled_decoders).rmse, exact_rmse,
                0.01 * exact_rmse);
  }
}

TEST(GeometricTest, IsIndependentOfThreadCountAndOtherTargets) {
  ThreadPool parallel_pool(3);
  for (const Index dimensions : {1, 2, 9}) {
    Array encoders = sample_test_tuning(300, dimensions).encoders;
    std::copy_n(encoders.values().begin(), 5 * dimensions, encoders.edit().end() - 5 * dimensions);
    const Tuning tuning = sample_test_tuning(300, dimensions, {.encoders = encoders});
    const std::vector<Target> targets{{"sin(3*x[0])"}, {"x"}, {"x[0] > 0.2"}, {"x[0]**7"}};
    const DecodingProblem joint_problem(tuning, targets, {}, parallel_pool);
    const Array joint_decoders = solve_test_problem(Geometric{}, joint_problem);
    for (const Target& target : joint_problem.targets()) {
      EXPECT_THAT(
          solve_test_problem(Geometric{}, make_test_problem(tuning, target.function)).values(),
          testing::ElementsAreArray(&joint_decoders.values()[300 * target.first_output],
                                    300 * target.size));
    }
  }
}

TEST(GeometricTest, IsStableAtSmallRegWithNearlyCollinearEncoders) {
  const Choice diagonals{{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};
  for (const NeuronType& type : get_tested_neuron_types()) {
    for (const Values& encoders : {Values(diagonals), Values()}) {
      const Tuning tuning = sample_test_tuning(300, 2, {.encoders = encoders, .neuron_type = type});
      expect_rmse_within_two_percent(make_test_problem(tuning, "x[0]*x[1]"), 1e-4);
    }
  }
}

TEST(GeometricTest, FitsDiscontinuousAndOscillatoryFunctionsInOneDimension) {
  for (const char* function : {"x > 0.31", "sin(40*x)", "x**30"}) {
    expect_rmse_within_two_percent(make_test_problem(sample_test_tuning(100, 1), function), 0.01);
  }
}

TEST(GeometricTest, SupportsHighDimensions) {
  expect_rmse_within_two_percent(make_test_problem(sample_test_tuning(200, 300)), 0.01);
}

/// Defines only a rate curve, with an undeclared second slope discontinuity at saturation.
struct SaturatingNeuron : NeuronModel {
  static constexpr About about{"Saturating", ""};
  double rate(double current) const override { return std::clamp(50 * (current - 2), 0.0, 150.0); }
};

TEST(GeometricTest, SupportsArbitraryRateCurves) {
  for (const Index dimensions : {1, 2, 5}) {
    Tuning tuning = sample_test_tuning(80, dimensions);
    for (const NeuronType& type : {NeuronType(SaturatingNeuron()), NeuronType(Tanh{}),
                                   NeuronType(LeakyReLU{.slope = 0.2})}) {
      SCOPED_TRACE(type.to_string());
      tuning.neuron_type = type;
      expect_rmse_within_two_percent(make_test_problem(tuning, "x**2"), 0.01);
    }
  }
}

TEST(GeometricTest, InactiveNeuronsHaveZeroDecoders) {
  for (const Array& encoders : {Array{{1}, {-1}, {1}}, Array{{1, 0}, {0, 1}, {0.6, 0.8}}}) {
    const Tuning tuning{LIF{}, 1, encoders, {5, 5, 1}, {2, 3, -1}};
    for (const double reg : {0.1, 0.0}) {
      const Array decoders =
          solve_test_problem(Geometric{.reg = reg}, make_test_problem(tuning, "x[0]"));
      EXPECT_GT(decoders[0], 0);
      EXPECT_EQ(decoders[2], 0);
    }
  }
  EXPECT_THAT(capture_diagnostic_text([] {
                solve_test_problem(Geometric{},
                                   make_test_problem({LIF{}, 1, {{1}}, {1.0}, {-1.0}}));
              }),
              AllOf(HasSubstr("no neuron fires"), HasSubstr("[solver_failed]")));
}

TEST(GeometricTest, SupportsProbesAndFullWeights) {
  Model model;
  const Ensemble a = model.ensemble("a", 30, 2);
  model.connect(a[1], model.ensemble("b", 20, 1), {.solver = Geometric{.weights = true}});
  model.probe("p", a, {.solver = Geometric{}});
  const BuiltModel result = build_test_model(model);
  const Array decoders = solve_test_problem(Geometric{}, make_test_problem(result.ensembles[0]));
  EXPECT_EQ(result.probe_decoders[0], decoders);
  Array weights = Array::zeros({20, 30});
  for (Index entry = 0; entry < weights.size(); ++entry) {
    weights.edit()[entry] =
        result.ensembles[1].compute_scaled_encoders()[entry / 30] * decoders(1, entry % 30);
  }
  EXPECT_LT(compute_relative_frobenius_error(result.connections[0].weights, weights), 1e-14);
}

std::string capture_connection_error(const EnsembleOptions& ensemble,
                                     const ConnectionOptions& connection, Index dimensions = 1) {
  return capture_diagnostic_text([&] {
    Model model;
    const Ensemble a = model.ensemble("a", 20, dimensions, ensemble);
    model.connect(a[0], model.passthrough("out", 1), connection);
    build_test_model(model);
  });
}

TEST(GeometricTest, RejectsEvalPointsNotUniformOnBall) {
  const Solver solver = Geometric{};
  const auto make_message_matcher = [](const char* reason) {
    return AllOf(HasSubstr("->out"), HasSubstr(reason), HasSubstr("LstsqL2"),
                 HasSubstr("[unsupported]"));
  };
  EXPECT_THAT(capture_connection_error({.eval_points = Uniform{0, 1}}, {.solver = solver}),
              make_message_matcher("drawn from Uniform"));
  EXPECT_THAT(
      capture_connection_error({}, {.solver = solver, .eval_points = UniformHypersphere{true}}),
      make_message_matcher("drawn from UniformHypersphere"));
  EXPECT_THAT(capture_connection_error({}, {.solver = solver, .eval_points = {0.1, 0.5}}),
              make_message_matcher("a list of points"));
  EXPECT_THAT(capture_connection_error({}, {.table = Table{{0.1, 0.5}, {1, 2}}, .solver = solver}),
              make_message_matcher("a table"));
  EXPECT_EQ(capture_connection_error({.eval_points = UniformHypersphere{}, .n_eval_points = 3},
                                     {.solver = solver}),
            "no error");
}

TEST(GeometricTest, RejectsNonFiniteFunction) {
  for (const Index dimensions : {1, 2}) {
    EXPECT_THAT(
        capture_connection_error({}, {.function = "sqrt(x)", .solver = Geometric{}}, dimensions),
        AllOf(HasSubstr("returns nan"), HasSubstr("[not_finite]")));
  }
}

TEST(GeometricTaylorTest, RejectsUnsupportedProblemsAndSuggestsGeometric) {
  const Solver solver = GeometricTaylor{};
  const auto make_message_matcher = [](const char* reason) {
    return AllOf(HasSubstr(reason), HasSubstr("use Geometric"), HasSubstr("[unsupported]"));
  };
  EXPECT_THAT(capture_connection_error({}, {.solver = solver}, 2),
              make_message_matcher("dimensions = 1, not 2"));
  EXPECT_THAT(capture_connection_error({.neuron_type = LeakyReLU{}}, {.solver = solver}),
              make_message_matcher("not LeakyReLU"));
  EXPECT_THAT(capture_connection_error({}, {.function = "sin(x)", .solver = solver}),
              make_message_matcher("not 'sin(x)'"));
  EXPECT_EQ(
      capture_connection_error({.neuron_type = LIF{}}, {.function = "x**3", .solver = solver}),
      "no error");
}

} // namespace
} // namespace nef::test
