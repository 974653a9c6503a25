#include "tests/support/instruction_sets.hpp"
#include "tests/unit/plugins/distributions/statistics.hpp"

#include <nef/random.hpp>

#include <set>

namespace nef::test {
namespace {

DoubleValues draw_uniform_values(Random random, std::size_t count) {
  DoubleValues values(count);
  random.fill_uniform(values);
  return values;
}

DoubleValues draw_normal_values(Random random, std::size_t count) {
  DoubleValues values(count);
  random.fill_normal(values);
  return values;
}

/// Returns the absolute correlation of two sequences of uniform values, in standard errors.
double compute_correlation_z_score(const DoubleValues& first, const DoubleValues& second) {
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    sum += 12 * (first[i] - 0.5) * (second[i] - 0.5);
  }
  return std::abs(sum) / std::sqrt(first.size());
}

TEST(RandomTest, SamplesMatchDistributions) {
  EXPECT_TRUE(passes_ks_test(draw_uniform_values(Random(1), 50000), evaluate_uniform_cdf));
  DoubleValues coarse(50000);
  Random(2).fill_coarse_uniform(coarse);
  EXPECT_TRUE(passes_ks_test(coarse, evaluate_uniform_cdf));

  const DoubleValues values = draw_normal_values(Random(3), 100000);
  EXPECT_TRUE(passes_ks_test(values, evaluate_normal_cdf));
  // The count of |x| > 3 has mean 270 and standard deviation 16.
  EXPECT_NEAR(std::count_if(values.begin(), values.end(), [](double x) { return std::abs(x) > 3; }),
              270, 65);
  DoubleValues differences;
  for (std::size_t i = 0; i < 20000; i += 2) {
    differences.push_back((values[i] - values[i + 1]) / std::numbers::sqrt2);
  }
  EXPECT_TRUE(passes_ks_test(differences, evaluate_normal_cdf));

  Random random(4);
  std::vector<int> counts(3);
  for (int i = 0; i < 9000; ++i) {
    ++counts.at(random.below(3));
  }
  for (const int count : counts) {
    EXPECT_NEAR(count, 3000, 180);
  }
}

TEST(RandomTest, ValuesAreIndependentOfChunkSize) {
  const DoubleValues single_call_values = draw_uniform_values(Random(5), 3000);
  DoubleValues chunked_values(single_call_values.size());
  Random random(5);
  chunked_values[0] = random.uniform();
  random.fill_uniform(std::span(chunked_values).subspan(1, 1030));
  random.fill_uniform(std::span(chunked_values).subspan(1031));
  EXPECT_EQ(chunked_values, single_call_values);

  std::vector<float> float_values(3000);
  Random(5).fill_coarse_uniform(float_values);
  random = Random(5);
  random.fill_coarse_uniform(std::span(chunked_values).first(7));
  random.fill_coarse_uniform(std::span(chunked_values).subspan(7));
  EXPECT_EQ(chunked_values, DoubleValues(float_values.begin(), float_values.end()));

  const DoubleValues normal_values = draw_normal_values(Random(5), 3000);
  EXPECT_EQ(draw_normal_values(Random(5), 1029),
            DoubleValues(normal_values.begin(), normal_values.begin() + 1029));
  EXPECT_EQ(Random(5).normal(), normal_values[0]);
}

TEST(RandomTest, ValuesMatchOnEveryInstructionSet) {
  const DoubleValues uniform = draw_uniform_values(Random(6), 700);
  const DoubleValues normal = draw_normal_values(Random(6), 700);
  for_each_instruction_set([&] {
    EXPECT_EQ(draw_uniform_values(Random(6), 700), uniform);
    const DoubleValues actual = draw_normal_values(Random(6), 700);
    for (std::size_t i = 0; i < normal.size(); ++i) {
      ASSERT_NEAR(actual[i], normal[i], 1e-14);
    }
  });
}

TEST(RandomTest, DerivedStreamsAreIndependent) {
  const Random root(7);
  const std::vector<Random> streams{root,
                                    Random(8),
                                    root.child(0),
                                    root.child(1),
                                    root.child(""),
                                    root.child("a"),
                                    root.child(std::string_view("\0a", 2)),
                                    root.child("ensemble1"),
                                    root.child("ensemble2"),
                                    root.child("a").child("b"),
                                    root.child("b").child("a"),
                                    root.child("ab"),
                                    root.at_step(0),
                                    root.at_step(1),
                                    root.at_step(Index{1} << 32),
                                    root.at_step(0).child(0),
                                    root.at_step(1).child(0),
                                    root.child(0).at_step(1),
                                    root.at_step(1).at_step(1)};
  std::vector<DoubleValues> draws;
  std::set<double> unique_values;
  for (const Random& stream : streams) {
    const DoubleValues values = draw_uniform_values(stream, 1000);
    for (const DoubleValues& previous_draw : draws) {
      EXPECT_LT(compute_correlation_z_score(values, previous_draw), 4.5);
    }
    draws.push_back(values);
    unique_values.insert(values.begin(), values.end());
  }
  EXPECT_EQ(unique_values.size(), 1000 * streams.size());

  DoubleValues first_values;
  for (Index step = 1; step <= 5000; ++step) {
    first_values.push_back(root.at_step(step).uniform());
  }
  EXPECT_TRUE(passes_ks_test(first_values, evaluate_uniform_cdf));
}

TEST(RandomTest, DerivedStreamsAreIndependentOfParentPosition) {
  Random advanced_random(9);
  advanced_random.normal();
  EXPECT_EQ(advanced_random.child("a").uniform(), Random(9).child("a").uniform());
  EXPECT_EQ(advanced_random.child(3).uniform(), Random(9).child(3).uniform());
  EXPECT_EQ(advanced_random.at_step(3).uniform(), Random(9).at_step(3).uniform());
}

} // namespace
} // namespace nef::test
