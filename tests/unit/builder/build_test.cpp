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

#include <numeric>

namespace nef {
namespace {

using namespace test;
using ::testing::AllOf;
using ::testing::HasSubstr;

BuiltModel build_test_model(const Model& model, Index seed = 0,
                            const NamedArrays* saved = nullptr) {
  ThreadPool pool(2);
  return build(model.graph(), seed, pool, saved);
}

bool shares_storage(const Array& a, const Array& b) {
  return a.has_value() && a.values().data() == b.values().data();
}

/// Adds one object of every kind that the builder samples or solves.
void add_mixed_objects(Model& model, bool writable = false) {
  const Ensemble a = model.ensemble("a", 40, 2, {.radius = 2});
  const Ensemble b = model.ensemble("b", 30, 2);
  const Ensemble direct_ensemble = model.ensemble("direct", 1, 2, {.neuron_type = Direct{}});
  model.connect(a, b, {.name = "linear", .transform = {2, 3}, .writable = writable});
  model.connect(a, direct_ensemble,
                {.name = "square", .function = "x**2", .transform = Gaussian{0, 1}});
  model.connect(b, a, {.name = "full", .solver = LstsqNoise{.weights = true}});
  model.connect(b, a, {.name = "custom_points", .eval_points = Uniform{0, 1}});
  model.connect(b.neurons(), b.neurons(), {.name = "lateral", .transform = -0.001});
  model.probe("a", a);
}

Model make_mixed_model(bool writable = false) {
  Model model;
  add_mixed_objects(model, writable);
  return model;
}

struct MeanEstimate {
  double mean = 0;
  double variance = 0; ///< The variance of `mean`.
};

MeanEstimate estimate_mean(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  MeanEstimate result{.mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count};
  for (const double sample : samples) {
    result.variance += (sample - result.mean) * (sample - result.mean) / (count - 1) / count;
  }
  return result;
}

TEST(BuildTest, MatchesNengoDecodingErrorOverFiftySeeds) {
  const NamedArrays nengo_arrays = read_npz("tests/unit/builder/nengo_errors.npz");
  ThreadPool pool(1);
  for (const Index dimensions : {1, 2, 8}) {
    Model model;
    const Ensemble ensemble = model.ensemble("a", 50 * dimensions, dimensions);
    const Node sink = model.passthrough("sink", dimensions);
    model.connect(ensemble, sink);
    model.connect(ensemble, sink, {.function = "x**2"});
    const Array& points = nengo_arrays.at(std::to_string(dimensions) + "/points");
    const Array nengo_errors = nengo_arrays.at(std::to_string(dimensions) + "/errors").transpose();
    std::vector<std::vector<double>> nefsim_errors(2);
    for (Index seed = 0; seed < 50; ++seed) {
      const BuiltModel result = build_test_model(model, seed);
      for (const Index id : {0, 1}) {
        DecodingProblem test_problem(result.ensembles[0], {{.function = id == 0 ? "x" : "x**2"}},
                                     {.values = points}, pool);
        nefsim_errors[id].push_back(
            compute_decoding_error(test_problem, result.connections[id].decoders).rmse);
      }
    }
    for (const Index id : {0, 1}) {
      const MeanEstimate nefsim_estimate = estimate_mean(nefsim_errors[id]);
      const MeanEstimate nengo_estimate = estimate_mean(nengo_errors.matrix()[id]);
      EXPECT_LE(nefsim_estimate.mean - nengo_estimate.mean,
                3 * std::sqrt(nefsim_estimate.variance + nengo_estimate.variance))
          << dimensions << " dimensions, connection " << id;
    }
  }
}

TEST(BuildTest, IsBitwiseIdenticalForAnyThreadCount) {
  Model model = make_mixed_model();
  model.probe("large", model.ensemble("large", 1100, 3));
  ThreadPool serial_pool(1);
  const NamedArrays expected = build(model.graph(), 3, serial_pool).collect_parameters();
  for (const Index thread_count : {2, 5}) {
    ThreadPool pool(thread_count);
    EXPECT_TRUE(build(model.graph(), 3, pool).collect_parameters() == expected) << thread_count;
  }
}

TEST(BuildTest, PreservesExistingParametersWhenObjectsAreAdded) {
  Model extended_model;
  const Ensemble extra = extended_model.ensemble("extra", 20, 2);
  extended_model.connect(extra, extra, {.transform = Gaussian{0, 1}});
  add_mixed_objects(extended_model);
  extended_model.connect(extended_model["a"], extra, {.function = "sin(x)"});
  extended_model.connect(extended_model["b"], extra,
                         {.function = "1/(2 + x)", .solver = LstsqNoise{.weights = true}});
  extended_model.probe("b", extended_model["b"][1]);
  const NamedArrays extended_parameters = build_test_model(extended_model).collect_parameters();
  for (const auto& [key, array] : build_test_model(make_mixed_model()).collect_parameters()) {
    EXPECT_TRUE(extended_parameters.at(key) == array) << key;
  }
}

TEST(BuildTest, PrefersObjectSeedToModelSeed) {
  Model model;
  model.probe("unseeded", model.ensemble("unseeded", 10, 2));
  model.probe("fixed", model.ensemble("fixed", 10, 2, {.seed = 7}));
  const NamedArrays second_parameters = build_test_model(model, 2).collect_parameters();
  for (const auto& [key, array] : build_test_model(model, 1).collect_parameters()) {
    EXPECT_EQ(second_parameters.at(key) == array, key.find("fixed") != std::string::npos) << key;
  }
}

TEST(BuildTest, ComputesTuningFromInterceptsAndMaxRates) {
  Model model;
  model.ensemble("a", 2, 2,
                 {.radius = 5,
                  .encoders = {{3, 4}, {0, -2}},
                  .intercepts = {0.2, -0.4},
                  .max_rates = {100, 70},
                  .neuron_type = RectifiedLinear{}});
  const Tuning tuning = build_test_model(model).ensembles[0];
  EXPECT_EQ(tuning.encoders, Array({{0.6, 0.8}, {0, -1}}));
  EXPECT_LT(compute_relative_difference(tuning.compute_scaled_encoders(), {{15, 20}, {0, -10}}),
            1e-15);
  EXPECT_LT(compute_relative_difference(tuning.rates({{3, 4}, {0, -5}, {0.6, 0.8}}),
                                        {{100, 0}, {0, 70}, {0, 12}}),
            1e-15);
}

TEST(BuildTest, PreservesExplicitGainBiasAndUnnormalizedEncoders) {
  Model model;
  model.ensemble("a", 1, 2,
                 {.encoders = {{3, 4}},
                  .neuron_type = RectifiedLinear{},
                  .gain = 4.0,
                  .bias = -1.0,
                  .normalize_encoders = false});
  EXPECT_TRUE(build_test_model(model).collect_parameters() ==
              NamedArrays({{"a/encoders", Array({{3, 4}})},
                           {"a/gain", Array({4.0})},
                           {"a/bias", Array({-1.0})},
                           {"a/max_rates", Array({3.0})},
                           {"a/intercepts", Array({0.25})}}));
}

TEST(BuildTest, SharesDecodersOnlyBetweenIdenticalProblems) {
  Model model;
  const Ensemble a = model.ensemble("a", 20, 2);
  const Node sink = model.passthrough("sink", 1);
  const Array points = make_random_matrix(30, 2, 1);
  model.connect(a[0], sink);
  model.connect(a[0], sink, {.transform = 2.0, .synapse = 0.1});
  model.connect(a[1], sink);
  model.connect(a[0], sink, {.function = "x**2"});
  model.connect(a[0], sink, {.function = "x**2"});
  model.connect(a[0], sink, {.solver = LstsqL2{.reg = 0.2}});
  model.connect(a[0], sink, {.eval_points = points});
  model.connect(a[0], sink, {.eval_points = points});
  model.connect(a[0], sink, {.eval_points = points, .scale_eval_points = false});
  model.probe("second", a[1]);
  const std::vector<int> decoder_groups{0, 0, 1, 2, 2, 3, 4, 4, 5};
  const BuiltModel original_build = build_test_model(model);
  NamedArrays copies;
  for (auto [key, array] : original_build.collect_parameters()) {
    array.edit();
    copies[key] = array;
  }
  for (const BuiltModel& result : {original_build, build_test_model(model, 0, &copies)}) {
    for (std::size_t i = 0; i < decoder_groups.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        EXPECT_EQ(shares_storage(result.connections[i].decoders, result.connections[j].decoders),
                  decoder_groups[i] == decoder_groups[j])
            << i << " and " << j;
      }
    }
    EXPECT_TRUE(shares_storage(result.probe_decoders[0], result.connections[2].decoders));
  }
}

TEST(BuildTest, StoresSingleWeightMatrixForPlasticConnections) {
  Model model;
  const Ensemble a = model.ensemble("a", 2, 1);
  const Node sink = model.passthrough("sink", 2);
  const Transform column = {{2}, {3}};
  const Solver fixed_solver = NoSolver{.values = {5, 7}};
  model.connect(a, sink, {.transform = column, .solver = fixed_solver});
  model.connect(a, sink, {.transform = column, .solver = fixed_solver, .writable = true});
  model.connect(a.neurons(), sink, {.transform = {2, 3}, .writable = true});
  model.connect(sink, a.neurons(), {.writable = true});
  const std::vector<BuiltConnection> connections = build_test_model(model).connections;
  EXPECT_FALSE(connections[0].weights.has_value());
  EXPECT_EQ(connections[0].compute_weights(), Array({{10, 14}, {15, 21}}));
  EXPECT_EQ(connections[1].weights, Array({{10, 14}, {15, 21}}));
  EXPECT_FALSE(connections[1].decoders.has_value() || connections[1].transform.has_value());
  EXPECT_EQ(connections[2].weights, Array({{2, 0}, {0, 3}}));
  EXPECT_EQ(connections[3].weights, Array::identity(2));
}

TEST(BuildTest, ReportsEveryEnsembleWithInvalidTuning) {
  Model model;
  model.ensemble("high_intercepts", 3, 1, {.intercepts = {0.9, 1.0, 1.1}});
  model.ensemble("valid", 3, 1);
  model.ensemble("zero_encoder", 2, 2, {.encoders = {{1, 0}, {0, 0}}});
  model.ensemble("high_rates", 2, 1, {.max_rates = Uniform{100, 150}, .neuron_type = Sigmoid{}});
  std::vector<std::string> error_locations;
  for (const Diagnostic& diagnostic : capture_diagnostics([&] { build_test_model(model); })) {
    error_locations.push_back(diagnostic.object + " " + diagnostic.key);
  }
  EXPECT_THAT(error_locations,
              ::testing::ElementsAre("high_intercepts intercepts", "zero_encoder encoders",
                                     "high_rates max_rates"));
}

TEST(BuildTest, ReportsConnectionAndEvalPointOfNonFiniteTarget) {
  Model model;
  const Ensemble a = model.ensemble("a", 10, 1, {.radius = 2, .eval_points = {0.5, -0.25, 1}});
  model.connect(a, a, {.name = "valid"});
  model.connect(a, a, {.name = "root", .function = "sqrt(x)"});
  const Diagnostic diagnostic = capture_first_diagnostic([&] { build_test_model(model); });
  EXPECT_EQ(diagnostic.object, "root");
  EXPECT_EQ(diagnostic.key, "function");
  EXPECT_THAT(diagnostic.message, AllOf(HasSubstr("returns nan"), HasSubstr("x = -0.5")));
  EXPECT_EQ(diagnostic.code, ErrorCode::not_finite);
}

TEST(BuildTest, RejectsInactiveEnsembleOnlyIfDecoded) {
  Model model;
  const Ensemble a = model.ensemble("a", 10, 1, {.gain = 1.0, .bias = -5.0});
  EXPECT_EQ(build_test_model(model).ensembles[0].n_neurons(), 10);
  model.probe("p", a);
  const Diagnostic diagnostic = capture_first_diagnostic([&] { build_test_model(model); });
  EXPECT_EQ(diagnostic.object, "a");
  EXPECT_THAT(diagnostic.message, HasSubstr("no neuron fires"));
  EXPECT_EQ(diagnostic.code, ErrorCode::solver_failed);
}

TEST(SavedParametersTest, ReplacesSamplingAndSolving) {
  const NamedArrays saved = build_test_model(make_mixed_model(), 1).collect_parameters();
  NamedArrays with_extra_keys = saved;
  for (const char* key :
       {"state/a/voltage", "meta/version", "b/scaled_encoders", "probes/x/decoders"}) {
    with_extra_keys[key] = 1.0;
  }
  EXPECT_TRUE(build_test_model(make_mixed_model(), 2, &with_extra_keys).collect_parameters() ==
              saved);
}

TEST(SavedParametersTest, LoadsAfterPlasticityChanges) {
  const NamedArrays factors = build_test_model(make_mixed_model(false), 1).collect_parameters();
  NamedArrays weights = build_test_model(make_mixed_model(true), 1).collect_parameters();
  EXPECT_TRUE(build_test_model(make_mixed_model(true), 2, &factors).collect_parameters() ==
              weights);
  weights.at("linear/weights").edit()[0] = 42;
  EXPECT_TRUE(build_test_model(make_mixed_model(false), 2, &weights).collect_parameters() ==
              weights);
}

TEST(SavedParametersTest, SolvesNewProbeWithSavedTuning) {
  const NamedArrays saved = build_test_model(make_mixed_model(), 1).collect_parameters();
  Model model = make_mixed_model();
  model.probe("new", model["b"]);
  const BuiltModel loaded = build_test_model(model, 2, &saved);
  EXPECT_EQ(loaded.ensembles[1].gain, saved.at("b/gain"));
  ThreadPool pool(1);
  EXPECT_LT(compute_held_out_errors(loaded, pool)
                .probes[1]
                .value_or(DecodingError{1, 1})
                .get_relative_error(),
            0.15);
}

TEST(SavedParametersTest, RejectsMissingMismatchedAndUnknownArrays) {
  const Model model = make_mixed_model();
  const NamedArrays saved = build_test_model(model).collect_parameters();
  const auto capture_load_error = [&](const std::string& key, const Array& replacement) {
    NamedArrays edited_arrays = saved;
    edited_arrays.erase(key);
    if (replacement.has_value()) {
      edited_arrays[key] = replacement;
    }
    return capture_first_diagnostic([&] { build_test_model(model, 0, &edited_arrays); })
        .to_string();
  };
  const auto is_mismatch = [](const std::string& expected_substring) {
    return AllOf(HasSubstr(expected_substring), HasSubstr("[checkpoint_mismatch]"));
  };
  EXPECT_THAT(capture_load_error("b/gain", {}),
              is_mismatch("b: the saved parameters have no array 'b/gain'"));
  EXPECT_THAT(capture_load_error("custom_points/decoders", {}),
              is_mismatch("custom_points: the saved parameters have no array"));
  EXPECT_THAT(capture_load_error("a/encoders", Array::zeros({41, 2})),
              is_mismatch("a: the saved 'a/encoders' is a 41 x 2 array, expected a 40 x 2"));
  EXPECT_THAT(capture_load_error("linear/transform", Array::zeros({3})),
              is_mismatch("linear: the saved 'linear/transform' is 3 values"));
  EXPECT_THAT(capture_load_error("full/weights", Array::zeros({30, 40})),
              is_mismatch("full: the saved 'full/weights' is a 30 x 40"));
  EXPECT_THAT(capture_load_error("probes/a/decoders", Array::zeros({1, 40})),
              is_mismatch("a: the saved 'probes/a/decoders' is a 1 x 40"));
  EXPECT_THAT(capture_load_error("a/bias", Array::filled({40}, std::nan(""))),
              AllOf(HasSubstr("'a/bias'"), HasSubstr("[not_finite]")));
  EXPECT_THAT(capture_load_error("net.c/gain", 1.0),
              is_mismatch("net.c: the saved 'net.c/gain' matches no parameter"));
  EXPECT_THAT(capture_load_error("direct/gain", 1.0),
              is_mismatch("direct: the saved 'direct/gain' matches no parameter"));
}

} // namespace
} // namespace nef
