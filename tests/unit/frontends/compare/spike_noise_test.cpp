#include "framework/builder/spike_noise.hpp"

#include <nef/neurons.hpp>
#include <nef/parts/synapses.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace nef::test {
namespace {

using RateFunction = std::function<double(double rate)>;

/// Compares sums over rates from 50 to 250 Hz, since decoding errors are such sums. Integer
/// rates would be a biased sample: many are simple fractions of 1 / dt, and so have no jitter.
void expect_moments(SpikeNoise noise, const RateFunction& get_expected_variance, double tolerance,
                    double mean_gain = 1, double rate_scale = 1) {
  std::vector<double> rates;
  double expected_variance = 0;
  for (int index = 0; index <= 200; ++index) {
    const double rate = 50 + 0.99692 * index;
    rates.push_back(rate * rate_scale);
    expected_variance += get_expected_variance(rate);
  }
  std::vector<double> means(rates.size());
  std::vector<double> variances(rates.size());
  noise.compute_moments(rates, means, variances);
  const double expected_mean = mean_gain * std::reduce(rates.begin(), rates.end());
  EXPECT_NEAR(std::reduce(means.begin(), means.end()) / expected_mean, 1, 0.01);
  EXPECT_NEAR(std::reduce(variances.begin(), variances.end()) / expected_variance, 1, tolerance);
}

/// Returns the continuous-time variance of a regular spike train filtered by a Lowpass.
double compute_lowpass_variance(double rate, double tau) {
  return rate / (2 * tau) / std::tanh(1 / (2 * rate * tau)) - rate * rate;
}

/// Returns the variance, over phases, of a regular spike train filtered by `impulse_response`,
/// which must sum to 1.
double compute_regular_spike_variance(const std::vector<double>& impulse_response, double rate,
                                      double dt) {
  constexpr int phase_count = 101;
  double square_sum = 0;
  for (int phase_index = 0; phase_index < phase_count; ++phase_index) {
    double phase = (phase_index + 0.5) / phase_count;
    double deviation = 0;
    for (const double weight : impulse_response) {
      const double spike_count = std::floor(phase + rate * dt) - std::floor(phase);
      deviation += weight * (spike_count / dt - rate);
      phase += rate * dt;
    }
    square_sum += deviation * deviation;
  }
  return square_sum / phase_count;
}

TEST(SpikeNoiseTest, MatchesClosedFormForRegularSpikes) {
  expect_moments(
      {LIF{}, 0.02, 0.0005}, [](double rate) { return compute_lowpass_variance(rate, 0.02); },
      0.02);
}

TEST(SpikeNoiseTest, MatchesClosedFormForPoissonSpikes) {
  const NeuronType type = PoissonSpiking{.base_type = LIFRate{}};
  for (const double tau : {0.01, 0.2}) {
    expect_moments({type, tau, 0.001}, [tau](double rate) { return rate / (2 * tau); }, 0.06);
  }
}

TEST(SpikeNoiseTest, MatchesBernoulliVarianceForStochasticSpikes) {
  const double dt = 0.002;
  expect_moments(
      {StochasticSpiking{.base_type = ReLU{}}, 0.02, dt},
      [dt](double rate) { return rate * (1 - rate * dt) / (2 * 0.02); }, 0.04);
}

TEST(SpikeNoiseTest, DependsOnDtWithoutSynapseAndIgnoresDelay) {
  for (const double dt : {0.001, 0.003}) {
    const auto get_variance = [dt](double rate) { return rate / dt - rate * rate; };
    expect_moments({LIF{}, none, dt}, get_variance, 0.01);
    expect_moments({LIF{}, Delay{.delay = 30}, dt}, get_variance, 0.01);
  }
}

TEST(SpikeNoiseTest, MatchesBruteForceSumsForAlpha) {
  const double dt = 0.001;
  for (const double tau : {0.008, 0.06}) {
    const auto get_step_response = [&](int step) {
      return 1 - (1 + step * dt / tau) * std::exp(-step * dt / tau);
    };
    std::vector<double> response;
    for (int step = 0; step * dt < 16 * tau; ++step) {
      response.push_back(get_step_response(step + 1) - get_step_response(step));
    }
    const auto get_variance = [&](double rate) {
      return compute_regular_spike_variance(response, rate, dt);
    };
    expect_moments({LIF{}, Alpha{.tau = tau}, dt}, get_variance, 0.03);
    // The same filter with a gain of 3, which normalization removes.
    expect_moments({LIF{}, LinearFilter{.num = {3.0}, .den = {tau * tau, 2 * tau, 1.0}}, dt},
                   get_variance, 0.03);
  }
}

TEST(SpikeNoiseTest, MatchesBruteForceSumsForTriangle) {
  const double dt = 0.001;
  const auto get_triangle_variance = [&](double rate) {
    return compute_regular_spike_variance({0.4, 0.3, 0.2, 0.1}, rate, dt);
  };
  expect_moments({SpikingRectifiedLinear{}, Triangle{.t = 0.003}, dt}, get_triangle_variance, 0.02);
}

TEST(SpikeNoiseTest, ScalesWithAmplitude) {
  const auto get_variance = [](double rate) { return 0.01 * (rate / 0.001 - rate * rate); };
  // LIF's steady-state rates include its amplitude. RegularSpiking's do not, and may be negative.
  expect_moments({LIF{.amplitude = 0.1}, none, 0.001}, get_variance, 0.01, 1, 0.1);
  expect_moments({RegularSpiking{.base_type = Tanh{}, .amplitude = 0.1}, none, 0.001}, get_variance,
                 0.01, 0.1, -1);
}

TEST(SpikeNoiseTest, IsZeroForRateNeuronsAndSilentNeurons) {
  const std::vector<double> rates{0, 120};
  std::vector<double> means(2);
  std::vector<double> variances(2);
  SpikeNoise(LIFRate{}, none, 0.001).compute_moments(rates, means, variances);
  EXPECT_EQ(means, rates);
  EXPECT_EQ(variances, std::vector<double>(2));
  SpikeNoise(LIF{}, none, 0.001).compute_moments(rates, means, variances);
  EXPECT_EQ(means[0], 0);
  EXPECT_EQ(variances[0], 0);
}

} // namespace
} // namespace nef::test
