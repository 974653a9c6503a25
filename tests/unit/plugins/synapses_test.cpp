#include "framework/kernels/filter.hpp"
#include "tests/support/error_assertions.hpp"

#include <nef/parts/synapses.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

namespace nef::test {
namespace {

using enum ErrorCode;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Signal = std::vector<double>;

/// Returns f(k dt) for k from 1 to `step_count`.
Signal sample_function(Index step_count, double dt, const std::function<double(double)>& f) {
  Signal signal;
  for (Index k = 1; k <= step_count; ++k) {
    signal.push_back(f(k * dt));
  }
  return signal;
}

Signal apply_synapse_filter(const Synapse& synapse, double dt, Signal signal) {
  const DiscreteFilter filter = synapse->discretise(dt);
  Signal state(get_filter_state_size(filter, 1));
  const Rows rows{signal.data(), std::ssize(signal), 1, 1};
  run_filter(filter, 1, rows, rows, state);
  return signal;
}

Signal compute_impulse_response(const Synapse& synapse) {
  return apply_synapse_filter(synapse, 0.001, {1, 0, 0, 0});
}

auto is_elementwise_near(const Signal& expected, double tolerance = 1e-13) {
  return Pointwise(DoubleNear(tolerance), expected);
}

/// Zero-order hold is exact for a constant input, so the step response must equal `exact_response`.
void expect_step_response(const Synapse& synapse,
                          const std::function<double(double)>& exact_response) {
  EXPECT_THAT(apply_synapse_filter(synapse, 0.001, Signal(200, 1.0)),
              is_elementwise_near(sample_function(200, 0.001, exact_response)))
      << synapse.to_string();
}

TEST(SynapseTest, StepResponseMatchesContinuousTime) {
  const auto compute_lowpass_response = [](double t) { return 1 - std::exp(-t / 0.02); };
  const auto compute_alpha_response = [](double t) {
    return 1 - (1 + t / 0.02) * std::exp(-t / 0.02);
  };
  expect_step_response(0.02, compute_lowpass_response);
  expect_step_response(LinearFilter{.num = {0, 0, 2}, .den = {0, 0.04, 2}},
                       compute_lowpass_response);
  expect_step_response(Alpha{0.02}, compute_alpha_response);
  expect_step_response(LinearFilter{.num = 1, .den = {0.0004, 0.04, 1}}, compute_alpha_response);
  expect_step_response(LinearFilter{.num = 2, .den = {1, 0, 0}}, [](double t) { return t * t; });
  expect_step_response(LinearFilter{.num = 2500, .den = {1, 0, 2500}},
                       [](double t) { return 1 - std::cos(50 * t); });
}

TEST(SynapseTest, FilterWithFeedthroughIsNotAdvancedByOneStep) {
  expect_step_response(LinearFilter{.num = {0.02, 0}, .den = {0.02, 1}},
                       [](double t) { return std::exp(-(t - 0.001) / 0.02); });
}

TEST(SynapseTest, ZeroDurationIsIdentity) {
  for (const Synapse& synapse :
       std::vector<Synapse>{Lowpass{0}, Alpha{0}, Triangle{0}, Delay{0}, Alpha{1e-320}}) {
    EXPECT_THAT(compute_impulse_response(synapse), ElementsAre(1, 0, 0, 0)) << synapse.to_string();
  }
}

TEST(SynapseTest, TriangleRoundsLengthHalfToEven) {
  EXPECT_THAT(compute_impulse_response(Triangle{0.0025}),
              is_elementwise_near({3.0 / 6, 2.0 / 6, 1.0 / 6, 0}));
}

TEST(SynapseTest, DelayExcludesOneStepOfConnectionLatency) {
  EXPECT_THAT(compute_impulse_response(Delay{0.001}), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(compute_impulse_response(Delay{0.0031}), ElementsAre(0, 0, 1, 0));
}

TEST(SynapseTest, DiscretizationMethodsMatchClosedForms) {
  const auto compute_response = [](const char* method) {
    return compute_impulse_response(LinearFilter{.num = 1, .den = {0.01, 1}, .method = method});
  };
  const double pole = 19.0 / 21;
  EXPECT_THAT(compute_response("euler"), is_elementwise_near({0.1, 0.09, 0.081, 0.0729}));
  EXPECT_THAT(compute_response("backward_diff"),
              is_elementwise_near({1 / 11.0, 10 / 121.0, 100 / 1331.0, 1e3 / 14641}));
  EXPECT_THAT(compute_response("bilinear"),
              is_elementwise_near({1 / 21.0, 40 / 441.0, pole * 40 / 441, pole * pole * 40 / 441}));
}

TEST(SynapseTest, DigitalFilterWithoutFeedthroughIsAdvancedByOneStep) {
  const auto compute_response = [](const Array& num, const Array& den) {
    return compute_impulse_response(LinearFilter{.num = num, .den = den, .analog = false});
  };
  EXPECT_THAT(compute_response(2, 1), ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(compute_response(1, {1, -0.5}), ElementsAre(1, 0.5, 0.25, 0.125));
  EXPECT_THAT(compute_response({1, 0}, {1, -0.5}), ElementsAre(1, 0.5, 0.25, 0.125));
  EXPECT_THAT(compute_response(1, {1, 0, 0}), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(compute_response(1, {1, 0, -0.5}), ElementsAre(0, 1, 0, 0.5));
  EXPECT_THAT(compute_response({2, 4, 6}, {2, 0, 0}), ElementsAre(1, 2, 3, 0));
}

/// Returns the [`numerator_degree` / `denominator_degree`] Padé approximant of exp(-delay s).
LinearFilter make_pade_filter(int numerator_degree, int denominator_degree, double delay) {
  const auto compute_coefficients = [&](int degree, double scale) {
    Signal coefficients{1};
    for (int k = 0; k < degree; ++k) {
      const double ratio =
          scale * (degree - k) / ((numerator_degree + denominator_degree - k) * (k + 1));
      coefficients.insert(coefficients.begin(), coefficients.front() * ratio);
    }
    return coefficients;
  };
  return {.num = compute_coefficients(numerator_degree, -delay),
          .den = compute_coefficients(denominator_degree, delay)};
}

TEST(SynapseTest, TwelfthOrderDelayIsAccurateAtSmallDt) {
  constexpr double dt = 1e-4;
  for (const double delay : {0.05, 0.5, 2.0}) {
    for (const std::string method : {"zoh", "bilinear"}) {
      LinearFilter filter = make_pade_filter(11, 12, delay);
      filter.method = method;
      const double omega = 0.5 / std::max(delay, 0.5);
      const auto step_count = static_cast<Index>(6 * delay / dt);
      const Signal output = apply_synapse_filter(
          filter, dt,
          sample_function(step_count, dt, [&](double t) { return std::sin(omega * t); }));
      const double time = step_count * dt;
      // Zero-order hold lags by dt / 2, and the output is advanced by dt. The piecewise constant
      // input also causes ripple, because the filter rolls off only as 12 / (delay s).
      const double ripple = omega * std::cos(omega * time) * dt * dt / delay;
      const double expected = method == "zoh" ? std::sin(omega * (time - delay + dt / 2)) + ripple
                                              : std::sin(omega * (time - delay));
      EXPECT_NEAR(output.back(), expected, 1e-8) << delay << " " << method;
    }
  }
}

TEST(SynapseTest, RejectsInvalidParameters) {
  EXPECT_TRUE(is_plugin_rejected(Lowpass{-1}, invalid_value, "tau"));
  EXPECT_TRUE(is_plugin_rejected(LinearFilter{.num = {1, 0}, .den = {0, 1}}, invalid_value, "num",
                                 "improper"));
  EXPECT_TRUE(is_plugin_rejected(LinearFilter{.num = 1, .den = {0, 0}}, invalid_value, "den"));
  EXPECT_TRUE(is_plugin_rejected(LinearFilter{.num = Signal{}, .den = 1}, shape_mismatch, "num"));
  EXPECT_TRUE(is_plugin_rejected(LinearFilter{.num = 1, .den = {1e-300, 1e300}}, not_finite, "den",
                                 "1e-300"));
  EXPECT_TRUE(
      is_plugin_rejected(LinearFilter{.num = 1, .den = Signal(999, 1.0)}, limit_exceeded, "den"));
  EXPECT_TRUE(
      is_plugin_rejected(LinearFilter{.num = 1, .den = {1.0, NAN}}, not_finite, "den", "not nan"));
  EXPECT_TRUE(is_rejected([] { compute_impulse_response(Delay{1e300}); }, limit_exceeded, "delay"));
  EXPECT_TRUE(is_rejected([] { compute_impulse_response(Triangle{1e9}); }, limit_exceeded, "t"));
  for (const LinearFilter& unstable_filter :
       {LinearFilter{.num = 1, .den = {1, -1e9}},
        LinearFilter{.num = 1, .den = {1, -1000}, .method = "backward_diff"}}) {
    EXPECT_TRUE(is_rejected([&] { compute_impulse_response(unstable_filter); }, not_finite, "",
                            "dt = 0.001"));
  }
}

} // namespace
} // namespace nef::test
