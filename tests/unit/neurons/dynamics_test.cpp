#include "tests/support/error_assertions.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/unit/neurons/numeric_helpers.hpp"

#include <nef/neurons.hpp>
#include <nef/testing.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

namespace nef::test {
namespace {

using enum ErrorCode;
using State = std::map<std::string, double>;
/// A scalar reference implementation of one step. Takes the input current and returns the output.
using ReferenceStepFunction = std::function<double(double, State&)>;

ReferenceStepFunction make_lif_reference(const LIF& type, double dt = 0.001) {
  return [=](double current, State& state) {
    double& v = state["voltage"];
    double& w = state["refractory_time"];
    w -= dt;
    v = current + (v - current) * std::exp(-std::clamp(dt - w, 0.0, dt) / type.tau_rc);
    double spikes = 0;
    for (; v > 1; ++spikes) {
      w = type.tau_ref + dt + type.tau_rc * std::log((current - v) / (current - 1));
      v = current * -std::expm1(-std::max(dt - w, 0.0) / type.tau_rc);
    }
    v = std::max(v, type.min_voltage);
    return type.amplitude * spikes / dt;
  };
}

double compute_lif_rate(double current, State& /*state*/) {
  return current > 1 ? 1 / (0.002 + 0.02 * std::log1p(1 / (current - 1))) : 0;
}

ReferenceStepFunction make_adaptive_reference(const ReferenceStepFunction& base, double tau_n,
                                              double inc_n) {
  return [=](double current, State& state) {
    const double output = base(current - state["adaptation"], state);
    state["adaptation"] += 0.001 / tau_n * (inc_n * output - state["adaptation"]);
    return output;
  };
}

ReferenceStepFunction make_regular_spiking_reference(const ReferenceStepFunction& base,
                                                     double amplitude) {
  return [=](double current, State& state) {
    state["rate_out"] = base(current, state);
    state["voltage"] += state["rate_out"] * 0.001;
    const double spikes = std::floor(state["voltage"]);
    state["voltage"] -= spikes;
    return amplitude * spikes / 0.001;
  };
}

ReferenceStepFunction make_izhikevich_reference(const Izhikevich& type, double dt) {
  return [=](double current, State& state) {
    double& v = state["voltage"];
    double& u = state["recovery"];
    v += 1000 * dt * (0.04 * v * v + 5 * v + 140 - u + std::max(current, -30.0));
    const bool has_spiked = v >= 30;
    v = has_spiked ? type.reset_voltage : v;
    u += 1000 * dt * type.tau_recovery * (type.coupling * v - u);
    u += has_spiked ? type.reset_recovery : 0;
    return has_spiked ? 1 / dt : 0;
  };
}

struct ComparisonOptions {
  std::vector<std::string> probed_states{"voltage"};
  double dt = 0.001;
  double peak_current = 30;
  double tolerance = 1e-12;
  /// Copies the rig's state to the reference before each step, for models that amplify rounding
  /// error.
  bool resynchronize_each_step = false;
};

void expect_matches_reference(const NeuronType& type, const ReferenceStepFunction& reference,
                              const ComparisonOptions& options = {}) {
  SCOPED_TRACE(type.to_string());
  constexpr Index count = 11;
  NeuronRig rig(type, count, {.dt = options.dt, .probed = options.probed_states});
  std::vector<State> states(count);
  double activity = 0;
  for (int step = 1; step <= 150; ++step) {
    if (step == 1 || options.resynchronize_each_step) {
      for (const std::string& name : options.probed_states) {
        for (Index i = 0; i < count; ++i) {
          states[i][name] = rig.state(name)[i];
        }
      }
    }
    DoubleValues currents(count);
    DoubleValues outputs(count);
    for (Index i = 0; i < count; ++i) {
      currents[i] = options.peak_current * (i + 1) / count * (0.3 + std::sin(0.06 * step + i));
      outputs[i] = reference(currents[i], states[i]);
      activity += std::abs(outputs[i]);
    }
    ASSERT_TRUE(are_all_near(rig.run(currents), outputs, 0, 1e-12)) << "at step " << step;
    for (const std::string& name : options.probed_states) {
      DoubleValues expected;
      for (State& state : states) {
        expected.push_back(state[name]);
      }
      ASSERT_TRUE(are_all_near(rig.state(name), expected, options.tolerance, options.tolerance))
          << name << " at step " << step;
    }
  }
  EXPECT_GT(activity, 0);
}

TEST(LifTest, MatchesReferenceWithAndWithoutRefractoryTimeProbe) {
  constexpr double negative_infinity = -std::numeric_limits<double>::infinity();
  for_each_instruction_set([] {
    for (const LIF& type : {LIF{}, LIF{0.05, 0.001, -1, 0.5}, LIF{0.002, 0.0055, negative_infinity},
                            LIF{0.0005, 0.02}, LIF{0.5, 0.0025}}) {
      expect_matches_reference(type, make_lif_reference(type));
      expect_matches_reference(type, make_lif_reference(type),
                               {.probed_states = {"voltage", "refractory_time"}});
    }
  });
}

TEST(LifTest, EmitsMultipleSpikesPerStep) {
  for_each_instruction_set([] {
    expect_matches_reference(LIF{}, make_lif_reference({}, 0.005),
                             {.probed_states = {"voltage", "refractory_time"}, .dt = 0.005});
    expect_matches_reference(LIF{}, make_lif_reference({}, 0.03), {.dt = 0.03, .tolerance = 1e-11});
    expect_matches_reference(LIF{.tau_ref = 0}, make_lif_reference({.tau_ref = 0}),
                             {.peak_current = 90});
  });
}

TEST(LifTest, MeanRateMatchesRateCurveAtAnyDt) {
  const DoubleValues currents{0.99, 1.01, 1.5, 4, 15.5, 300};
  DoubleValues expected;
  State unused;
  for (const double current : currents) {
    expected.push_back(compute_lif_rate(current, unused));
  }
  for (const Precision precision : {Precision::single, Precision::full}) {
    for (const double dt : {1e-4, 1e-3, 2e-3, 2.5e-3, 5e-3, 0.1, 2.0}) {
      NeuronRig rig(LIF{}, std::ssize(currents), {.dt = dt, .precision = precision});
      // The tolerance is one spike in 20 s, or 0.05 Hz.
      EXPECT_TRUE(are_all_near(rig.run(currents, std::lround(20 / dt)), expected, 0.0501)) << dt;
    }
  }
}

TEST(LifTest, AppliesInitialRefractoryTime) {
  NeuronRig rig(LIF{.initial_state = {{"voltage", 0.0}, {"refractory_time", 0.0105}}}, 1);
  rig.run(DoubleValues{0.5}, 9);
  EXPECT_EQ(rig.state("voltage"), DoubleValues{0});
  rig.run(DoubleValues{0.5});
  EXPECT_NEAR(rig.state("voltage")[0], 0.5 * -std::expm1(-0.0005 / 0.02), 1e-14);
}

TEST(LifTest, RecoversFromInitialVoltageAboveThreshold) {
  for (const char* probed_state : {"voltage", "refractory_time"}) {
    NeuronRig rig(LIF{.initial_state = {{"voltage", 3.0}}}, 3, {.probed = {probed_state}});
    EXPECT_EQ(rig.run(DoubleValues{0, 1, 2}), DoubleValues(3, 1000));
    EXPECT_TRUE(are_all_near(rig.run(DoubleValues{2, 2, 2}, 10000), DoubleValues(3, 63.04), 0.6));
    EXPECT_TRUE(rig.finite());
  }
}

TEST(NeuronDynamicsTest, NonLifTypesMatchReference) {
  const auto compute_relu_rate = [](double current, State&) { return std::max(current, 0.0); };
  const auto compute_tanh_rate = [](double current, State&) { return 400 * std::tanh(current); };
  const Izhikevich bursting{.reset_voltage = -55, .reset_recovery = 4};
  for_each_instruction_set([&] {
    expect_matches_reference(
        AdaptiveLIF{.tau_n = 0.05, .inc_n = 0.02, .amplitude = 2},
        make_adaptive_reference(make_lif_reference({.amplitude = 2}), 0.05, 0.02),
        {.probed_states = {"voltage", "adaptation"}});
    expect_matches_reference(AdaptiveLIFRate{.initial_state = {{"adaptation", 2.0}}},
                             make_adaptive_reference(compute_lif_rate, 1, 0.01),
                             {.probed_states = {"adaptation"}});
    expect_matches_reference(SpikingRectifiedLinear{0.5},
                             make_regular_spiking_reference(compute_relu_rate, 0.5),
                             {.peak_current = 3000});
    expect_matches_reference(RegularSpiking{Tanh{}, 2},
                             make_regular_spiking_reference(compute_tanh_rate, 2),
                             {.peak_current = 2});
    expect_matches_reference(
        RegularSpiking{AdaptiveLIFRate{}},
        make_regular_spiking_reference(make_adaptive_reference(compute_lif_rate, 1, 0.01), 1),
        {.probed_states = {"voltage", "adaptation", "rate_out"}});
    expect_matches_reference(Izhikevich{}, make_izhikevich_reference({}, 0.001),
                             {.probed_states = {"voltage", "recovery"},
                              .peak_current = 60,
                              .resynchronize_each_step = true});
    expect_matches_reference(
        bursting, make_izhikevich_reference(bursting, 0.0005),
        {.probed_states = {"voltage", "recovery"}, .dt = 0.0005, .resynchronize_each_step = true});
  });
}

TEST(IzhikevichTest, FirstSecondSpikeCountMatchesRateCurve) {
  const NeuronType type = Izhikevich{.initial_state = {{"voltage", 0.0}}};
  DoubleValues currents = make_evenly_spaced(-10, 300, 301);
  NeuronRig rig(type, std::ssize(currents));
  rig.run(currents);
  const DoubleValues means = rig.run(currents, 1000);
  type->rates(currents, currents);
  EXPECT_EQ(means, currents);
}

/// Returns the spike counts of one step with dt = 1, for ascending, evenly spaced noise in [0, 1).
template <class T> DoubleValues compute_spike_counts(const NeuronType& type, double rate) {
  constexpr Index size = 4096;
  alignas(64) std::array<T, size> currents;
  alignas(64) std::array<T, size> noise;
  alignas(64) std::array<T, size> counts;
  for (Index i = 0; i < size; ++i) {
    currents[i] = static_cast<T>(rate);
    noise[i] = static_cast<T>(i) / size;
  }
  noise.back() = 1 - T{0x1p-24};
  type->dynamics({.dt = 1})->step(
      NeuronTile<T>{size, currents.data(), counts.data(), nullptr, noise.data()});
  return {counts.begin(), counts.end()};
}

void expect_poisson(const DoubleValues& counts, double mean) {
  ASSERT_TRUE(std::is_sorted(counts.begin(), counts.end()));
  EXPECT_LT(counts.back(), mean + 6 * std::sqrt(mean) + 8);
  double cumulative = 0;
  for (int k = 0; k <= counts.back(); ++k) {
    cumulative += std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
    const auto cumulative_count =
        std::upper_bound(counts.begin(), counts.end(), k) - counts.begin();
    // The noise spacing, 1 / 4096, contributes an error of 2.4e-4.
    ASSERT_NEAR(cumulative_count / 4096.0, cumulative, mean > 16 ? 5e-4 : 2.5e-4)
        << "count " << k << ", mean " << mean;
  }
}

TEST(PoissonSpikingTest, CountsMatchPoissonCdfAtAnyMean) {
  for_each_instruction_set([] {
    const NeuronType type = PoissonSpiking{LeakyReLU{1}};
    for (const double mean : {0.01, 0.4, 3.0, 16.0, 16.5, 120.0, 5000.0}) {
      expect_poisson(compute_spike_counts<float>(type, mean), mean);
      expect_poisson(compute_spike_counts<double>(type, mean), mean);
    }
    EXPECT_EQ(compute_spike_counts<float>(type, 0), DoubleValues(4096, 0));
    EXPECT_EQ(compute_spike_counts<float>(type, -3)[2048], -3);
  });
}

TEST(StochasticSpikingTest, RoundsCountsWithoutBias) {
  for_each_instruction_set([] {
    for (const double mean : {0.0, 0.25, 2.0, 7.75, -1.5}) {
      const DoubleValues counts =
          compute_spike_counts<float>(StochasticSpiking{LeakyReLU{1}, 2}, mean);
      EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0) / 4096, 2 * mean);
      EXPECT_TRUE(are_all_near(counts, DoubleValues(4096, 2 * mean), 1.999));
    }
  });
}

