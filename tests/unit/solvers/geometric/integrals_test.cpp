#include "tests/unit/solvers/geometric/brute_force.hpp"
#include "tests/unit/solvers/geometric/fixtures.hpp"

#include <nef/polynomial.hpp>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr Geometric min_tolerance_solver{.tolerance = Geometric::min_tolerance};

/// Evaluates a polynomial of degree 6 with constant, linear, power and cross terms. Coordinates
/// beyond the ensemble's dimensions are zero.
double evaluate_mixed_polynomial(const Point& p) {
  const auto [x, y, z] = p;
  return 0.3 + x - 2 * y * z + x * x * y + std::pow(x - 0.5 * z, 4) - x * x * y * y * z * z;
}
constexpr std::array mixed_expressions{
    "0.3 + x + x**4", "0.3 + x[0] + x[0]**2*x[1] + x[0]**4",
    "0.3 + x[0] - 2*x[1]*x[2] + x[0]**2*x[1] + (x[0] - x[2]/2)**4 - prod(x)**2"};

/// Returns a tuning in which encoder 1 equals encoder 0, encoder 2 is its negation, and encoder 3
/// differs from it by about 0.01 rad.
Tuning make_degenerate_tuning(const NeuronType& type, Index dimensions) {
  Array encoders = sample_test_tuning(7, dimensions).encoders;
  const Rows rows = encoders.edit_matrix();
  for (Index axis = 0; axis < dimensions; ++axis) {
    rows(1, axis) = rows(0, axis);
    rows(2, axis) = -rows(0, axis);
    rows(3, axis) = rows(0, axis) + 0.01 * rows(4, axis);
  }
  return sample_test_tuning(7, dimensions,
                            {.radius = 1.5,
                             .encoders = encoders,
                             .intercepts = {-0.4, 0.3, -0.2, -0.41, 0.9, -0.99, 0.1},
                             .neuron_type = type});
}

void expect_matches_brute_force(const Tuning& tuning) {
  SCOPED_TRACE(tuning.neuron_type.to_string() +
               ", dimensions = " + std::to_string(tuning.dimensions()));
  const Integrals actual = min_tolerance_solver.integrals(
      make_test_problem(tuning, mixed_expressions.at(tuning.dimensions() - 1)));
  const BruteForceIntegrator expected(tuning);
  EXPECT_LT(compute_relative_frobenius_error(actual.gamma, expected.compute_gamma()), 1e-6);
  EXPECT_LT(compute_relative_frobenius_error(actual.upsilon,
                                             expected.compute_upsilon(evaluate_mixed_polynomial)),
            1e-6);
}

TEST(GeometricIntegralsTest, MatchesBruteForceWithDuplicateAndOppositeEncoders) {
  for (const NeuronType& type : get_tested_neuron_types()) {
    for (const Index dimensions : {1, 2, 3}) {
      expect_matches_brute_force(make_degenerate_tuning(type, dimensions));
    }
  }
}

TEST(SlowGeometricIntegralsTest, MatchesBruteForceOnDefaultEnsembles) {
  for (const NeuronType& type : get_tested_neuron_types()) {
    for (const Index dimensions : {1, 2, 3}) {
      expect_matches_brute_force(
          sample_test_tuning(dimensions == 1 ? 100 : 18, dimensions, {.neuron_type = type}));
    }
  }
}

TEST(GeometricIntegralsTest, SupportsAnyEncoderNormGainAndBias) {
  // The neurons are: typical, negative gain, always active, never active, zero encoder, zero gain.
  const Array encoders{{3, 4}, {0.1, 0}, {1, -1}, {0, 1}, {0, 0}, {1, 2}};
  for (const NeuronType& type : get_tested_neuron_types()) {
    Tuning tuning{type, 0.5, encoders, {2, -50, 1, 1, 3, 0}, {2, 1.5, 9, -4, 2, 3}};
    expect_matches_brute_force(tuning);
    tuning.encoders = {{3}, {0.1}, {-1}, {1}, {0}, {2}};
    expect_matches_brute_force(tuning);
  }
}

