#include "framework/core/interpolate.hpp"
#include "neurons/declarations.hpp"
#include <nef/finite_differences.hpp>
#include <nef/neuron_calibration.hpp>

#include <fmt/core.h>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/izhikevich.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// The equations use milliseconds and millivolts.
/// The quadratic upswing amplifies rounding errors from spike to spike, so no number of steps
/// bounds them: this class does not derive from StateRounding, and runs use double precision.
class IzhikevichDynamics final : public TileDynamics<IzhikevichDynamics> {
public:
  IzhikevichDynamics(Izhikevich type, double dt) : type_(std::move(type)), dt_(dt) {}

  std::vector<std::string> variables() const override { return {"voltage", "recovery"}; }

  template <class T> void advance(const NeuronTile<T> tile) const {
    const auto dt_ms = broadcast<T>(1000 * dt_);
    const auto recovery_rate = broadcast<T>(1000 * dt_ * type_.tau_recovery);
    const auto coupling = broadcast<T>(type_.coupling);
    const auto reset_voltage = broadcast<T>(type_.reset_voltage);
    const auto reset_recovery = broadcast<T>(type_.reset_recovery);
    const auto spike_height = broadcast<T>(1 / dt_);
    T* const voltages = tile.state[0];
    T* const recoveries = tile.state[1];
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      const auto previous_voltage = load(voltages + i);
      const auto recovery = load(recoveries + i);
      const auto drive =
          hn::Max(broadcast<T>(-30), load(tile.current + i)) + broadcast<T>(140) - recovery;
      const auto voltage_derivative =
          hn::MulAdd(hn::MulAdd(broadcast<T>(0.04), previous_voltage, broadcast<T>(5)),
                     previous_voltage, drive);
      const auto integrated_voltage = hn::MulAdd(dt_ms, voltage_derivative, previous_voltage);
      const auto spiked = integrated_voltage >= broadcast<T>(30);
      const auto voltage = hn::IfThenElse(spiked, reset_voltage, integrated_voltage);
      const auto updated_recovery =
          hn::MulAdd(recovery_rate, hn::MulSub(coupling, voltage, recovery), recovery);
      store(voltage, voltages + i);
      store(updated_recovery + hn::IfThenElseZero(spiked, reset_recovery), recoveries + i);
      store(hn::IfThenElseZero(spiked, spike_height), tile.output + i);
    }
  }

  /// Writes the spike count over 1 s for each of `currents` to `out`. Counting starts after one
  /// step from v = u = 0.
  void count_spikes(std::span<const double> currents, std::span<double> out) const {
    constexpr std::size_t chunk_size = 256;
    const auto step_count = std::lround(1 / dt_);
    for (std::size_t first = 0; first < currents.size(); first += chunk_size) {
      const auto count = static_cast<Index>(std::min(chunk_size, currents.size() - first));
      alignas(64) std::array<std::array<double, chunk_size>, 5> arrays{};
      auto& [current, voltage, recovery, output, total] = arrays;
      std::copy_n(&currents[first], count, current.begin());
      const std::array<double*, 2> state{voltage.data(), recovery.data()};
      const NeuronTile<double> tile{count, current.data(), output.data(), state.data()};
      advance(tile);
      for (long step = 0; step < step_count; ++step) {
        advance(tile);
        for (Index i = 0; i < count; i += lanes<double>) {
          store(load(&total[i]) + load(&output[i]), &total[i]);
        }
      }
      for (Index i = 0; i < count; ++i) {
        out[first + i] = total[i] / step_count;
      }
    }
  }

private:
  Izhikevich type_;
  double dt_;
};

std::unique_ptr<NeuronDynamics> make_izhikevich_dynamics(const Izhikevich& type, double dt) {
  return std::make_unique<IzhikevichDynamics>(type, dt);
}

void compute_izhikevich_rates(const Izhikevich& type, std::span<const double> currents,
                              std::span<double> out) {
  IzhikevichDynamics(type, 0.001).count_spikes(currents, out);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_izhikevich_dynamics);
HWY_EXPORT(compute_izhikevich_rates);

namespace {

/// The rate curve at evenly spaced currents.
struct SampledRateCurve {
  static constexpr std::size_t size = 101;

  SampledRateCurve(const NeuronModel& model, double low, double high) {
    for (std::size_t i = 0; i < size; ++i) {
      currents[i] = low + i * ((high - low) / (size - 1));
    }
    currents.back() = high;
    model.rates(currents, rates);
  }