template <class T> auto make_rig_action(const T& type) {
  return [=] { NeuronRig(type, 1); };
}

TEST(NeuronTypeTest, RejectsInvalidParameters) {
  EXPECT_TRUE(is_rejected(make_rig_action(LIF{.tau_rc = 0}), invalid_value, "tau_rc", "above 0"));
  EXPECT_TRUE(is_rejected(make_rig_action(LIF{.min_voltage = 0.5}), invalid_value, "min_voltage",
                          "at most 0"));
  EXPECT_TRUE(is_rejected(make_rig_action(LIF{.initial_state = {{"voltge", 0.0}}}), unknown_name,
                          "initial_state", "'voltage'"));
  EXPECT_TRUE(is_rejected(make_rig_action(AdaptiveLIF{.initial_state = {{"adaption", 0.0}}}),
                          unknown_name, "initial_state", "'adaptation'"));
  EXPECT_TRUE(is_rejected(make_rig_action(AdaptiveLIFRate{.initial_state = {{"voltage", 0.0}}}),
                          unknown_name, "initial_state", "voltage"));
  EXPECT_TRUE(is_rejected(make_rig_action(AdaptiveLIF{.tau_n = 4e-4}), invalid_value, "neuron_type",
                          "tau_n"));
  EXPECT_TRUE(is_rejected(make_rig_action(RegularSpiking{LIF{}}), invalid_type, "base_type",
                          "a rate type"));
  EXPECT_TRUE(is_rejected(make_rig_action(PoissonSpiking{Direct{}}), invalid_type, "base_type",
                          "not Direct"));
  EXPECT_TRUE(
      is_rejected(make_rig_action(StochasticSpiking{}), missing_value, "base_type", "base_type"));
}

} // namespace
} // namespace nef::test
