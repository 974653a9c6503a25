#include "framework/builder/spike_noise.hpp"

#include "framework/kernels/filter.hpp"

#include <nef/error.hpp>
#include <nef/neuron_rig.hpp>

#include <boost/math/tools/roots.hpp>
#include <fmt/core.h>
#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <ranges>
#include <utility>

namespace nef {
namespace {

using Moments = SpikeNoise::Moments;

/// The number of table intervals between rate 0 and `max_rate`. A prime keeps grid rates from being
/// simple fractions of 1 / dt, where the variance is atypical.
constexpr Index rate_interval_count = 241;
/// The number of neurons that are recorded together. NeuronRig pads it to 32.
constexpr Index rig_neuron_count = 31;
/// In seconds: five times AdaptiveLIF's default `tau_n`, and several periods of a 1 Hz neuron.
constexpr double warmup_time = 5;
constexpr double min_window_time = 4;
/// Powers of two, for the FFT. The maximum bounds time and memory.
constexpr Index min_window_steps = Index{1} << 12;
constexpr Index max_window_steps = Index{1} << 19;

Index count_window_steps(double time, double dt) {
  return static_cast<Index>(std::clamp<double>(time / dt, min_window_steps, max_window_steps));
}

/// Computes the squared magnitude of the DFT of `signal`, from frequency 0 to the Nyquist
/// frequency.
std::vector<double> compute_power_spectrum(Eigen::FFT<double>& fft,
                                           std::span<const double> signal) {
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> bins(signal.size() / 2 + 1);
  fft.fwd(bins.data(), signal.data(), std::ssize(signal));
  std::vector<double> powers(bins.size());
  std::ranges::transform(bins, powers.begin(), [](const auto& bin) { return std::norm(bin); });
  return powers;
}

/// Computes the impulse response of `synapse`. Its length is the measurement window: if
/// `max_window_steps` allows, a power of two so large that the first 1/32 contains 99% of the
/// response's energy.
std::vector<double> compute_impulse_response(const Synapse& synapse, double dt) {
  DiscreteFilter filter = synapse ? synapse->discretise(dt) : FirstOrder{};
  if (auto* taps = std::get_if<Taps>(&filter)) {
    taps->lag = 0; // A delay does not change the variance.
  }
  const auto min_steps = static_cast<std::size_t>(count_window_steps(min_window_time, dt));
  for (auto steps = static_cast<Index>(std::bit_ceil(min_steps));; steps *= 2) {
    std::vector<double> response(steps);
    response.front() = 1;
    std::vector<double> state(get_filter_state_size(filter, 1));
    const Rows column{response.data(), steps, 1, 1};
    run_filter(filter, 0, column, column, state);
    const auto sum_squares = [&](Index count) {
      return std::inner_product(response.begin(), response.begin() + count, response.begin(), 0.0);
    };
    if (steps == max_window_steps || sum_squares(steps / 32) > 0.99 * sum_squares(steps)) {
      return response;
    }
  }
}

/// Estimates the moments of a signal through a filter, from the signal's periodogram. A Hann window
/// keeps the partial spike intervals at the signal's ends from counting as noise.
class MomentEstimator {
public:
  /// Signals must have the length of `impulse_response`.
  explicit MomentEstimator(std::span<const double> impulse_response)
      : window_(impulse_response.size()), weights_(compute_power_spectrum(fft_, impulse_response)) {
    const auto length = static_cast<double>(window_.size());
    for (Index step = 0; double& value : window_) {
      value = (1 - std::cos(2 * std::numbers::pi * static_cast<double>(step++) / length)) / length;
    }
    // Parseval's theorem for half a spectrum, over the window's mean square of 3/2.
    const double scale = 2 / 1.5 / std::ranges::max(weights_);
    for (double& weight : weights_) {
      // An unstable filter has infinite peak gain, so it passes nothing once normalized.
      weight = std::isnormal(scale) ? scale * weight : 0;
    }
    weights_.back() /= 2;
  }

  /// Returns the mean and variance of the filtered `signal`. Overwrites `signal`.
  Moments estimate_moments(std::span<double> signal) {
    const double mean = std::inner_product(signal.begin(), signal.end(), window_.begin(), 0.0);
    std::ranges::transform(signal, window_, signal.begin(),
                           [mean](double value, double weight) { return (value - mean) * weight; });
    const std::vector<double> powers = compute_power_spectrum(fft_, signal);
    return {mean, std::inner_product(powers.begin(), powers.end(), weights_.begin(), 0.0)};
  }

private:
  Eigen::FFT<double> fft_;
  std::vector<double> window_;  ///< Sums to 1.
  std::vector<double> weights_; ///< Each frequency's contribution to the variance, per unit power.
};

/// Inverts a rate curve, which need not be monotonic.
class RateCurveInverse {
public:
  explicit RateCurveInverse(const NeuronModel& model) : model_(model) {
    // Four currents in each octave from 2^-10 to 2^24, of alternating sign.
    for (int quarter_octave = -40; quarter_octave <= 96; ++quarter_octave) {
      const double current = std::exp2(quarter_octave / 4.0);
      currents_.insert(currents_.end(), {current, -current});
    }
    for (const double current : currents_) {
      rates_.push_back(model.rate(current));
    }
  }

