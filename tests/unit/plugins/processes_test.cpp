#include "framework/plugins/processes/band_limited.hpp"
#include "tests/support/error_assertions.hpp"

#include <nef/parts/processes.hpp>
#include <nef/parts/synapses.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <numbers>

namespace nef::test {
namespace {

using enum ErrorCode;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr double two_pi = 2 * std::numbers::pi;

struct RunConfig {
  Index step_count = 8;
  Index size_out = 1;
  double dt = 0.001;
  Index trial = 0;
  Index seed = 0;
  Index block_steps = 1000;
};

Array run_process(const Process& process, const RunConfig& config = {}) {
  process->check(config.dt);
  const Index size_out = process->size_out(0).value_or(config.size_out);
  const auto runner = process->start({.dt = config.dt,
                                      .size_out = size_out,
                                      .trial = config.trial,
                                      .random = Random(config.seed)});
  std::vector<double> state(runner->state_size());
  Array result = Array::zeros({config.step_count, size_out});
  for (Index row = 0; row < config.step_count; row += config.block_steps) {
    const Rows rows =
        result.edit_matrix().slice_rows(row, std::min(config.block_steps, config.step_count - row));
    runner->run({.first_step = row + 1, .output = rows, .state = state});
  }
  return result;
}

std::vector<double> run_process_flattened(const Process& process, const RunConfig& config = {}) {
  const Array array = run_process(process, config);
  return {array.values().begin(), array.values().end()};
}

auto is_elementwise_near(const std::vector<double>& expected) {
  return Pointwise(DoubleNear(1e-12), expected);
}

double compute_mean_square(std::span<const double> samples) {
  double sum = 0;
  for (const double sample : samples) {
    sum += sample * sample;
  }
  return sum / samples.size();
}

/// Returns the magnitude of Fourier coefficient `harmonic` of the samples of one `period`.
double compute_harmonic_amplitude(const std::vector<double>& period, Index harmonic) {
  std::complex<double> sum;
  for (Index k = 0; k < std::ssize(period); ++k) {
    sum += period[k] * std::polar(1.0, two_pi * harmonic * k / period.size());
  }
  return std::abs(sum) / period.size();
}

TEST(ProcessTest, RandomOutputDependsOnlyOnRandomStream) {
  const auto check_process = [](auto type) {
    SCOPED_TRACE(type.about.name);
    const Array baseline = run_process(type, {.step_count = 50, .size_out = 3});
    EXPECT_TRUE(baseline == run_process(type, {.step_count = 50, .size_out = 3, .block_steps = 7}));
    EXPECT_FALSE(baseline == run_process(type, {.step_count = 50, .size_out = 3, .seed = 1}));
    type.seed = 5;
    EXPECT_EQ(run_process_flattened(type), run_process_flattened(type, {.seed = 1}));
    EXPECT_NE(run_process_flattened(type), run_process_flattened(type, {.trial = 1}));
  };
  check_process(WhiteSignal{.period = 1, .high = 10});
  check_process(WhiteNoise{});
  check_process(FilteredNoise{.synapse = Triangle{0.01}});
  check_process(BrownNoise{});
}

TEST(WhiteSignalTest, SplineMatchesFourierSeries) {
  for (const Index harmonic_count : {1, 5, 21}) { // 21 is the maximum for a grid size of 128.
    const BandLimitedSignals signal(harmonic_count, 1,
                                    [](Index, std::span<std::complex<double>> spectrum) {
                                      spectrum.back() = std::polar(0.5, 1.0);
                                    });
    for (Index i = 0; i < 97; ++i) {
      double value = 0;
      signal.evaluate(i / 97.0, {&value, 1});
      EXPECT_NEAR(value, std::cos(two_pi * harmonic_count * i / 97 + 1), 1e-8);
    }
  }
}

TEST(WhiteSignalTest, IsBandLimitedAndPeriodic) {
  std::vector<double> signal =
      run_process_flattened(WhiteSignal{.period = 0.2009, .high = 20}, {.step_count = 404});
  EXPECT_TRUE(std::equal(signal.begin(), signal.begin() + 202, signal.begin() + 202));
  signal.resize(202);
  for (Index harmonic = 0; harmonic <= 101; ++harmonic) {
    const bool in_band = harmonic >= 1 && harmonic / 0.202 <= 20;
    EXPECT_EQ(compute_harmonic_amplitude(signal, harmonic) > 1e-8, in_band) << harmonic;
  }
}

TEST(WhiteSignalTest, MeanPowerMatchesRms) {
  const RunConfig config{.step_count = 20, .size_out = 4000};
  const auto compute_power = [&config](double high) {
    return compute_mean_square(
        run_process_flattened(WhiteSignal{.period = 0.02, .high = high, .rms = 2}, config));
  };
  EXPECT_NEAR(compute_power(50), 4, 0.2);
  EXPECT_NEAR(compute_power(250), 4, 0.1);
  // As in Nengo, the tenth harmonic, at the Nyquist frequency, has 1/4 of the power of the others.
  EXPECT_NEAR(compute_power(500), 4 * 9.25 / 10, 0.06);
}

TEST(WhiteSignalTest, StartsEachDimensionAtSampleNearestY0) {
  const RunConfig config{.step_count = 500, .size_out = 3};
  const Array baseline = run_process(WhiteSignal{.period = 0.5, .high = 20}, config).transpose();
  const Array shifted =
      run_process(WhiteSignal{.period = 0.5, .high = 20, .y0 = 0.2}, config).transpose();
  for (Index i = 0; i < 3; ++i) {
    std::vector<double> expected(baseline.matrix()[i].begin(), baseline.matrix()[i].end());
    const auto compute_distance = [](double value) { return std::abs(value - 0.2); };
    std::rotate(expected.begin(), std::ranges::min_element(expected, {}, compute_distance),
                expected.end());
    EXPECT_THAT(expected, Pointwise(DoubleNear(1e-7), shifted.matrix()[i]));
  }
}

TEST(WhiteSignalTest, LongPeriodDoesNotAllocatePerStep) {
  const Array signal =
      run_process(WhiteSignal{.period = 1e6, .high = 1e-4}, {.step_count = 1, .size_out = 256});
  EXPECT_NEAR(compute_mean_square(signal.values()), 0.25, 0.07);
}

TEST(NoiseTest, VarianceMatchesDefinition) {
  const auto compute_variance = [](const Process& process) {
    return compute_mean_square(
        run_process(process, {.step_count = 50, .size_out = 8000, .dt = 0.002}).matrix()[49]);
  };
  const double decay = std::exp(-0.002 / 0.005);
  EXPECT_NEAR(compute_variance(WhiteNoise{}) * 0.002, 1, 0.05);
  EXPECT_NEAR(compute_variance(WhiteNoise{.dist = Uniform{-3, 3}, .scale = false}) / 3, 1, 0.05);
  EXPECT_NEAR(compute_variance(FilteredNoise{}) * 0.002 * (1 + decay) / (1 - decay), 1, 0.05);
  EXPECT_NEAR(compute_variance(BrownNoise{}) / 0.1, 1, 0.05);
}

TEST(NoiseTest, FiltersAddNoDelay) {
  const Choice constant_distribution{.options = {1}};
  EXPECT_THAT(run_process_flattened(BrownNoise{.dist = constant_distribution},
                                    {.step_count = 3, .dt = 0.25}),
              is_elementwise_near({0.5, 1, 1.5}));
  EXPECT_THAT(run_process_flattened(
                  FilteredNoise{.synapse = 0.001, .dist = constant_distribution, .scale = false},
                  {.step_count = 2}),
              is_elementwise_near({1 - std::exp(-1), 1 - std::exp(-2)}));
}

TEST(PiecewiseTest, SegmentsStartOnNearestStep) {
  EXPECT_THAT(
      run_process_flattened(Piecewise{.data = {{0.0056, 0}, {0.0024, 1}, {0.004, "1000*t"}}}),
      is_elementwise_near({0, 1, 1, 4, 5, 0, 0, 0}));
  EXPECT_THAT(
      run_process_flattened(Piecewise{.data = {{-1, {1, 2}}, {0.002, {3, 4}}}}, {.step_count = 2}),
      ElementsAre(1, 2, 3, 4));
}

TEST(PiecewiseTest, InterpolatesAndIsZeroOutsideTimeRange) {
  const auto run_with_mode = [](const char* interpolation) {
    return run_process_flattened(Piecewise{{{2, 1}, {4, 3}, {5, 2}, {7, 5}}, interpolation},
                                 {.dt = 1});
  };
  EXPECT_THAT(run_with_mode("nearest"), ElementsAre(0, 1, 1, 3, 2, 2, 5, 0));
  EXPECT_THAT(run_with_mode("linear"), is_elementwise_near({0, 1, 2, 3, 2, 3.5, 5, 0}));
  EXPECT_THAT(run_with_mode("slinear"), is_elementwise_near({0, 1, 2, 3, 2, 3.5, 5, 0}));
  EXPECT_THAT(run_with_mode("quadratic"),
              is_elementwise_near({0, 1, 169.0 / 60, 3, 2, 151.0 / 60, 5, 0}));
  EXPECT_THAT(run_with_mode("cubic"),
              is_elementwise_near({0, 1, 49.0 / 15, 3, 2, 31.0 / 15, 5, 0}));
}

// In these tests, step / 100.0 is the correctly rounded time, and step * dt may differ from it.
TEST(PiecewiseRoundingTest, IncludesFirstAndLastPoints) {
  for (const char* interpolation : {"nearest", "linear", "slinear", "quadratic", "cubic"}) {
    for (const Index dt_hundredths : {1, 3, 7}) {
      for (Index first_step = 1; first_step < 60; ++first_step) {
        Piecewise process{.interpolation = interpolation};
        std::vector<double> expected(first_step + 4);
        for (Index step = first_step; step < first_step + 4; ++step) {
          expected[step - 1] = 1.0 + step - first_step;
          process.data.push_back(Piece(step * dt_hundredths / 100.0, expected[step - 1]));
        }
        ASSERT_THAT(run_process_flattened(
                        process, {.step_count = first_step + 4, .dt = dt_hundredths / 100.0}),
                    is_elementwise_near(expected))
            << interpolation << ", dt = " << dt_hundredths / 100.0;
      }
    }
  }
}

TEST(PiecewiseRoundingTest, BreaksTiesConsistently) {
  for (Index step = 1; step < 200; ++step) {
    const RunConfig config{.step_count = step + 1, .dt = 0.01};
    const Piecewise zero_order_hold{{{0, 1}, {(2 * step + 1) / 200.0, 2}}};
    const Piecewise nearest{{{(step - 1) / 100.0, 1}, {(step + 1) / 100.0, 2}}, "nearest"};
    for (const Piecewise& process : {zero_order_hold, nearest}) {
      const std::vector<double> samples = run_process_flattened(process, config);
      ASSERT_THAT(std::span(samples).last(2), ElementsAre(1, 2))
          << process.interpolation << ", step " << step;
    }
  }
}

TEST(WhiteSignalRoundingTest, RepeatsAfterPeriodOfEvenStepCount) {
  for (Index step_count = 10; step_count < 60; step_count += 2) {
    const std::vector<double> samples =
        run_process_flattened(WhiteSignal{.period = step_count / 100.0, .high = 20},
                              {.step_count = step_count + 1, .dt = 0.01});
    EXPECT_EQ(samples.front(), samples.back()) << step_count;
  }
}

TEST(PiecewiseTest, SplinesReproducePolynomials) {
  for (const auto& [interpolation, degree] : {std::pair{"quadratic", 2}, {"cubic", 3}}) {
    Piecewise process{.interpolation = interpolation};
    for (const double time : {0.0, 0.1, 0.15, 0.4, 0.41, 0.7, 0.9, 1.3}) {
      process.data.push_back(Piece(time, {std::pow(time - 0.5, degree), time}));
    }
    const Array result = run_process(process, {.step_count = 100, .dt = 0.0125});
    for (Index row = 0; row < result.rows(); ++row) {
      EXPECT_NEAR(result(row, 0), std::pow((row + 1) * 0.0125 - 0.5, degree), 1e-12);
      EXPECT_NEAR(result(row, 1), (row + 1) * 0.0125, 1e-12);
    }
  }
}

TEST(PlaybackTest, AppliesAtEndMode) {
  const auto run_with_mode = [](const char* at_end) {
    return run_process_flattened(Playback{.data = {1, 2, 3}, .at_end = at_end});
  };
  EXPECT_THAT(run_with_mode("hold"), ElementsAre(1, 2, 3, 3, 3, 3, 3, 3));
  EXPECT_THAT(run_with_mode("loop"), ElementsAre(1, 2, 3, 1, 2, 3, 1, 2));
  EXPECT_THAT(run_with_mode("zero"), ElementsAre(1, 2, 3, 0, 0, 0, 0, 0));
}

TEST(PlaybackTest, ResamplesFromSamplePeriod) {
  Playback playback{.data = {0, 3, 9}, .sample_period = 0.003};
  EXPECT_THAT(run_process_flattened(playback), ElementsAre(0, 0, 0, 3, 3, 3, 9, 9));
  EXPECT_THAT(run_process_flattened(playback, {.step_count = 2, .dt = 0.006}), ElementsAre(0, 9));
  playback.interpolation = "linear";
  EXPECT_THAT(run_process_flattened(playback), is_elementwise_near({0, 1, 2, 3, 5, 7, 9, 9}));
}

TEST(PlaybackTest, SelectsRecordingByTrialIndex) {
  const Playback recordings{.data = Array::from({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8})};
  EXPECT_THAT(run_process_flattened(recordings, {.step_count = 3, .trial = 1}),
              ElementsAre(5, 6, 7, 8, 7, 8));
  EXPECT_THAT(run_process_flattened(recordings, {.step_count = 3, .trial = 2}),
              ElementsAre(1, 2, 3, 4, 3, 4));
}

TEST(PresentInputTest, FlattensItemsAndCycles) {
  const PresentInput process{Array::from({2, 1, 2}, {1, 2, 3, 4}), 0.002};
  EXPECT_THAT(run_process_flattened(process, {.step_count = 5}),
              ElementsAre(1, 2, 1, 2, 3, 4, 3, 4, 1, 2));
}

TEST(ProcessTest, RejectsInvalidParameters) {
  const auto make_run_action = [](const Process& process, Index size_out = 1) {
    return [=] { run_process(process, {.size_out = size_out}); };
  };
  EXPECT_TRUE(is_plugin_rejected(WhiteSignal{.period = 1, .high = 0.5}, invalid_value, "high",
                                 "at least 1 / period"));
  EXPECT_TRUE(is_rejected(make_run_action(WhiteSignal{.period = 1, .high = 501}), invalid_value,
                          "high", "at most 1 / (2 dt)"));
  EXPECT_TRUE(is_rejected(make_run_action(WhiteSignal{.period = 1e300, .high = 1}), limit_exceeded,
                          "period", "steps"));
  EXPECT_TRUE(is_rejected(make_run_action(WhiteSignal{.period = 1e5, .high = 100}, 99),
                          limit_exceeded, "period", "99 dimensions"));
  EXPECT_TRUE(is_plugin_rejected(WhiteNoise{.dist = none}, missing_value, "dist"));
  EXPECT_TRUE(is_rejected(make_run_action(WhiteNoise{.dist = Choice{Array::identity(2)}}, 3),
                          shape_mismatch, "dist"));
  EXPECT_TRUE(is_plugin_rejected(Piecewise{}, missing_value, "data"));
  EXPECT_TRUE(is_plugin_rejected(Piecewise{{{0, 1}, {0, 2}}}, duplicate_name, "data"));
  EXPECT_TRUE(is_plugin_rejected(Piecewise{{{0, 1}, {1, {2, 3}}}}, shape_mismatch, "data"));
  EXPECT_TRUE(is_plugin_rejected(Piecewise{{{0, "x"}}}, invalid_value, "data"));
  EXPECT_TRUE(is_rejected(make_run_action(Piecewise{{{0, "1/0"}}}), not_finite, "data"));
  EXPECT_TRUE(
      is_plugin_rejected(Piecewise{{{0, "t"}, {1, 1}}, "linear"}, conflict, "interpolation"));
  EXPECT_TRUE(
      is_plugin_rejected(Piecewise{{{0, 1}, {1, 1}}, "cubic"}, invalid_value, "interpolation"));
  EXPECT_TRUE(is_plugin_rejected(Playback{.data = Array::zeros({0, 2})}, shape_mismatch, "data"));
  EXPECT_TRUE(is_plugin_rejected(PresentInput{1.0, 0.1}, shape_mismatch, "inputs"));
  EXPECT_TRUE(is_rejected(make_run_action(PresentInput{{1, 2}, 1e-320}), invalid_value,
                          "presentation_time"));
}

} // namespace
} // namespace nef::test
