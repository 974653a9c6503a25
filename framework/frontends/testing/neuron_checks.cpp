#include "framework/frontends/testing/check_helpers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

using DoubleVector = std::vector<double>;

/// Not a multiple of any SIMD vector width, so that padding is exercised.
constexpr Index n_neurons = 45;
constexpr double averaging_seconds = 10;

DoubleVector make_linspace(double first, double last) {
  DoubleVector values(n_neurons);
  for (Index i = 0; i < n_neurons; ++i) {
    values[i] = first + (last - first) * i / (n_neurons - 1);
  }
  return values;
}

void require_near(std::string_view description, double actual, double expected, double tolerance) {
  require(std::abs(actual - expected) <= tolerance,
          fmt::format("{} is {:.9g}, expected {:.9g} with tolerance {:.2g}", description, actual,
                      expected, tolerance));
}

/// Checks a neuron type with the gains, biases and input currents that it would have in an
/// ensemble.
class NeuronChecker {
public:
  NeuronChecker(NeuronType type, const NeuronChecks& checks)
      : type_(std::move(type)), checks_(checks),
        max_output_(checks.max_rate_upper_bound * checks.amplitude) {}

  /// Checks gains and biases, and sets `currents_`. Must be called before the other checks.
  void check_tuning() {
    const DoubleVector max_rates =
        make_linspace(checks_.max_rate_lower_bound, checks_.max_rate_upper_bound);
    const DoubleVector intercepts = make_linspace(0.9, -0.9);
    const auto [gain, bias] = type_->gain_bias(max_rates, intercepts);
    require(std::ssize(gain) == n_neurons && std::ssize(bias) == n_neurons,
            "gain_bias must return one gain and one bias for each neuron");
    const RatesIntercepts recovered = type_->rates_intercepts(gain, bias);
    const double onset = type_->threshold().value_or(gain[0] * intercepts[0] + bias[0]);
    const double tolerance = checks_.tuning_tolerance;
    for (Index i = 0; i < n_neurons; ++i) {
      require_near("the rate at 1", type_->rate(gain[i] + bias[i]) / checks_.amplitude,
                   max_rates[i], tolerance * max_rates[i]);
      require_near("an intercept", (onset - bias[i]) / gain[i], intercepts[i], tolerance);
      require_near("a max rate from rates_intercepts", recovered.max_rates.at(i), max_rates[i],
                   tolerance * max_rates[i]);
      require_near("an intercept from rates_intercepts", recovered.intercepts.at(i), intercepts[i],
                   tolerance);
    }
    // No current equals `onset`, where the rate curve may not be differentiable.
    const double current_range = gain.back() + bias.back() - onset;
    currents_ = make_linspace(onset - current_range / 3.3, onset + current_range);
  }

  void check_curve() const {
    const std::optional<double> threshold = type_->threshold();
    DoubleVector rates = currents_;
    const auto unaligned = std::span(rates).subspan(1);
    type_->rates(unaligned, unaligned);
    for (Index i = 1; i < n_neurons; ++i) {
      require_near(format_label("rates()", i), rates[i], type_->rate(currents_[i]),
                   1e-12 * max_output_);
      if (threshold && currents_[i] <= *threshold) {
        require_near(format_label("the rate below the threshold", i), rates[i], 0, 0);
      }
    }
  }

  void check_slopes() const {
    const double spacing = 1e-6 * (currents_.back() - currents_.front());
    const double slope_scale = max_output_ / (currents_.back() - currents_.front());
    const auto [rates, slopes] = compute_rates_and_slopes<double>(0);
    const auto [single_rates, single_slopes] = compute_rates_and_slopes<float>(0);
    const DoubleVector rates_below = compute_rates_and_slopes<double>(-spacing).first;
    const DoubleVector rates_above = compute_rates_and_slopes<double>(spacing).first;
    for (Index i = 0; i < n_neurons; ++i) {
      require_near(format_label("the training curve", i), rates[i], type_->rate(currents_[i]),
                   0.02 * max_output_);
      if (checks_.smooth) {
        const double tolerance = 1e-4 * (slope_scale + std::abs(slopes[i]));
        require_near(format_label("the slope", i), slopes[i],
                     (rates_above[i] - rates_below[i]) / (2 * spacing), tolerance);
        require_near(format_label("the slope in float", i), single_slopes[i], slopes[i], tolerance);
        require_near(format_label("the curve in float", i), single_rates[i], rates[i],
                     1e-5 * max_output_);
      }
    }
  }

