#include "tests/support/error_assertions.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/unit/neurons/numeric_helpers.hpp"

#include <nef/neurons.hpp>
#include <nef/testing.hpp>

#include <algorithm>
#include <functional>

namespace nef::test {
namespace {

using enum ErrorCode;
using RateFunction = std::function<double(double)>;

double compute_lif_rate(double current, double tau_rc = 0.02, double tau_ref = 0.002) {
  return current > 1 ? 1 / (tau_ref + tau_rc * std::log1p(1 / (current - 1))) : 0;
}

double compute_sigmoid_rate(double current) { return 400 / (1 + std::exp(-current)); }

/// A custom neuron type that overrides only `rate`.
class RateCurveOnlyNeuron : public NeuronModel {
public:
  static constexpr About about{"RateCurveOnly", "Defines only a rate curve."};
  explicit RateCurveOnlyNeuron(RateFunction formula) : formula_(std::move(formula)) {}
  double rate(double current) const override { return formula_(current); }

private:
  RateFunction formula_;
};

/// Returns currents that are exactly representable as float, and dense near 0 and 1.
DoubleValues make_edge_case_currents() {
  DoubleValues currents = make_evenly_spaced(-32, 64, 769);
  for (int power = -22; power < 40; ++power) {
    for (const double factor : {1.0, 1.4, 1.5, 1.9}) {
      const double offset = std::ldexp(factor, power);
      for (const double current : {offset, -offset, 1 + offset, 1 - offset}) {
        currents.push_back(static_cast<float>(current));
      }
    }
  }
  return currents;
}

void expect_curve(const NeuronType& type, const RateFunction& formula) {
  SCOPED_TRACE(type.to_string());
  const DoubleValues currents = make_edge_case_currents();
  DoubleValues expected(currents.size());
  std::transform(currents.begin(), currents.end(), expected.begin(), formula);
  DoubleValues rates(currents.size());
  type->rates(currents, rates);
  const Index count = std::ssize(currents);
  EXPECT_TRUE(are_all_near(rates, expected, 1e-300, 2e-15));
  EXPECT_EQ(NeuronRig(type, count).run(currents), rates);
  EXPECT_TRUE(are_all_near(NeuronRig(type, count, {.precision = Precision::single}).run(currents),
                           expected, 1e-35, 6e-7));
}

TEST(RateCurveTest, MatchesFormulaWithinRoundingError) {
  for_each_instruction_set([] {
    expect_curve(ReLU{2}, [](double j) { return 2 * std::max(j, 0.0); });
    expect_curve(LeakyReLU{}, [](double j) { return j > 0 ? j : 0.01 * j; });
    expect_curve(Sigmoid{}, compute_sigmoid_rate);
    expect_curve(Tanh{0.004}, [](double j) { return std::tanh(j) / 0.004; });
    expect_curve(LIFRate{}, [](double j) { return compute_lif_rate(j); });
    expect_curve(LIFRate{0.05, 0, 0.1},
                 [](double j) { return 0.1 * compute_lif_rate(j, 0.05, 0); });
  });
}

TEST(RateCurveTest, SmoothedLifMatchesSoftplusFormula) {
  const auto compute_smoothed_rate = [](double current) {
    const double scaled_excess = (current - 1) / 0.02;
    const double excess =
        0.02 * (std::max(scaled_excess, 0.0) + std::log1p(std::exp(-std::abs(scaled_excess))));
    return 1 / (0.002 + 0.02 * std::log1p(1 / excess));
  };
  const DoubleValues currents = make_evenly_spaced(-8, 8, 1025);
  DoubleValues expected_rates;
  DoubleValues expected_slopes;
  for (const double current : currents) {
    expected_rates.push_back(compute_smoothed_rate(current));
    expected_slopes.push_back(
        (compute_smoothed_rate(current + 1e-6) - compute_smoothed_rate(current - 1e-6)) / 2e-6);
  }
  for_each_instruction_set([&] {
    DoubleValues rates(currents.size());
    DoubleValues slopes(currents.size());
    NeuronType(LIF{})->rates_and_slopes(currents, rates, slopes);
    EXPECT_TRUE(are_all_near(rates, expected_rates, 0, 1e-13));
    EXPECT_TRUE(are_all_near(slopes, expected_slopes, 0, 1e-7));
  });
}

const DoubleValues max_rates{210, 300, 399};
const DoubleValues intercepts{-1.5, 0, 0.95};

void expect_tuning(const NeuronType& type, double threshold_current,
                   const RateFunction& inverse_rate_function, double tolerance) {
  SCOPED_TRACE(type.to_string());
  const auto [gain, bias] = type->gain_bias(max_rates, intercepts);
  for (std::size_t i = 0; i < gain.size(); ++i) {
    const double expected =
        (inverse_rate_function(max_rates[i]) - threshold_current) / (1 - intercepts[i]);
    EXPECT_NEAR(gain[i], expected, tolerance * expected);
    EXPECT_NEAR(bias[i], threshold_current - expected * intercepts[i], tolerance * expected);
  }
  const RatesIntercepts recovered = type->rates_intercepts(gain, bias);
  EXPECT_TRUE(are_all_near(recovered.max_rates, max_rates, 1e-9));
  EXPECT_TRUE(are_all_near(recovered.intercepts, intercepts, 1e-12));
}

double invert_lif_rate(double rate) { return 1 / (1 - std::exp((0.002 - 1 / rate) / 0.02)); }
double invert_sigmoid_rate(double rate) { return -std::log(400 / rate - 1); }

TEST(TuningTest, MatchesNengoFormulasAndIgnoresAmplitude) {
  const auto invert_relu_rate = [](double rate) { return rate; };
  expect_tuning(ReLU{3}, 0, invert_relu_rate, 1e-15);
  expect_tuning(SpikingRectifiedLinear{3}, 0, invert_relu_rate, 1e-15);
  expect_tuning(LIF{.amplitude = 0.01}, 1, invert_lif_rate, 1e-13);
  expect_tuning(AdaptiveLIF{}, 1, invert_lif_rate, 1e-13);
  expect_tuning(Sigmoid{}, 0, invert_sigmoid_rate, 1e-13);
  expect_tuning(PoissonSpiking{Sigmoid{}, 2}, 0, invert_sigmoid_rate, 1e-13);
  expect_tuning(Tanh{}, 0, [](double rate) { return std::atanh(rate / 400); }, 1e-13);
}

TEST(TuningTest, IzhikevichMatchesNengo) {
  for_each_instruction_set([] {
    const NeuronType type = Izhikevich{};
    DoubleValues rates = make_evenly_spaced(-40, 400, 11);
    type->rates(rates, rates);
    EXPECT_EQ(rates, (DoubleValues{0, 6, 102, 200, 286, 354, 470, 512, 528, 643, 755}));
    const auto [gain, bias] =
        type->gain_bias(DoubleValues{20, 100, 200, 333.3}, DoubleValues{-0.5, 0, 0.3, 0.9});
    EXPECT_TRUE(are_all_near(gain, {4.08533333, 43.8152, 126.06171429, 1502.509}, 1e-8));
    EXPECT_TRUE(are_all_near(bias, {5.64266667, 3.6, -34.21851429, -1348.6581}, 1e-8));
  });
}

auto make_tuning_action(const NeuronType& type, double max_rate, double intercept = 0) {
  return [=] { type->gain_bias(DoubleValues{max_rate}, DoubleValues{intercept}); };
}

TEST(TuningTest, RejectsInvalidMaxRatesAndIntercepts) {
  EXPECT_TRUE(is_rejected(make_tuning_action(LIF{}, 300, 1), invalid_value, "intercepts",
                          "below 1, not 1"));
  EXPECT_TRUE(is_rejected(make_tuning_action(Izhikevich{}, 300, 1.1), invalid_value, "intercepts",
                          "below 1, not 1.1"));
  EXPECT_TRUE(
      is_rejected(make_tuning_action(LIF{}, 500), invalid_value, "max_rates", "below 500 Hz"));
  EXPECT_TRUE(is_rejected(make_tuning_action(LIF{}, 0.1), invalid_value, "max_rates", "too low"));
  EXPECT_TRUE(is_rejected(make_tuning_action(ReLU{}, 0), invalid_value, "max_rates", "above 0"));
  EXPECT_TRUE(is_rejected(make_tuning_action(Sigmoid{}, 150), invalid_value, "max_rates",
                          "above 200 Hz, not 150"));
  EXPECT_TRUE(
      is_rejected(make_tuning_action(Sigmoid{}, 400), invalid_value, "max_rates", "below 400 Hz"));
  EXPECT_TRUE(
      is_rejected(make_tuning_action(Tanh{}, 401), invalid_value, "max_rates", "below 400 Hz"));
  EXPECT_TRUE(is_rejected(make_tuning_action(Izhikevich{}, 1500), invalid_value, "max_rates",
                          "at most 1000 Hz"));
}

TEST(TuningTest, SigmoidAcceptsInterceptAboveOne) {
  const NeuronType type = Sigmoid{};
  const GainBias tuned = type->gain_bias(DoubleValues{100}, DoubleValues{1.5});
  EXPECT_NEAR(compute_sigmoid_rate(tuned.gain[0] + tuned.bias[0]), 100, 1e-10);
  EXPECT_NEAR(compute_sigmoid_rate(1.5 * tuned.gain[0] + tuned.bias[0]), 200, 1e-10);
  EXPECT_THROW(type->gain_bias(DoubleValues{300}, DoubleValues{1.5}), ModelError);
}

TEST(CustomRateCurveTest, NumericalTuningMatchesClosedForm) {
  expect_tuning(RateCurveOnlyNeuron([](double j) { return compute_lif_rate(j); }), 1,
                invert_lif_rate, 1e-12);
  expect_tuning(RateCurveOnlyNeuron(compute_sigmoid_rate), 0, invert_sigmoid_rate, 1e-12);
  expect_tuning(
      RateCurveOnlyNeuron([](double j) { return j > -7.3 ? std::pow(j + 7.3, 2) : 0; }), -7.3,
      [](double rate) { return std::sqrt(rate) - 7.3; }, 1e-12);
  expect_tuning(
      RateCurveOnlyNeuron([](double j) { return std::max(0.0, 1e12 * (j - 2e-10)); }), 2e-10,
      [](double rate) { return 2e-10 + rate / 1e12; }, 1e-12);
}

TEST(CustomRateCurveTest, HasThresholdOnlyIfRateReachesZero) {
  EXPECT_EQ(RateCurveOnlyNeuron([](double j) { return compute_lif_rate(j); }).threshold(), 1.0);
  EXPECT_EQ(RateCurveOnlyNeuron([](double j) { return std::max(j, 0.0); }).threshold(), 0.0);
  EXPECT_EQ(
      RateCurveOnlyNeuron([](double j) { return j > 250 ? std::pow(j - 250, 3) : 0; }).threshold(),
      250.0);
  EXPECT_EQ(RateCurveOnlyNeuron([](double j) { return j > 2 ? 50 + j : 0; }).threshold(), 2.0);
  EXPECT_FALSE(RateCurveOnlyNeuron(compute_sigmoid_rate).threshold());
  EXPECT_FALSE(RateCurveOnlyNeuron([](double j) { return std::log(1 + std::exp(j)); }).threshold());
  EXPECT_FALSE(RateCurveOnlyNeuron([](double j) { return 200 * (1 + std::tanh(j)); }).threshold());
  EXPECT_FALSE(RateCurveOnlyNeuron([](double j) { return std::tanh(j); }).threshold());
}

TEST(CustomRateCurveTest, RejectsUnreachableMaxRates) {
  const RateCurveOnlyNeuron sigmoid(compute_sigmoid_rate);
  EXPECT_TRUE(
      is_rejected(make_tuning_action(sigmoid, 150), invalid_value, "max_rates", "above 200 Hz"));
  EXPECT_TRUE(
      is_rejected(make_tuning_action(sigmoid, 400), invalid_value, "max_rates", "below 400 Hz"));
  EXPECT_TRUE(
      is_rejected(make_tuning_action(sigmoid, 450), invalid_value, "max_rates", "below 400 Hz"));
  const RateCurveOnlyNeuron discontinuous([](double j) { return j > 2 ? 48 + j : 0; });
  EXPECT_TRUE(is_rejected(make_tuning_action(discontinuous, 30), invalid_value, "max_rates",
                          "above 50 Hz"));
  const RateCurveOnlyNeuron undefined([](double j) { return std::sqrt(j - 1); });
  EXPECT_TRUE(is_rejected(make_tuning_action(undefined, 30), not_finite, "neuron_type", "NaN"));
}

TEST(CustomRateCurveTest, NumericalSlopesMatchDerivative) {
  const DoubleValues currents = make_evenly_spaced(-6, 6, 601);
  DoubleValues expected;
  for (const double current : currents) {
    expected.push_back(100 / std::pow(std::cosh(current / 2), 2));
  }
  DoubleValues rates = currents;
  DoubleValues slopes(currents.size());
  RateCurveOnlyNeuron(compute_sigmoid_rate).rates_and_slopes(rates, rates, slopes);
  EXPECT_TRUE(are_all_near(slopes, expected, 0, 1e-8));
  EXPECT_EQ(rates[300], 200);
}

TEST(AsRateTypeTest, ReturnsNonSpikingTypeWithSameTuning) {
  EXPECT_EQ(as_rate_type(LIF{.tau_rc = 0.03, .amplitude = 2}).key(),
            NeuronType(LIFRate{.tau_rc = 0.03, .amplitude = 2}).key());
  EXPECT_EQ(as_rate_type(AdaptiveLIF{.inc_n = 0.5}).key(),
            NeuronType(AdaptiveLIFRate{.inc_n = 0.5}).key());
  EXPECT_EQ(as_rate_type(SpikingRectifiedLinear{}).key(), NeuronType(ReLU{}).key());
  EXPECT_EQ(as_rate_type(PoissonSpiking{Tanh{}}).key(), NeuronType(Tanh{}).key());
  EXPECT_EQ(as_rate_type(Sigmoid{}).key(), NeuronType(Sigmoid{}).key());

  const NeuronType izhikevich = as_rate_type(Izhikevich{});
  EXPECT_FALSE(izhikevich->spiking());
  EXPECT_EQ(NeuronRig(izhikevich, 1).run(DoubleValues{48}), DoubleValues{102});

  const NeuronType scaled = as_rate_type(RegularSpiking{ReLU{}, 3});
  EXPECT_FALSE(scaled->spiking());
  EXPECT_EQ(scaled->rate(10), 10);
  EXPECT_EQ(NeuronRig(scaled, 1).run(DoubleValues{10}), DoubleValues{30});
}

} // namespace
} // namespace nef::test