TEST(GeometricIntegralsTest, ErrorIsWithinRequestedTolerance) {
  for (const NeuronType& type : get_tested_neuron_types()) {
    for (const Index dimensions : {1, 2, 3, 8}) {
      for (const Values& encoders : {Values(), Values(Choice{Array::identity(dimensions)})}) {
        const auto problem = make_test_problem(
            sample_test_tuning(100, dimensions, {.encoders = encoders, .neuron_type = type}));
        const Array exact = min_tolerance_solver.integrals(problem).gamma;
        for (const double tolerance : {1e-1, 1e-3, 1e-4}) {
          const Integrals approximate = Geometric{.tolerance = tolerance}.integrals(problem);
          double max_error = 0;
          for (Index i = 0; i < exact.size(); ++i) {
            max_error = std::max(max_error, std::abs(approximate.gamma[i] - exact[i]));
          }
          EXPECT_LT(max_error, tolerance * approximate.sigma * approximate.sigma)
              << type.to_string() << dimensions;
        }
      }
    }
  }
}

TEST(GeometricIntegralsTest, SupportsNonPolynomialFunctionInOneDimension) {
  const Tuning tuning = make_degenerate_tuning(LIFRate{}, 1);
  const auto evaluate_target = [](const Point& x) {
    return std::sin(9 * x[0]) + std::abs(x[0] - 0.2);
  };
  EXPECT_LT(compute_relative_frobenius_error(
                min_tolerance_solver.integrals(make_test_problem(tuning, "sin(9*x) + abs(x - 0.2)"))
                    .upsilon,
                BruteForceIntegrator(tuning).compute_upsilon(evaluate_target, {0.2})),
            1e-6);
}

/// Checks that the mean product of column i of `left` and column j of `right` is within 4.5
/// standard errors of `exact(i, j)`.
void expect_within_sampling_error(const Array& left, const Array& right, const Array& exact) {
  const auto count = static_cast<double>(left.rows());
  const Array left_columns = left.transpose();
  const Array right_columns = right.transpose();
  for (Index entry = 0; entry < exact.size(); ++entry) {
    const double* a = left_columns.matrix()[entry / exact.cols()].data();
    const double* b = right_columns.matrix()[entry % exact.cols()].data();
    double sum = 0;
    double sum_of_squares = 0;
    for (const double* end = a + left.rows(); a != end; ++a, ++b) {
      sum += *a * *b;
      sum_of_squares += *a * *b * *a * *b;
    }
    const double mean = sum / count;
    EXPECT_NEAR(exact[entry], mean,
                4.5 * std::sqrt((sum_of_squares / count - mean * mean) / count));
  }
}

