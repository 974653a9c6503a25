#include "examples/published_experiment.hpp"
#include "tests/unit/solvers/geometric/fixtures.hpp"

#include <nef/compare.hpp>

#include <cstdio>

namespace nef::test {
namespace {

struct ReferenceErrors {
  NeuronType type;
  const char* function;
  std::array<double, published::n_methods> percent_errors;
};

TEST(PublishedExperimentTest, MatchesReferenceOverThousandSeeds) {
  // Means over 1,000 ensembles, from an independent implementation.
  const std::vector<ReferenceErrors> table{
      {ReLU{}, "x", {1.77, 1.63, 1.62, 1.64}},
      {Sigmoid{}, "x**2", {10.09, 9.36, 9.30, 9.34}},
      {LIFRate{}, "x", {4.53, 4.09, 4.08, 4.08}},
      {LIFRate{}, "x**4 - x**3 - x**2", {17.32, 15.56, 15.46, 15.47}}};
  for (const ReferenceErrors& row : table) {
    const published::Errors errors =
        published::Experiment(row.type, row.function).measure_errors(1000);
    for (int method = 0; method < published::n_methods; ++method) {
      EXPECT_NEAR(Estimate::from_samples(errors.dense[method]).mean, row.percent_errors[method],
                  0.15 * row.percent_errors[method])
          << row.type.name() << ", " << row.function << ", " << published::method_names[method];
    }
    if (&row == &table[2]) {
      EXPECT_GE(errors.compute_win_fraction(published::geometric), 0.95);
    }
  }
}

/// Returns the ratio of Geometric's mean held-out RMSE to LstsqL2's, for each function and `reg`.
std::vector<double> compute_error_ratios(const NeuronType& type, Index dimensions,
                                         Index seed_count) {
  Model model;
  const Index n_neurons = std::min<Index>(50 * dimensions, 400);
  const Ensemble a = model.ensemble("a", n_neurons, dimensions, {.neuron_type = type});
  for (const char* function : {"x", "x[0]*x[-1] - x[0]**3", "sin(3*x[0])", "norm(x)"}) {
    const Index size = Function(function)->size_out(dimensions);
    model.connect(a, model.passthrough("", size), {.function = function});
  }
  CompareOptions options{.seeds = seed_count};
  for (const double reg : {0.1, 0.01, 1e-4}) {
    options.solvers.push_back({.solver = Geometric{.reg = reg}});
    options.solvers.push_back({.solver = LstsqL2{.reg = reg}});
  }
  std::vector<double> ratios;
  for (const TargetComparison& comparison : compare_solvers(model, options).targets) {
    for (std::size_t i = 0; i < comparison.scores.size(); i += 2) {
      ratios.push_back(Estimate::from_samples(comparison.scores[i].held_out_rmse).mean /
                       Estimate::from_samples(comparison.scores[i + 1].held_out_rmse).mean);
    }
  }
  return ratios;
}

void expect_rmse_within_two_percent(const std::vector<Index>& all_dimensions, Index seed_count) {
  std::vector<double> all_ratios;
  for (const Index dimensions : all_dimensions) {
    for (const NeuronType& type : get_tested_neuron_types()) {
      const std::vector<double> ratios = compute_error_ratios(type, dimensions, seed_count);
      EXPECT_THAT(ratios, testing::Each(testing::Le(1.02)))
          << type.name() << ", dimensions = " << dimensions;
      std::printf("%2td %-16s", dimensions, std::string(type.name()).c_str());
      for (const double ratio : ratios) {
        std::printf(" %.3f", ratio);
        all_ratios.push_back(ratio);
      }
      std::puts("");
    }
  }
  const auto improved_count =
      std::count_if(all_ratios.begin(), all_ratios.end(), [](double ratio) { return ratio < 1; });
  EXPECT_GT(2 * improved_count, std::ssize(all_ratios));
}

TEST(GeometricAccuracyTest, RmseIsWithinTwoPercentInFourDimensions) {
  expect_rmse_within_two_percent({4}, 1);
}

TEST(SlowAgainstSamplingTest, RmseIsWithinTwoPercentInLowDimensions) {
  expect_rmse_within_two_percent({1, 2, 3, 4, 8}, 10);
}

TEST(SlowAgainstSamplingTest, RmseIsWithinTwoPercentInHighDimensions) {
  expect_rmse_within_two_percent({16, 32, 64}, 2);
}

} // namespace
} // namespace nef::test