  /// Returns the current nearest to 0 that gives `rate`, or else one that gives the nearest rate.
  double find_current(double rate) const {
    for (std::size_t inner = 0, outer = 2; outer < currents_.size(); ++inner, ++outer) {
      const auto [min_rate, max_rate] = std::minmax(rates_[inner], rates_[outer]);
      if (min_rate <= rate && rate <= max_rate) {
        const auto [low, high] = std::minmax(currents_[inner], currents_[outer]);
        std::uintmax_t max_iterations = 60;
        return boost::math::tools::bisect(
                   [&](double current) { return model_.rate(current) - rate; }, low, high,
                   boost::math::tools::eps_tolerance<double>(), max_iterations)
            .second;
      }
    }
    const auto get_distance = [rate](double other) { return std::abs(other - rate); };
    return currents_[std::ranges::min_element(rates_, {}, get_distance) - rates_.begin()];
  }

private:
  const NeuronModel& model_;
  std::vector<double> currents_{0, 0};
  std::vector<double> rates_;
};

/// Measures the moments for each current that is a key of `measurements`.
void measure_moments(const NeuronType& neuron_type, const Synapse& synapse, double dt,
                     std::map<double, Moments>& measurements) {
  const std::vector<double> impulse_response = compute_impulse_response(synapse, dt);
  MomentEstimator estimator(impulse_response);
  Array recording = Array::zeros({rig_neuron_count, std::ssize(impulse_response)});
  const Rows outputs = recording.edit_matrix();
  NeuronRig rig(neuron_type, rig_neuron_count, {.dt = dt});
  for (const auto& batch : measurements | std::views::chunk(rig_neuron_count)) {
    std::vector<double> currents(rig_neuron_count);
    std::ranges::copy(batch | std::views::keys, currents.begin());
    rig.run(currents, count_window_steps(warmup_time, dt));
    for (Index step = 0; step < outputs.cols; ++step) {
      const std::vector<double> step_outputs = rig.run(currents);
      for (Index neuron = 0; neuron < rig_neuron_count; ++neuron) {
        outputs(neuron, step) = step_outputs[neuron];
      }
    }
    for (Index neuron = 0; Moments& moments : batch | std::views::values) {
      moments = estimator.estimate_moments(outputs[neuron++]);
    }
  }
}

std::vector<Moments> measure_moment_table(const NeuronType& neuron_type, const Synapse& synapse,
                                          double dt, double max_rate) {
  const RateCurveInverse inverse(*neuron_type);
  std::vector<std::pair<double, double>> rates_and_currents;
  std::map<double, Moments> measurements;
  for (Index index = -rate_interval_count; index <= rate_interval_count; ++index) {
    const double rate = max_rate * static_cast<double>(index) / rate_interval_count;
    rates_and_currents.emplace_back(rate, inverse.find_current(rate));
    measurements.try_emplace(rates_and_currents.back().second);
  }
  measure_moments(neuron_type, synapse, dt, measurements);
  std::vector<Moments> table;
  for (const auto& [rate, current] : rates_and_currents) {
    Moments& moments = table.emplace_back(measurements.at(current));
    // Extrapolate the mean to a grid rate that the curve skips or does not reach.
    const double actual_rate = neuron_type->rate(current);
    moments.mean = actual_rate == 0 ? moments.mean + rate : moments.mean / actual_rate * rate;
  }
  return table;
}

} // namespace

SpikeNoise::SpikeNoise(NeuronType neuron_type, Synapse synapse, double dt)
    : neuron_type_(std::move(neuron_type)), synapse_(std::move(synapse)), dt_(dt) {}

bool SpikeNoise::is_noiseless() const {
  return !neuron_type_->spiking() && neuron_type_->state().empty();
}

void SpikeNoise::compute_moments(std::span<const double> rates, std::span<double> means,
                                 std::span<double> variances) {
  double max_rate = 0;
  for (const double rate : rates) {
    if (!std::isfinite(rate)) {
      throw ModelError(ErrorCode::not_finite,
                       fmt::format("{} has a steady rate of {}, expected a finite number",
                                   neuron_type_.name(), rate),
                       "neuron_type");
    }
    max_rate = std::max(max_rate, std::abs(rate));
  }
  if (is_noiseless() || max_rate == 0) {
    std::ranges::copy(rates, means.begin());
    std::ranges::fill(variances, 0);
    return;
  }
  max_rate = std::ldexp(2, std::ilogb(max_rate));
  std::vector<Moments>& table = tables_[max_rate];
  if (table.empty()) {
    table = measure_moment_table(neuron_type_, synapse_, dt_, max_rate);
  }
  const double intervals_per_hertz = rate_interval_count / max_rate;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const double position = rates[i] * intervals_per_hertz + rate_interval_count;
    const Index index = std::min(static_cast<Index>(position), 2 * rate_interval_count - 1);
    const double fraction = position - static_cast<double>(index);
    const Moments& low = table[index];
    const Moments& high = table[index + 1];
    means[i] = low.mean + fraction * (high.mean - low.mean);
    variances[i] = low.variance + fraction * (high.variance - low.variance);
  }
}

} // namespace nef
