#include "neurons/spike_generator.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/stochastic_spiking.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

struct StochasticRoundingSampler {
  template <class T> static HWY_INLINE Vec<T> sample_count(Vec<T> mean, Vec<T> noise) {
    const auto integer_part = hn::Floor(mean);
    return integer_part + hn::IfThenElseZero(noise < mean - integer_part, broadcast<T>(1));
  }
};

std::unique_ptr<NeuronDynamics> make_stochastic_dynamics(double amplitude, double dt) {
  return std::make_unique<RandomSpikes<StochasticRoundingSampler>>(amplitude, dt);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_stochastic_dynamics);

void StochasticSpiking::declare(Parameters& parameters) {
  declare_spike_generator(parameters, base_type, amplitude, initial_state);
}

std::shared_ptr<const NeuronModel> StochasticSpiking::make() const {
  const auto make_dynamics = [scale = amplitude](double dt) {
    return HWY_DYNAMIC_DISPATCH(make_stochastic_dynamics)(scale, dt);
  };
  return make_spike_generator({base_type, amplitude, initial_state, {}, make_dynamics});
}

} // namespace nef
#endif
