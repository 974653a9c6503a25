// RegularSpiking, and SpikingRectifiedLinear, which shares its dynamics and inlines the rectifier.
#include "neurons/declarations.hpp"
#include "neurons/spike_generator.hpp"
#include <nef/delegating_neuron_model.hpp>

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/regular_spiking.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

class IntegrateAndFire final : public TileDynamics<IntegrateAndFire>, public StateRounding {
public:
  IntegrateAndFire(double min_rate, double amplitude, double dt)
      : min_rate_(min_rate), spike_height_(amplitude / dt), dt_(dt) {}

  std::vector<std::string> variables() const override { return {"voltage"}; }
  double get_accumulation_steps(double current, double /*rate*/) const override {
    return get_interspike_steps(std::max(min_rate_, current), dt_);
  }

  template <class T> void advance(const NeuronTile<T> tile) const {
    const auto min_rate = broadcast<T>(min_rate_);
    const auto spike_height = broadcast<T>(spike_height_);
    const auto dt = broadcast<T>(dt_);
    T* const voltages = tile.state[0];
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      // No fused multiply-add: if a spike period is an integer number of steps, the last bit
      // determines the spike's step.
      const auto voltage = load(voltages + i) + hn::Max(min_rate, load(tile.current + i)) * dt;
      const auto spikes = hn::Floor(voltage);
      store(voltage - spikes, voltages + i);
      store(spikes * spike_height, tile.output + i);
    }
  }

private:
  double min_rate_;
  double spike_height_;
  double dt_;
};

std::unique_ptr<NeuronDynamics> make_integrate_and_fire_dynamics(double min_rate, double amplitude,
                                                                 double dt) {
  return std::make_unique<IntegrateAndFire>(min_rate, amplitude, dt);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_integrate_and_fire_dynamics);

namespace {

class SpikingRectifier final : public DelegatingNeuronModel {
public:
  explicit SpikingRectifier(const SpikingRectifiedLinear& type)
      : DelegatingNeuronModel(RectifiedLinear{type.amplitude}), amplitude_(type.amplitude),
        state_(apply_initial_state(type.initial_state, {make_random_voltage_variable()})) {}

  std::vector<StateVariable> state() const override { return state_; }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    return HWY_DYNAMIC_DISPATCH(make_integrate_and_fire_dynamics)(0, amplitude_, context.dt);
  }
  bool spiking() const override { return true; }
  NeuronType rate_type() const override { return get_delegate(); }

private:
  double amplitude_;
  std::vector<StateVariable> state_;
};

} // namespace

void SpikingRectifiedLinear::declare(Parameters& parameters) {
  declare_amplitude(parameters, amplitude);
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> SpikingRectifiedLinear::make() const {
  return std::make_shared<SpikingRectifier>(*this);
}

void RegularSpiking::declare(Parameters& parameters) {
  declare_spike_generator(parameters, base_type, amplitude, initial_state);
}

std::shared_ptr<const NeuronModel> RegularSpiking::make() const {
  const auto make_dynamics = [scale = amplitude](double dt) {
    constexpr double unbounded = -std::numeric_limits<double>::infinity();
    return HWY_DYNAMIC_DISPATCH(make_integrate_and_fire_dynamics)(unbounded, scale, dt);
  };
  return make_spike_generator(
      {base_type, amplitude, initial_state, {make_random_voltage_variable()}, make_dynamics});
}

} // namespace nef
#endif
