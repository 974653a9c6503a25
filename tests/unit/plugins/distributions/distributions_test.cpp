#include "tests/support/error_assertions.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/unit/plugins/distributions/statistics.hpp"

#include <nef/parts/distributions.hpp>

#include <limits>
#include <numeric>

namespace nef::test {
namespace {

using enum ErrorCode;

constexpr Index default_sample_count = 4000;

Array draw_samples(const Values& values, const Draw& draw = {default_sample_count},
                   std::uint64_t seed = 0) {
  return values.materialize(draw, Random(seed), "key");
}

DoubleValues to_vector(const Array& array) {
  return {array.values().begin(), array.values().end()};
}

double compute_fraction_equal(const Array& array, double value) {
  return std::count(array.values().begin(), array.values().end(), value) * 1.0 / array.size();
}

DoubleValues compute_row_norms(const Array& points) {
  DoubleValues result;
  for (Index row = 0; row < points.rows(); ++row) {
    const auto point = points.matrix()[row];
    result.push_back(std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0)));
  }
  return result;
}

/// Projects each row of `points` onto a fixed unit vector that is not axis-aligned.
DoubleValues project_rows(const Array& points) {
  DoubleValues direction(points.cols());
  std::iota(direction.begin(), direction.end(), 1);
  const double norm = compute_row_norms(Array::from({1, points.cols()}, direction))[0];
  DoubleValues result;
  for (Index row = 0; row < points.rows(); ++row) {
    result.push_back(
        std::inner_product(direction.begin(), direction.end(), points.matrix()[row].begin(), 0.0) /
        norm);
  }
  return result;
}

/// Returns the CDF of one coordinate of a random unit vector. Integrates cos^(dimensions - 2) with
/// the reduction formula.
Cdf make_coordinate_cdf(Index dimensions) {
  const auto integrate_cosine_power = [dimensions](double sine) {
    const double cosine = std::sqrt(1 - sine * sine);
    double total = dimensions % 2 == 0 ? std::asin(sine) : sine;
    for (Index n = 2 + dimensions % 2; n <= dimensions - 2; n += 2) {
      total = (std::pow(cosine, n - 1) * sine + (n - 1) * total) / n;
    }
    return total;
  };
  return [integrate_cosine_power, normalizer = integrate_cosine_power(1)](double x) {
    return 0.5 + 0.5 * integrate_cosine_power(x) / normalizer;
  };
}

TEST(DistributionTest, ContinuousSamplesMatchCdf) {
  EXPECT_TRUE(
      passes_ks_test(draw_samples(Uniform{-3, 5}).values(), [](double x) { return (x + 3) / 8; }));
  EXPECT_TRUE(passes_ks_test(draw_samples(Gaussian{2, 3}, {default_sample_count, 2}).values(),
                             [](double x) { return evaluate_normal_cdf((x - 2) / 3); }));
  EXPECT_TRUE(passes_ks_test(draw_samples(Exponential{0.5, 1}).values(),
                             [](double x) { return 1 - std::exp(-2 * (x - 1)); }));
  for (const Index dimensions : {2, 3, 16}) {
    EXPECT_TRUE(passes_ks_test(draw_samples(CosineSimilarity{dimensions}).values(),
                               make_coordinate_cdf(dimensions)));
  }
  EXPECT_TRUE(passes_ks_test(draw_samples(SubvectorLength{5}).values(),
                             [cdf = make_coordinate_cdf(5)](double x) { return 2 * cdf(x) - 1; }));
  EXPECT_TRUE(passes_ks_test(draw_samples(SubvectorLength{8, 6}).values(),
                             [](double x) { return std::pow(x, 6); }));
}

TEST(DistributionTest, DiscreteSamplesMatchProbabilities) {
  const Array integer_samples = draw_samples(Uniform{-1, 3, true}, {4 * default_sample_count});
  for (const double value : {-1, 0, 1, 2}) {
    EXPECT_NEAR(compute_fraction_equal(integer_samples, value), 0.25, 0.015);
  }
  const Array choice_samples =
      draw_samples(Choice{{5, 6, 7}, {3, 0, 1}}, {default_sample_count, 4});
  EXPECT_NEAR(compute_fraction_equal(choice_samples, 5), 0.75, 0.015);
  EXPECT_EQ(compute_fraction_equal(choice_samples, 6), 0);
  const Array rows = draw_samples(Choice{{{3, 4}, {0, 5}}}, {default_sample_count, 2});
  EXPECT_EQ(compute_row_norms(rows), DoubleValues(default_sample_count, 5));
  EXPECT_NEAR(compute_fraction_equal(rows, 3), 0.25, 0.015);
  EXPECT_NEAR(compute_fraction_equal(draw_samples(CosineSimilarity{1}), -1), 0.5, 0.03);
  EXPECT_EQ(compute_fraction_equal(draw_samples(SubvectorLength{4, 4}), 1), 1);
  EXPECT_EQ(compute_fraction_equal(draw_samples(Uniform{2, 2}), 2), 1);
  EXPECT_EQ(draw_samples(Samples{{1, 2, 3}}, {3}), Array::from({3, 1}, {1, 2, 3}));
}