TEST(GeometricIntegralsTest, MatchesMonteCarloInSixteenDimensions) {
  const Array points = UniformHypersphere{}.make()->sample({400'000, 16}, Random(1));
  for (const NeuronType& type : get_tested_neuron_types()) {
    const Tuning tuning =
        sample_test_tuning(6, 16, {.intercepts = Uniform{-0.6, 0.3}, .neuron_type = type});
    const auto problem =
        make_test_problem(tuning, "[x[3], x[0]*x[1], dot(x, x)**2, x[2]**3*x[15]**2]");
    const Integrals exact = min_tolerance_solver.integrals(problem);
    const Array rates = tuning.rates(points);
    expect_within_sampling_error(rates, rates, exact.gamma);
    expect_within_sampling_error(problem.evaluate_targets(points), rates, exact.upsilon);
  }
}

TEST(GeometricIntegralsTest, MatchesArcCosineKernelInAnyDimension) {
  constexpr double pi = std::numbers::pi;
  for (const Index d : {2, 5, 64, 513, 3000}) {
    Tuning tuning =
        sample_test_tuning(8, d, {.encoders = UniformHypersphere{true}, .neuron_type = ReLU{}});
    tuning.gain = Array::filled({8}, 1);
    tuning.bias = Array::zeros({8});
    const double variance = 1 / static_cast<double>(d + 2);
    Array gamma = Array::zeros({8, 8});
    for (Index entry = 0; entry < gamma.size(); ++entry) {
      double cosine = 0;
      for (Index axis = 0; axis < d; ++axis) {
        cosine += tuning.encoders(entry / 8, axis) * tuning.encoders(entry % 8, axis);
      }
      const double angle = std::acos(std::min(cosine, 1.0));
      gamma.edit()[entry] = variance * (std::sin(angle) + (pi - angle) * cosine) / (2 * pi);
    }
    Array upsilon = tuning.encoders.transpose();
    for (double& value : upsilon.edit()) {
      value *= variance / 2;
    }
    const Integrals actual = min_tolerance_solver.integrals(make_test_problem(tuning));
    EXPECT_LT(compute_relative_frobenius_error(actual.gamma, gamma), 1e-6) << d;
    EXPECT_LT(compute_relative_frobenius_error(actual.upsilon, upsilon), 1e-8) << d;
  }
}

TEST(GeometricIntegralsTest, IsAccurateAtMaximumDegree) {
  const Tuning tuning = sample_test_tuning(5, 2);
  const auto evaluate_target = [](const Point& x) {
    return std::pow(x[0], 16) + std::pow(x[0] - x[1], 15);
  };
  EXPECT_LT(
      compute_relative_frobenius_error(
          min_tolerance_solver.integrals(make_test_problem(tuning, "x[0]**16 + (x[0] - x[1])**15"))
              .upsilon,
          BruteForceIntegrator(tuning).compute_upsilon(evaluate_target)),
      1e-6);
}

TEST(GeometricIntegralsTest, ComputesSigmaFromBallQuantile) {
  const auto compute_sigma = [](Index dimensions) {
    Array encoder = Array::zeros({1, dimensions});
    encoder.edit()[0] = 1;
    return Geometric{.reg = 0.5}
        .integrals(make_test_problem({ReLU{}, 1, encoder, {2.0}, {0.0}}))
        .sigma;
  };
  EXPECT_NEAR(compute_sigma(1), 1 - 2.0 / 750, 1e-10);
  // A cap of height h has volume fraction h^2 (3 - h) / 4 in the three-dimensional ball.
  const double height = 1 - compute_sigma(3);
  EXPECT_NEAR(height * height * (3 - height) / 4, 1.0 / 1500, 1e-10);
}

TEST(PolynomialTest, DetectsPolynomialExpressions) {
  const Tuning tuning = sample_test_tuning(6, 3, {.radius = 2});
  const std::vector<std::pair<const char*, Polynomial>> cases{
      {"-(x[0] - 1)**2/4", Polynomial::of_coefficients({-0.25, 0.5, -0.25})},
      {"sum(x[1:]*[2, 3])", Polynomial::of_terms({{2, {1}}, {3, {2}}})},
      {"x @ x + dt", Polynomial::of_terms({{1, {0, 0}}, {1, {1, 1}}, {1, {2, 2}}, {0.001, {}}})},
      {"[[1, 0, 2], [0, 3, 0]] @ x", Polynomial::of_outputs({{{1, {0}}, {2, {2}}}, {{3, {1}}}})},
      {"x @ [[1, 0], [0, 3], [2, 0]]", Polynomial::of_outputs({{{1, {0}}, {2, {2}}}, {{3, {1}}}})},
      {"[prod(x), sqrt(4)*x[:2]]",
       Polynomial::of_outputs({{{1, {2, 0, 1}}}, {{2, {0}}}, {{2, {1}}}})},
      {"x**[0, 1, 3]", Polynomial::of_outputs({{{1, {}}}, {{1, {1}}}, {{1, {2, 2, 2}}}})}};
  const Array points{{0.3, -1, 0.7}, {1.1, 0.2, -0.4}};
  for (const auto& [text, polynomial] : cases) {
    const auto expression_problem = make_test_problem(tuning, text);
    const auto polynomial_problem = make_test_problem(tuning, polynomial);
    EXPECT_LT(compute_relative_frobenius_error(polynomial_problem.evaluate_targets(points),
                                               expression_problem.evaluate_targets(points)),
              1e-14);
    EXPECT_LT(compute_relative_frobenius_error(Geometric{}.integrals(expression_problem).upsilon,
                                               Geometric{}.integrals(polynomial_problem).upsilon),
              1e-13)
        << text;
  }
}

TEST(PolynomialTest, RejectsNonPolynomialExpressions) {
  for (const char* text : {"sin(x)", "1/x", "x**-1", "x**1.5", "2**x", "abs(x)", "x**17", "x/0",
                           "x if x[0] > 0 else -x", "sum(x)**16", "[x, 1/0]"}) {
    EXPECT_THAT(capture_diagnostic_text([&] {
                  Geometric{}.integrals(make_test_problem(sample_test_tuning(4, 12), text));
                }),
                AllOf(HasSubstr("must be a polynomial"), HasSubstr("[unsupported]")))
        << text;
  }
}

TEST(PolynomialTest, AppliesInputSlice) {
  const Tuning tuning = sample_test_tuning(6, 3, {.radius = 2});
  const Selection slice(std::vector<Index>{2, 0, 2}, 3);
  const DecodingProblem sliced(tuning, {{"x[0]*x[2] - x[1]", slice}, {{}, slice}}, {},
                               get_serial_pool());
  EXPECT_LT(compute_relative_frobenius_error(
                Geometric{}.integrals(sliced).upsilon,
                Geometric{}
                    .integrals(make_test_problem(tuning, "[x[2]**2 - x[0], x[2], x[0], x[2]]"))
                    .upsilon),
            1e-14);
}

TEST(PolynomialTest, RejectsInvalidTerms) {
  EXPECT_THAT(capture_diagnostic_text([] { Polynomial::of_coefficients({1, NAN}); }),
              AllOf(HasSubstr("coefficients"), HasSubstr("[not_finite]")));
  EXPECT_THAT(capture_diagnostic_text([] { return Polynomial::of_terms({{1, {0, -1}}}); }),
              AllOf(HasSubstr("not -1"), HasSubstr("[index_out_of_range]")));
  EXPECT_THAT(capture_diagnostic_text([] {
                make_test_problem(sample_test_tuning(4, 2), Polynomial::of_terms({{1, {0, 2}}}));
              }),
              AllOf(HasSubstr("uses x[2], but x has size 2"), HasSubstr("[index_out_of_range]")));
}

TEST(GeometricTaylorTest, IsExactForRectifiedLinearNeurons) {
  const Tuning tuning = make_degenerate_tuning(ReLU{}, 1);
  const auto problem = make_test_problem(tuning, mixed_expressions[0]);
  const Integrals actual = GeometricTaylor{}.integrals(problem);
  EXPECT_LT(
      compute_relative_frobenius_error(actual.gamma, BruteForceIntegrator(tuning).compute_gamma()),
      1e-8);
  EXPECT_LT(
      compute_relative_frobenius_error(
          actual.upsilon, BruteForceIntegrator(tuning).compute_upsilon(evaluate_mixed_polynomial)),
      1e-8);
  EXPECT_EQ(GeometricTaylor::segments(problem, 0).size(), 1U);
}

TEST(GeometricTaylorTest, ApproximatesSigmoidAndLifIntegrals) {
  for (const NeuronType& type : {NeuronType(Sigmoid{}), NeuronType(LIFRate{})}) {
    const Tuning tuning = make_degenerate_tuning(type, 1);
    const Integrals actual =
        GeometricTaylor{}.integrals(make_test_problem(tuning, mixed_expressions[0]));
    const BruteForceIntegrator expected(tuning);
    EXPECT_LT(compute_relative_frobenius_error(actual.gamma, expected.compute_gamma()), 1e-3);
    EXPECT_LT(compute_relative_frobenius_error(actual.upsilon,
                                               expected.compute_upsilon(evaluate_mixed_polynomial)),
              1e-3);
  }
}

TEST(GeometricTaylorTest, ExpandsAboutSegmentMidpoints) {
  // The current is 1 - 10 (x + 0.83), so the neuron is active for x from -1 to -0.83.
  const auto segments =
      GeometricTaylor::segments(make_test_problem({LIFRate{}, 1, {{-1}}, {10.0}, {-7.3}}), 0);
  ASSERT_EQ(segments.size(), 3U);
  const double half_width = 0.17 / 6;
  EXPECT_NEAR(segments[0].center, -1 + half_width, 1e-12);
  const double j = 1 + 10 * (0.17 - half_width);
  const double rate = 1 / (0.002 + 0.02 * std::log(j / (j - 1)));
  const double slope = 0.02 * rate * rate / (j * (j - 1));
  const double second_derivative = 2 * slope * slope / rate - slope * (2 * j - 1) / (j * (j - 1));
  EXPECT_NEAR(segments[0].coefficients[0], rate, 1e-9);
  EXPECT_NEAR(segments[0].coefficients[1], -10 * half_width * slope, 1e-6);
  EXPECT_NEAR(segments[0].coefficients[2], 100 * half_width * half_width * second_derivative / 2,
              1e-6);
}

} // namespace
} // namespace nef::test
