#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/tanh.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

template <class T> class HyperbolicTangent {
public:
  explicit HyperbolicTangent(const Tanh& type) : max_rate_(broadcast<T>(1 / type.tau_ref)) {}

  HWY_INLINE Vec<T> compute_rate(Vec<T> current) const {
    return max_rate_ * hn::Tanh(Tag<T>(), current);
  }

  HWY_INLINE RateAndSlope<T> compute_rate_and_slope(Vec<T> current) const {
    const auto activation = hn::Tanh(Tag<T>(), current);
    return {max_rate_ * activation,
            max_rate_ * hn::NegMulAdd(activation, activation, broadcast<T>(1))};
  }

private:
  Vec<T> max_rate_;
};

std::unique_ptr<CurveKernel> make_tanh_kernel(const Tanh& type) {
  return std::make_unique<SimdCurveKernel<HyperbolicTangent, Tanh>>(type);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_tanh_kernel);

void Tanh::declare(Parameters& parameters) {
  parameters.add("tau_ref", tau_ref, "The inverse of the maximum rate, in seconds.").above(0);
}

std::shared_ptr<const NeuronModel> Tanh::make() const {
  const auto inverse_rate = [period = tau_ref](double rate) {
    check_below_saturation(rate, period);
    return std::atanh(rate * period);
  };
  return make_curve_model(
      {.make_kernel = [type = *this] { return HWY_DYNAMIC_DISPATCH(make_tanh_kernel)(type); },
       .inverse_rate = inverse_rate});
}

} // namespace nef
#endif