TEST(DistributionTest, ExponentialIsClippedBelowHigh) {
  EXPECT_NEAR(compute_fraction_equal(draw_samples(Exponential{1, 0, 1}), std::nextafter(1.0, 0)),
              std::exp(-1), 0.03);
}

TEST(DistributionTest, PdfInterpolationMatchesNengo) {
  const Array samples = draw_samples(PDF{{0, 1, 3}, {0.2, 0.5, 0.3}}, {4 * default_sample_count});
  EXPECT_NEAR(compute_fraction_equal(samples, 0), 0.1, 0.01);
  EXPECT_NEAR(compute_fraction_equal(samples, 3), 0.15, 0.012);
  DoubleValues interior_samples = to_vector(samples);
  std::erase_if(interior_samples, [](double x) { return x == 0 || x == 3; });
  EXPECT_TRUE(passes_ks_test(interior_samples,
                             [](double x) { return (x < 1 ? 0.35 * x : 0.15 + 0.2 * x) / 0.75; }));
}

template <class Sphere> void expect_uniform(Index dimensions) {
  SCOPED_TRACE(std::string(Sphere::about.name) + std::to_string(dimensions));
  const Draw draw{1001, dimensions};
  const Array surface = draw_samples(Sphere{true}, draw);
  for (const double length : compute_row_norms(surface)) {
    ASSERT_NEAR(length, 1, 1e-14);
  }
  if (dimensions > 1) {
    EXPECT_TRUE(passes_ks_test(project_rows(surface), make_coordinate_cdf(dimensions)));
  }
  EXPECT_TRUE(passes_ks_test(project_rows(draw_samples(Sphere{}, draw)),
                             make_coordinate_cdf(dimensions + 2)));
  const double inner_volume_fraction = std::pow(0.8, dimensions);
  EXPECT_TRUE(
      passes_ks_test(compute_row_norms(draw_samples(Sphere{false, 0.8}, draw)), [&](double length) {
        return (std::pow(length, dimensions) - inner_volume_fraction) / (1 - inner_volume_fraction);
      }));
}

TEST(HypersphereTest, SamplesAreUniform) {
  for (const Index dimensions : {1, 2, 3, 4, 7, 32}) {
    expect_uniform<UniformHypersphere>(dimensions);
    for_each_instruction_set([&] { expect_uniform<ScatteredHypersphere>(dimensions); });
  }
}

TEST(HypersphereTest, EachScatteredPointIsUniformOverSeeds) {
  DoubleValues second_point_coordinates;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    second_point_coordinates.push_back(
        draw_samples(ScatteredHypersphere{true}, {2, 9}, seed)(1, 8));
  }
  EXPECT_TRUE(passes_ks_test(second_point_coordinates, make_coordinate_cdf(9)));
}

TEST(HypersphereTest, ScatteredPointsHaveLowDiscrepancy) {
  // The mean KS distance of independent points is 0.87 / sqrt(1000) = 0.027.
  for (const auto& [dimensions, max_distance] : {std::pair{1, 0.0011}, {2, 0.0135}, {3, 0.016}}) {
    double total = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      total += compute_ks_distance(
          project_rows(draw_samples(ScatteredHypersphere{}, {1000, dimensions}, seed)),
          make_coordinate_cdf(dimensions + 2));
    }
    EXPECT_LT(total / 10, max_distance) << dimensions;
  }
  const Array signs = draw_samples(ScatteredHypersphere{true}, {1000});
  EXPECT_EQ(compute_fraction_equal(signs, 1), 0.5);
  EXPECT_EQ(compute_fraction_equal(signs, -1), 0.5);
  EXPECT_NEAR(std::accumulate(signs.values().begin(), signs.values().begin() + 500, 0.0), 0, 64);
}

TEST(ActiveFractionTest, InterceptsMatchActiveVolumeFraction) {
  const DoubleValues fractions{0.001, 0.1, 0.1, 0.5, 0.8, 1};
  for (const Index dimensions : {1, 2, 5, 64}) {
    const Array intercepts = draw_samples(ActiveFraction{fractions}, {6, 1, dimensions});
    for (Index i = 0; i < 6; ++i) {
      EXPECT_NEAR(1 - make_coordinate_cdf(dimensions + 2)(intercepts[i]), fractions[i], 1e-13);
    }
  }
  EXPECT_TRUE(passes_ks_test(
      draw_samples(ActiveFraction{Uniform{0.1, 0.3}}, {default_sample_count, 1, 1}).values(),
      [](double x) { return (x - 0.4) / 0.4; }));
}

TEST(DistributionTest, FillMatchesSample) {
  for (const Distribution& distribution : std::vector<Distribution>{
           Uniform{}, Gaussian{}, Choice{{1, 2}}, Samples{{1, 2, 3}}, ScatteredHypersphere{}}) {
    DoubleValues values(3);
    distribution->fill(values, Random());
    EXPECT_EQ(values, to_vector(draw_samples(distribution, {1, 3}))) << distribution.to_string();
  }
}