  void check_state() const {
    for (const StateVariable& variable : type_->state()) {
      NeuronRig(type_, n_neurons, {.dt = checks_.dt, .probed = {variable.name}})
          .state(variable.name);
    }
  }

  void check_mean_rate() const {
    const bool needs_noise = type_->dynamics({.dt = checks_.dt})->needs_noise();
    const DoubleVector means = compute_mean_outputs(Precision::full);
    for (Index i = 0; i < n_neurons; ++i) {
      const double rate = type_->rate(currents_[i]);
      const double poisson_error =
          std::sqrt(std::abs(rate) * checks_.amplitude / averaging_seconds);
      require_near(format_label("the mean output", i), means[i], rate,
                   0.01 * max_output_ + (needs_noise ? 4 * poisson_error : 0));
    }
  }

  void check_precision() const {
    const DoubleVector single_means = compute_mean_outputs(Precision::single);
    const DoubleVector double_means = compute_mean_outputs(Precision::full);
    const double tolerance = (type_->spiking() ? 2e-3 : 1e-4) * max_output_;
    for (Index i = 0; i < n_neurons; ++i) {
      require_near(format_label("the mean output in float", i), single_means[i], double_means[i],
                   tolerance);
    }
  }

  void check_tiles() const {
    for (const Precision precision : {Precision::single, Precision::full}) {
      NeuronRig single_tile_rig(type_, n_neurons, {.dt = checks_.dt, .precision = precision});
      NeuronRig multi_tile_rig(type_, n_neurons,
                               {.dt = checks_.dt, .precision = precision, .tile_size = tile_lanes});
      DoubleVector currents = currents_;
      for (int iteration = 0; iteration < n_neurons; ++iteration) {
        require(single_tile_rig.run(currents, 5) == multi_tile_rig.run(currents, 5),
                "outputs differ between one tile and several");
        std::rotate(currents.begin(), currents.begin() + 7, currents.end());
      }
    }
  }

  void check_padding() const {
    for (const Precision precision : {Precision::single, Precision::full}) {
      NeuronRig rig(type_, n_neurons, {.dt = checks_.dt, .precision = precision});
      for (const Index steps : {1, 1, 1000}) {
        rig.run(currents_, steps);
        require(rig.finite(), "an output or a state variable is not finite; padding neurons start "
                              "with zero state, and have zero current");
      }
    }
  }

private:
  std::string format_label(std::string_view description, Index neuron) const {
    return fmt::format("{} at current {:g}", description, currents_[neuron]);
  }

  template <class T>
  std::pair<std::vector<T>, std::vector<T>> compute_rates_and_slopes(double shift) const {
    std::vector<T> rates;
    for (const double current : currents_) {
      rates.push_back(static_cast<T>(current + shift));
    }
    std::vector<T> slopes(rates.size());
    type_->rates_and_slopes(rates, rates, slopes);
    return {rates, slopes};
  }

  DoubleVector compute_mean_outputs(Precision precision) const {
    return NeuronRig(type_, n_neurons, {.dt = checks_.dt, .precision = precision})
        .run(currents_, std::max(1L, std::lround(averaging_seconds / checks_.dt)));
  }

  NeuronType type_;
  NeuronChecks checks_;
  double max_output_;
  DoubleVector currents_;
};

} // namespace

Failures check_neuron_type(const NeuronType& type, const NeuronChecks& checks) {
  if (!type || type->direct()) {
    return {"tuning: the neuron type is empty or direct, so there are no neurons to check"};
  }
  Failures failures;
  NeuronChecker checker(type, checks);
  if (!run_check(failures, "tuning", [&] { checker.check_tuning(); })) {
    return failures;
  }
  run_check(failures, "curve", [&] { checker.check_curve(); });
  run_check(failures, "slopes", [&] { checker.check_slopes(); });
  run_check(failures, "state", [&] { checker.check_state(); });
  if (checks.follows_curve) {
    run_check(failures, "mean rate", [&] { checker.check_mean_rate(); });
  }
  run_check(failures, "precision", [&] { checker.check_precision(); });
  run_check(failures, "tiles", [&] { checker.check_tiles(); });
  run_check(failures, "padding", [&] { checker.check_padding(); });
  return failures;
}

} // namespace nef
