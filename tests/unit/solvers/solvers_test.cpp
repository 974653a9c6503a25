#include "tests/support/diagnostics.hpp"
#include "tests/support/matrices.hpp"

#include <nef/array_file.hpp>
#include <nef/built_model.hpp>
#include <nef/decoding_problem.hpp>
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

namespace nef {
namespace {

using namespace test;
using ::testing::HasSubstr;

/// One of the problems of make_nengo_decoders.py.
class NengoCase {
public:
  explicit NengoCase(std::string name) : name_(std::move(name)) {}

  const Array& operator[](const std::string& key) const { return arrays_.at(name_ + "/" + key); }

  BuiltConnection solve_with(const Solver& solver) const {
    const NengoCase& case_arrays = *this;
    Model model;
    const Ensemble pre =
        model.ensemble("pre", case_arrays["gain"].size(), 2,
                       {.radius = 1.5,
                        .encoders = case_arrays["encoders"],
                        .neuron_type = name_ == "tanh" ? NeuronType(Tanh{}) : NeuronType(LIFRate{}),
                        .gain = case_arrays["gain"],
                        .bias = case_arrays["bias"]});
    const Ensemble post = model.ensemble("post", 5, 3,
                                         {.radius = 2,
                                          .encoders = case_arrays["post_encoders"],
                                          .gain = case_arrays["post_gain"],
                                          .bias = 0.0});
    model.connect(pre, post.range(1, 3),
                  {.table = Table{case_arrays["points"], case_arrays["targets"]},
                   .transform = case_arrays["transform"],
                   .solver = solver});
    ThreadPool pool(1);
    return build(model.graph(), 0, pool).connections.front();
  }

private:
  std::string name_;
  NamedArrays arrays_ = read_npz("tests/unit/solvers/nengo_decoders.npz");
};

struct SolverTestCase {
  std::string name;
  Solver solver;
  double tolerance = 1e-9;
};

std::vector<SolverTestCase> list_deterministic_solvers(bool weights) {
  return {{"LstsqL2", LstsqL2{.weights = weights}},
          {"LstsqL2_light", LstsqL2{.weights = weights, .reg = 0.003}},
          {"LstsqL2nz", LstsqL2nz{.weights = weights}},
          {"Lstsq", Lstsq{.weights = weights}},
          {"Lstsq_fine", Lstsq{.weights = weights, .rcond = 2e-4}, 1e-8},
          {"Lstsq_finest", Lstsq{.weights = weights, .rcond = 1e-5}},
          // Nengo stops at a duality gap of 1e-4. The optimality test below is the exact one.
          {"LstsqL1", LstsqL1{.weights = weights, .l1 = 1e-3, .l2 = 1e-3}, 0.02},
          {"LstsqDrop", LstsqDrop{.weights = weights}},
          {"Nnls", Nnls{.weights = weights}},
          {"NnlsL2", NnlsL2{.weights = weights}},
          {"NnlsL2nz", NnlsL2nz{.weights = weights}}};
}

std::vector<Solver> list_all_solvers() {
  std::vector<Solver> solvers{LstsqNoise{}, LstsqMultNoise{}};
  for (const SolverTestCase& test_case : list_deterministic_solvers(false)) {
    solvers.push_back(test_case.solver);
  }
  return solvers;
}

Tuning sample_test_tuning(Index n_neurons, Index dimensions, const EnsembleOptions& options = {}) {
  Model model;
  model.ensemble("a", n_neurons, dimensions, options);
  return sample_tuning(model.graph()->ensembles.front(), 0);
}

/// A' (Y - A D') / m, as outputs x neurons: the downhill gradient of half the mean squared error.
Array compute_negative_gradient(DecodingProblem& problem, const Array& decoders) {
  Array residual = multiply_matrices_naively(problem.activities(), decoders.transpose());
  for (Index i = 0; i < residual.size(); ++i) {
    residual.edit()[i] =
        (problem.target_values()[i] - residual[i]) / static_cast<double>(problem.n_points());
  }
  return multiply_matrices_naively(residual.transpose(), problem.activities());
}

/// Problems that are hard for an active set: nearly or exactly dependent neurons, and few points.
std::vector<DecodingProblem> make_degenerate_problems(ThreadPool& pool) {
  const std::vector<Target> targets{{.function = "[x[0], sin(9*x[0]), 1]"}};
  const Tuning duplicate_tuning = sample_test_tuning(
      40, 1, {.intercepts = Choice{.options = {-0.5, 0.0, 0.5}}, .neuron_type = RectifiedLinear{}});
  return {{sample_test_tuning(150, 1), targets, {.count = 400}, pool},
          {sample_test_tuning(60, 1, {.max_rates = 300.0, .neuron_type = Sigmoid{}}),
           targets,
           {},
           pool},
          {duplicate_tuning, targets, {}, pool},
          {sample_test_tuning(80, 3), targets, {.count = 12}, pool}};
}

TEST(Solvers, GiveNengosDecoders) {
  for (const std::string name : {"lif", "few_points", "tanh"}) {
    const NengoCase nengo_case(name);
    for (const auto& [key, solver, tolerance] : list_deterministic_solvers(false)) {
      if (key == "Nnls" && name == "few_points") {
        continue; // Its minimum is not unique. The optimality test covers it.
      }
      EXPECT_LT(
          compute_relative_difference(nengo_case.solve_with(solver).decoders, nengo_case[key]),
          tolerance)
          << key << " on " << name;
    }
  }
}

TEST(Solvers, GiveNengosFullWeights) {
  const NengoCase nengo_case("lif");
  for (const auto& [key, solver, tolerance] : list_deterministic_solvers(true)) {
    const BuiltConnection built_connection = nengo_case.solve_with(solver);
    EXPECT_LT(compute_relative_difference(built_connection.weights, nengo_case[key + "/weights"]),
              tolerance)
        << key;
    EXPECT_FALSE(built_connection.decoders.has_value() || built_connection.transform.has_value())
        << key;
  }
}

TEST(Solvers, GiveATargetTheSameBitsWhateverElseIsDecodedAndOnAnyPool) {
  ThreadPool serial_pool(1);
  ThreadPool parallel_pool(3);
  const Tuning tuning = sample_test_tuning(50, 2);
  for (const Index n_points : {30, 600}) {
    for (const Solver& solver : list_all_solvers()) {
      DecodingProblem single_target_problem(tuning, {{.function = "x[0]*x[1]"}},
                                            {.count = n_points}, serial_pool);
      DecodingProblem multi_target_problem(
          tuning, {{}, {.function = "x[0]*x[1]"}, {.function = "100*exp(x)"}}, {.count = n_points},
          parallel_pool);
      const Array expected = single_target_problem.solve(solver);
      const Array all_decoders = multi_target_problem.solve(solver);
      EXPECT_TRUE(std::ranges::equal(all_decoders.matrix()[2], expected.values()))
          << solver.to_string();
    }
  }
}

TEST(Solvers, RefuseAnEnsembleThatNeverFires) {
  ThreadPool pool(1);
  const Tuning silent = sample_test_tuning(50, 1, {.gain = 1.0, .bias = -5.0});
  for (const Solver& solver : list_all_solvers()) {
    DecodingProblem problem(silent, {{}}, {}, pool);
    EXPECT_THAT(capture_first_diagnostic([&] { problem.solve(solver); }).message,
                HasSubstr("no neuron fires"))
        << solver.to_string();
  }
}

TEST(Solvers, RefuseParametersOutOfRange) {
  EXPECT_EQ(capture_first_diagnostic([] { return Solver(LstsqL2{.reg = -1}); }).key, "reg");
  EXPECT_EQ(capture_first_diagnostic([] { return Solver(Lstsq{.rcond = 1}); }).key, "rcond");
  EXPECT_EQ(capture_first_diagnostic([] { return Solver(LstsqDrop{.drop = 1.5}); }).key, "drop");
  EXPECT_EQ(capture_first_diagnostic([] { return Solver(LstsqDrop{.solver2 = none}); }).key,
            "solver2");
  EXPECT_EQ(capture_first_diagnostic([] { return Solver(LstsqL1{.max_iter = 0}); }).key,
            "max_iter");
}

TEST(LstsqL2, MeetsItsNormalEquationsOverSeveralTilesAndBlocks) {
  ThreadPool pool(2);
  DecodingProblem problem(sample_test_tuning(500, 2), {{}}, {}, pool);
  Array decoders = problem.solve(LstsqL2{});
  const Array gradient = compute_negative_gradient(problem, decoders);
  const double sigma = 0.1 * std::ranges::max(problem.activities().values());
  for (double& value : decoders.edit()) {
    value *= sigma * sigma;
  }
  EXPECT_LT(compute_relative_difference(gradient, decoders), 1e-9);
}

// A scalar ensemble is summed in another order, which skips silent neurons. A second dimension that
// no neuron sees leaves the problem as it is, but takes it down the plain path.
TEST(Solvers, GiveAScalarEnsembleWhatTheyGiveItInAPlane) {
  ThreadPool pool(2);
  Tuning mixed = sample_test_tuning(300, 1, {.radius = 3});
  mixed.gain.edit()[0] = 0;
  mixed.gain.edit()[1] *= -1;
  mixed.bias.edit()[2] = -1e3;
  mixed.bias.edit()[3] = 1e2;
  const Tuning one_sided =
      sample_test_tuning(50, 1, {.encoders = 1.0, .intercepts = Uniform{0.5, 0.9}});
  for (const Tuning& tuning_1d : {mixed, one_sided}) {
    Tuning tuning_2d = tuning_1d;
    tuning_2d.encoders = multiply_matrices_naively(tuning_1d.encoders, {{1, 0}});
    for (const Array& points : {make_random_matrix(700, 1, 1), Array::filled({310, 1}, 0.95)}) {
      for (const Solver& solver : {Solver(LstsqL2{}), Solver(LstsqL2nz{}), Solver(NnlsL2nz{})}) {
        const std::vector<Target> targets{{.function = "[x[0], cos(x[0])]"}};
        DecodingProblem problem_1d(tuning_1d, targets, {.values = points}, pool);
        DecodingProblem problem_2d(tuning_2d, targets,
                                   {.values = multiply_matrices_naively(points, {{1, 0}})}, pool);
        EXPECT_LT(compute_relative_difference(problem_1d.solve(solver), problem_2d.solve(solver)),
                  1e-9)
            << solver.to_string() << ", " << tuning_1d.n_neurons() << " neurons, " << points.rows();
      }
    }
  }
}

TEST(LstsqL2, WithoutRegularisationRefusesIdenticalNeurons) {
  ThreadPool pool(1);
  const Tuning identical_tuning =
      sample_test_tuning(30, 1, {.encoders = 1.0, .intercepts = 0.0, .max_rates = 200.0});
  DecodingProblem problem(identical_tuning, {{}}, {}, pool);
  EXPECT_THAT(capture_first_diagnostic([&] { problem.solve(LstsqL2{.reg = 0}); }).message,
              HasSubstr("raise reg"));
}

// With noise of variance v on each activity, A' A / m tends to the clean one plus v on its
// diagonal. So with many points, the decoders tend to those of that ridge.
TEST(NoiseSolvers, TendToTheRidgeOfTheirNoise) {
  ThreadPool pool(2);
  DecodingProblem problem(sample_test_tuning(6, 1), {{}}, {.count = 100'000}, pool);
  const Array& rates = problem.activities();
  const double max_rate = std::ranges::max(rates.values());
  const Array gram = multiply_matrices_naively(rates.transpose(), rates);
  for (const bool is_additive : {true, false}) {
    Array penalty_gradient = problem.solve(is_additive ? Solver(LstsqNoise{.noise = 0.3})
                                                       : Solver(LstsqMultNoise{.noise = 0.3}));
    const Array gradient = compute_negative_gradient(problem, penalty_gradient);
    for (Index i = 0; i < penalty_gradient.size(); ++i) {
      penalty_gradient.edit()[i] *=
          0.3 * 0.3 * (is_additive ? max_rate * max_rate : gram(i, i) / 100'000);
    }
    EXPECT_LT(compute_relative_difference(gradient, penalty_gradient), 0.05) << is_additive;
  }
}

TEST(LstsqMultNoise, GivesASilentNeuronNoWeight) {
  const Array decoders = NengoCase("lif").solve_with(LstsqMultNoise{}).decoders;
  EXPECT_EQ(decoders(0, 3), 0);
  EXPECT_NE(decoders(0, 4), 0);
}

TEST(Nnls, MeetsItsOptimalityConditionsOnDegenerateProblems) {
  ThreadPool pool(1);
  for (DecodingProblem& problem : make_degenerate_problems(pool)) {
    const Array decoders = problem.solve(Nnls{});
    const Array gradient = compute_negative_gradient(problem, decoders);
    for (Index i = 0; i < decoders.size(); ++i) {
      ASSERT_GE(decoders[i], 0);
      // At zero decoders, the gradient is of the order of 100.
      ASSERT_LT(decoders[i] > 0 ? std::abs(gradient[i]) : gradient[i], 1e-8) << problem.n_neurons();
    }
  }
}

TEST(LstsqL1, MeetsItsOptimalityConditionsOnDegenerateProblems) {
  ThreadPool pool(1);
  for (DecodingProblem& problem : make_degenerate_problems(pool)) {
    for (const LstsqL1 solver : {LstsqL1{}, LstsqL1{.l2 = 0}}) {
      const Array decoders = problem.solve(solver);
      const Array gradient = compute_negative_gradient(problem, decoders);
      const double max_rate = std::ranges::max(problem.activities().values());
      for (Index i = 0; i < decoders.size(); ++i) {
        const double penalty_gradient =
            (gradient[i] - solver.l2 * max_rate * max_rate * decoders[i]) / (solver.l1 * max_rate);
        const double violation = decoders[i] == 0
                                     ? std::abs(penalty_gradient) - 1
                                     : std::abs(penalty_gradient - std::copysign(1, decoders[i]));
        ASSERT_LT(violation, 1e-7) << problem.n_neurons() << " neurons, l2 = " << solver.l2;
      }
    }
  }
}

TEST(LstsqDrop, DropsTheShareThatIsAskedFor) {
  ThreadPool pool(1);
  DecodingProblem problem(sample_test_tuning(50, 2), {{}}, {}, pool);
  for (const Index percent : {0, 40, 100}) {
    const Array decoders = problem.solve(LstsqDrop{.drop = static_cast<double>(percent) / 100});
    EXPECT_EQ(std::ranges::count(decoders.values(), 0.0), percent);
  }
}

TEST(NoSolver, GivesItsValuesOrZerosWithoutEvaluatingAnything) {
  ThreadPool pool(1);
  DecodingProblem problem(sample_test_tuning(3, 2), {{.function = "sqrt(x)"}}, {}, pool);
  EXPECT_EQ(problem.solve(NoSolver{}), Array::zeros({2, 3}));
  EXPECT_EQ(problem.solve(NoSolver{.values = 2.0}), Array::filled({2, 3}, 2));
  EXPECT_EQ(problem.solve(NoSolver{.values = {{1, 2}, {3, 4}, {5, 6}}}),
            Array({{1, 3, 5}, {2, 4, 6}}));
  const Diagnostic diagnostic =
      capture_first_diagnostic([&] { problem.solve(NoSolver{.values = {{1, 3, 5}, {2, 4, 6}}}); });
  EXPECT_THAT(diagnostic.message, HasSubstr("are a 2 x 3 array, but must be a 3 x 2 array"));
}

} // namespace
} // namespace nef