TEST(DistributionTest, ReportsWhetherUniformOnUnitBall) {
  EXPECT_TRUE(Distribution(ScatteredHypersphere{})->fills_unit_ball(4));
  EXPECT_TRUE(Distribution(Uniform{-1, 1})->fills_unit_ball(1));
  EXPECT_FALSE(Distribution(Uniform{-1, 1})->fills_unit_ball(2));
  EXPECT_FALSE(Distribution(Uniform{-1, 1, true})->fills_unit_ball(1));
  EXPECT_FALSE(Distribution(UniformHypersphere{true})->fills_unit_ball(2));
  EXPECT_FALSE(Distribution(UniformHypersphere{false, 0.1})->fills_unit_ball(2));
}

template <class T> auto make_draw_action(const T& values, const Draw& draw = {3}) {
  return [=] { draw_samples(values, draw); };
}

TEST(DistributionTest, RejectsInvalidParameters) {
  EXPECT_TRUE(is_rejected(make_draw_action(Uniform{1, -1}), invalid_value, "high",
                          "at least low = 1, not -1"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(Uniform{0.2, 0.9, true}), invalid_value, "high", "no integer"));
  EXPECT_TRUE(is_rejected(make_draw_action(Gaussian{0, -1}), invalid_value, "std", "above 0"));
  EXPECT_TRUE(is_rejected(make_draw_action(Exponential{1, 2, 2}), invalid_value, "high",
                          "above shift = 2"));
  EXPECT_TRUE(is_rejected(make_draw_action(Choice{DoubleValues{}}), invalid_value, "options",
                          "at least one"));
  EXPECT_TRUE(is_rejected(make_draw_action(Choice{{1, 2}, {1, 2, 3}}), shape_mismatch, "weights",
                          "2 values"));
  EXPECT_TRUE(is_rejected(make_draw_action(Choice{{1, 2}, {1, -1}}), invalid_value, "weights",
                          "at least 0"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(Choice{{1, 2}, {0, 0}}), invalid_value, "weights", "above 0"));
  EXPECT_TRUE(is_rejected(make_draw_action(Choice{{{1, 2}, {3, 4}}}, {3, 3}), shape_mismatch, "key",
                          "size 2, expected the sample size 3"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(Samples{{1, 2}}), shape_mismatch, "key", "not 2 values"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(PDF{{1, 0}, {0.5, 0.5}}), invalid_value, "x", "ascending"));
  EXPECT_TRUE(is_rejected(make_draw_action(ScatteredHypersphere{true, 0.5}), conflict,
                          "min_magnitude", "surface"));
  EXPECT_TRUE(is_rejected(make_draw_action(SubvectorLength{2, 3}), invalid_value, "subdimensions",
                          "at most dimensions"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(ActiveFraction{0.0}), invalid_value, "fraction", "above 0"));
  EXPECT_TRUE(is_rejected(make_draw_action(ActiveFraction{Uniform{1.5, 2}}, {3, 1, 2}),
                          invalid_value, "key", "at most 1"));
  EXPECT_TRUE(is_rejected(make_draw_action(ActiveFraction{0.5}), unsupported, "key", "intercepts"));
}

TEST(ValuesTest, MaterializesRequestedShape) {
  EXPECT_EQ(draw_samples(2.0, {2, 3}), Array::filled({2, 3}, 2));
  EXPECT_EQ(draw_samples({1, 2}, {2, 1}), Array::from({2, 1}, {1, 2}));
  EXPECT_EQ(draw_samples({1, 2}, {1, 2}), Array::from({1, 2}, {1, 2}));
  EXPECT_EQ(draw_samples({{1, 2}, {3, 4}}, {2, 2}), Array::from({2, 2}, {1, 2, 3, 4}));
  EXPECT_TRUE(is_rejected(make_draw_action(Values{1, 2}), shape_mismatch, "key", "3 values"));
  EXPECT_TRUE(
      is_rejected(make_draw_action(Values{1, 2, 3, 4}, {2, 2}), shape_mismatch, "key", "2 x 2"));
  EXPECT_TRUE(is_rejected(make_draw_action(Values{{1, 2, 3}, {4, 5, 6}}, {3, 2}), shape_mismatch,
                          "key", "not a 2 x 3"));
  EXPECT_TRUE(is_rejected(make_draw_action(std::numeric_limits<double>::quiet_NaN()), not_finite,
                          "key", "finite"));
  EXPECT_TRUE(is_rejected(make_draw_action(Values{}), missing_value, "key", "required"));
}

struct WrongShapeDistribution : DistributionModel {
  static constexpr About about{"WrongShape", "Returns two values for any requested shape."};
  Array sample(const Draw& /*draw*/, Random /*random*/) const override { return {1, 2}; }
};

TEST(ValuesTest, RejectsCustomDistributionWithWrongShape) {
  EXPECT_TRUE(is_rejected(make_draw_action(WrongShapeDistribution{}), shape_mismatch, "key",
                          "WrongShape returned 2 values"));
}

} // namespace
} // namespace nef::test
