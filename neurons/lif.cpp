#include "neurons/declarations.hpp"
#include <nef/delegating_neuron_model.hpp>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/lif.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// Rounding errors accumulate over tau_rc in the voltage, and over tau_ref in the refractory
/// variable.
class LifRounding : public StateRounding {
public:
  LifRounding(const LIF& type, double dt) : steps_((type.tau_rc + type.tau_ref) / dt) {}

  double get_accumulation_steps(double /*current*/, double /*rate*/) const final { return steps_; }

private:
  double steps_;
};

/// LIF dynamics for dt <= tau_ref, with no exp or log per step. `output` may alias `current`.
///
/// A non-refractory step moves the voltage toward the current by the fraction `leak` = 1 - a, where
/// a = exp(-dt / tau_rc). Instead of the refractory time w, each neuron stores the reduction of
/// that fraction in the next step: max(exp((w - 2 dt) / tau_rc) - a, 0). This value is updated
/// linearly on each step, and is linear in the voltage overshoot at a spike.
class FastLif final : public TileDynamics<FastLif>, public LifRounding {
public:
  FastLif(const LIF& type, double dt)
      : LifRounding(type, dt), leak_(-std::expm1(-dt / type.tau_rc)),
        max_loss_((1 - leak_) * std::expm1(type.tau_ref / type.tau_rc)),
        min_voltage_(type.min_voltage), spike_height_(type.amplitude / dt) {}

  std::vector<std::string> variables() const override { return {"voltage", "refractory_loss"}; }

  template <class T> void advance(const NeuronTile<T> tile) const {
    const auto zero = broadcast<T>(0);
    const auto one = broadcast<T>(1);
    const auto leak = broadcast<T>(leak_);
    const auto decay = broadcast<T>(1 - leak_);
    const auto recovery = broadcast<T>((1 - leak_) * leak_);
    const auto max_loss = broadcast<T>(max_loss_);
    const auto overshoot_gain = broadcast<T>(max_loss_ + 1 - leak_);
    const auto min_voltage = broadcast<T>(min_voltage_);
    const auto spike_height = broadcast<T>(spike_height_);
    T* const voltages = tile.state[0];
    T* const losses = tile.state[1];
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      const auto current = load(tile.current + i);
      const auto loss = load(losses + i);
      const auto previous_voltage = load(voltages + i);
      const auto voltage =
          hn::MulAdd(current - previous_voltage, hn::Max(leak - loss, zero), previous_voltage);
      const auto is_subthreshold = voltage <= one;
      // The loop is latency-bound, so the division must not depend on `voltage`.
      const auto new_loss =
          hn::NegMulAdd(overshoot_gain / (current - one), voltage - one, max_loss);
      store(hn::Max(hn::IfThenElse(is_subthreshold, hn::MulSub(loss, decay, recovery), new_loss),
                    zero),
            losses + i);
      store(hn::IfThenElseZero(is_subthreshold, hn::Max(voltage, min_voltage)), voltages + i);
      store(hn::IfThenZeroElse(is_subthreshold, spike_height), tile.output + i);
    }
  }

private:
  double leak_;
  double max_loss_; ///< The refractory loss after a spike at the end of a step.
  double min_voltage_;
  double spike_height_;
};

constexpr double max_series_step = 0.125; ///< The maximum dt / tau_rc for the series.

/// Computes expm1(x) / x by Taylor series, for |x| <= `max_series_step`.
template <class T, int Term = 1>
HWY_INLINE Vec<T> evaluate_expm1_series(Vec<T> x, double coefficient = 1) {
  if constexpr (Term == (sizeof(T) == sizeof(float) ? 6 : 11)) {
    return broadcast<T>(coefficient);
  } else {
    return hn::MulAdd(evaluate_expm1_series<T, Term + 1>(x, coefficient / (Term + 1)), x,
                      broadcast<T>(coefficient));
  }
}

/// LIF dynamics for any dt and time constants. Stores the refractory time: the time from the start
/// of the last step until the neuron integrates again. `output` may alias `current`.
class GeneralLif final : public TileDynamics<GeneralLif>, public LifRounding {
public:
  GeneralLif(const LIF& type, double dt)
      : LifRounding(type, dt), dt_(dt), tau_rc_(type.tau_rc), tau_ref_(type.tau_ref),
        min_voltage_(type.min_voltage), spike_height_(type.amplitude / dt),
        is_short_step_(dt <= max_series_step * type.tau_rc) {}

  std::vector<std::string> variables() const override { return {"voltage", "refractory_time"}; }