  std::array<double, size> currents{};
  std::array<double, size> rates{};
};

class IzhikevichModel final : public NeuronModel {
public:
  explicit IzhikevichModel(Izhikevich type)
      : type_(std::move(type)),
        state_(apply_initial_state(std::exchange(type_.initial_state, {}),
                                   {make_random_voltage_variable(), {"recovery"}})) {}

  double rate(double current) const override {
    rates({&current, 1}, {&current, 1});
    return current;
  }
  void rates(std::span<const double> currents, std::span<double> out) const override {
    HWY_DYNAMIC_DISPATCH(compute_izhikevich_rates)(type_, currents, out);
  }

  GainBias gain_bias(std::span<const double> max_rates,
                     std::span<const double> intercepts) const override {
    const SampledRateCurve curve = sample_rate_curve(
        max_rates.empty() ? 1 : *std::max_element(max_rates.begin(), max_rates.end()));
    return calibrate(max_rates, intercepts, curve.currents.front(), [&](double max_rate) {
      return interpolate(max_rate, curve.rates, curve.currents);
    });
  }
  RatesIntercepts rates_intercepts(std::span<const double> gain,
                                   std::span<const double> bias) const override {
    return invert_calibration(*this, gain, bias, sample_rate_curve(1).currents.front());
  }

  std::vector<StateVariable> state() const override { return state_; }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    return HWY_DYNAMIC_DISPATCH(make_izhikevich_dynamics)(type_, context.dt);
  }
  bool spiking() const override { return true; }

  void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                        std::span<float> slopes) const override {
    differentiate(*this, slope_difference_step, currents, out, slopes);
  }
  void rates_and_slopes(std::span<const double> currents, std::span<double> out,
                        std::span<double> slopes) const override {
    differentiate(*this, slope_difference_step, currents, out, slopes);
  }

private:
  /// Rates are quantized to 1 Hz, so a finite difference must span several quantization levels.
  static constexpr DifferenceStep slope_difference_step{.min_step = 1, .relative_step = 0.1};

  /// Samples the curve from the highest current with zero rate to the lowest that reaches
  /// `target_rate`. Finds each bound on the first of a series of doubling grids that contains it.
  SampledRateCurve sample_rate_curve(double target_rate) const {
    std::optional<double> onset;
    std::optional<double> target_current;
    double peak_rate = 0;
    for (int doublings = 0; doublings < 10; ++doublings) {
      const SampledRateCurve grid(*this, -std::ldexp(10.0, doublings), std::ldexp(10.0, doublings));
      const auto last_silent = std::find(grid.rates.rbegin(), grid.rates.rend(), 0.0);
      const auto first_at_target =
          std::find_if(grid.rates.begin(), grid.rates.end(),
                       [&](double grid_rate) { return grid_rate > 0 && grid_rate >= target_rate; });
      if (!onset && last_silent != grid.rates.rend()) {
        onset = grid.currents[grid.rates.rend() - last_silent - 1];
      }
      if (!target_current && first_at_target != grid.rates.end()) {
        target_current = grid.currents[first_at_target - grid.rates.begin()];
      }
      if (onset && target_current) {
        return {*this, *onset, *target_current};
      }
      peak_rate = std::max(peak_rate, grid.rates.back());
    }
    if (!onset) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("the Izhikevich neuron fires at every current, so the intercept "
                                   "is undefined: decrease coupling = {} or reset_voltage = {}",
                                   type_.coupling, type_.reset_voltage),
                       "neuron_type");
    }
    throw make_unreachable_rate_error(target_rate, "at most", peak_rate,
                                      "the limit is the maximum rate of this neuron type");
  }

  Izhikevich type_;
  std::vector<StateVariable> state_;
};

} // namespace

void Izhikevich::declare(Parameters& parameters) {
  parameters
      .add("tau_recovery", tau_recovery,
           "The rate constant of the recovery variable (a), per millisecond.")
      .above(0);
  parameters.add("coupling", coupling,
                 "The sensitivity of the recovery variable to the voltage (b).");
  parameters.add("reset_voltage", reset_voltage, "The voltage after a spike (c), in millivolts.");
  parameters.add("reset_recovery", reset_recovery,
                 "The increment of the recovery variable after a spike (d).");
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> Izhikevich::make() const {
  return std::make_shared<IzhikevichModel>(*this);
}

} // namespace nef
#endif