  template <class T> void advance(const NeuronTile<T> tile) const {
    const auto zero = broadcast<T>(0);
    const auto one = broadcast<T>(1);
    const auto dt = broadcast<T>(dt_);
    const auto tau_rc = broadcast<T>(tau_rc_);
    const auto tau_ref = broadcast<T>(tau_ref_);
    const auto decay_rate = broadcast<T>(-1 / tau_rc_);
    const auto min_voltage = broadcast<T>(min_voltage_);
    const auto spike_height = broadcast<T>(spike_height_);
    const bool can_spike_repeatedly = dt_ > tau_ref_;
    T* const voltages = tile.state[0];
    T* const refractory_times = tile.state[1];
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      const auto current = load(tile.current + i);
      const auto refractory_time = load(refractory_times + i) - dt;
      const auto integration_start = hn::Clamp(refractory_time, zero, dt);
      const auto previous_voltage = load(voltages + i);
      const auto voltage =
          integrate_voltage<T>(previous_voltage, current, (dt - integration_start) * decay_rate);
      const auto spiked = voltage > one;

      const auto excess_current =
          hn::Max(current - one, broadcast<T>(std::numeric_limits<T>::epsilon()));
      const auto normalized_rise_time =
          compute_log1p_ratio<T>(hn::Max(one - previous_voltage, zero), excess_current);
      const auto spike_time =
          hn::Min(hn::MulAdd(tau_rc, normalized_rise_time, integration_start), dt);
      auto refractory_end = spike_time + tau_ref;
      auto spikes = spike_height;
      auto post_spike_voltage = zero;
      if (can_spike_repeatedly) {
        const auto period =
            hn::MulAdd(tau_rc, compute_log1p_ratio<T>(one, excess_current), tau_ref);
        const auto extra_spikes = hn::Floor((dt - spike_time) / period);
        refractory_end = hn::MulAdd(extra_spikes, period, refractory_end);
        spikes = hn::MulAdd(extra_spikes, spike_height, spike_height);
        post_spike_voltage = hn::Min(
            integrate_voltage<T>(zero, current, hn::Max(dt - refractory_end, zero) * decay_rate),
            one);
      }
      store(hn::IfThenElse(spiked, refractory_end, refractory_time), refractory_times + i);
      store(hn::Max(hn::IfThenElse(spiked, post_spike_voltage, voltage), min_voltage),
            voltages + i);
      store(hn::IfThenElseZero(spiked, spikes), tile.output + i);
    }
  }

private:
  /// Returns the voltage after time t, where `exponent` is -t / tau_rc.
  template <class T>
  HWY_INLINE Vec<T> integrate_voltage(Vec<T> initial_voltage, Vec<T> current,
                                      Vec<T> exponent) const {
    const auto change = is_short_step_ ? exponent * evaluate_expm1_series<T>(exponent)
                                       : hn::Expm1(Tag<T>(), exponent);
    return hn::MulAdd(initial_voltage - current, change, initial_voltage);
  }

  double dt_;
  double tau_rc_;
  double tau_ref_;
  double min_voltage_;
  double spike_height_;
  bool is_short_step_;
};

std::unique_ptr<NeuronDynamics> make_lif_dynamics(const LIF& type, const NeuronContext& context) {
  const bool needs_refractory_time =
      type.initial_state.contains("refractory_time") || is_probed(context, "refractory_time");
  // FastLif's refractory variable loses precision if tau_ref + dt exceeds 4 tau_rc.
  if (needs_refractory_time || context.dt > type.tau_ref ||
      type.tau_ref + context.dt > 4 * type.tau_rc) {
    return std::make_unique<GeneralLif>(type, context.dt);
  }
  return std::make_unique<FastLif>(type, context.dt);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_lif_dynamics);

namespace {

class LifModel final : public DelegatingNeuronModel {
public:
  explicit LifModel(const LIF& type)
      : DelegatingNeuronModel(LIFRate{type.tau_rc, type.tau_ref, type.amplitude}), type_(type),
        state_(apply_initial_state(type.initial_state,
                                   {make_random_voltage_variable(), {"refractory_time"}})) {}

  std::vector<StateVariable> state() const override { return state_; }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    return HWY_DYNAMIC_DISPATCH(make_lif_dynamics)(type_, context);
  }
  bool spiking() const override { return true; }
  NeuronType rate_type() const override { return get_delegate(); }

private:
  LIF type_;
  std::vector<StateVariable> state_;
};

} // namespace

void LIF::declare(Parameters& parameters) {
  declare_membrane(parameters, tau_rc, tau_ref);
  declare_min_voltage(parameters, min_voltage);
  declare_amplitude(parameters, amplitude);
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> LIF::make() const { return std::make_shared<LifModel>(*this); }

} // namespace nef
#endif
