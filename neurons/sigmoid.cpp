#include <nef/neuron_calibration.hpp>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/sigmoid.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

template <class T> class Logistic {
public:
  explicit Logistic(const Sigmoid& type) : max_rate_(broadcast<T>(1 / type.tau_ref)) {}

  HWY_INLINE Vec<T> compute_rate(Vec<T> current) const {
    return compute_rate_and_slope(current).rate;
  }

  HWY_INLINE RateAndSlope<T> compute_rate_and_slope(Vec<T> current) const {
    const auto tail = hn::Exp(Tag<T>(), hn::Neg(hn::Abs(current)));
    const auto total = broadcast<T>(1) + tail;
    const auto upper = max_rate_ / total;
    const auto lower = upper * tail;
    return {hn::IfThenElse(current < broadcast<T>(0), lower, upper), lower / total};
  }

private:
  Vec<T> max_rate_;
};

std::unique_ptr<CurveKernel> make_sigmoid_kernel(const Sigmoid& type) {
  return std::make_unique<SimdCurveKernel<Logistic, Sigmoid>>(type);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_sigmoid_kernel);

void Sigmoid::declare(Parameters& parameters) {
  parameters.add("tau_ref", tau_ref, "The inverse of the maximum rate, in seconds.").above(0);
}

std::shared_ptr<const NeuronModel> Sigmoid::make() const {
  const auto logit = [period = tau_ref](double rate) { return -std::log(1 / (rate * period) - 1); };
  const auto inverse_rate = [period = tau_ref, logit](double rate) {
    check_below_saturation(rate, period);
    if (rate * period <= 0.5) {
      throw make_unreachable_rate_error(
          rate, "above", 0.5 / period,
          "a Sigmoid fires at 1 / (2 tau_ref) at its intercept, so increase max_rates or tau_ref");
    }
    return logit(rate);
  };
  const auto subthreshold_inverse_rate = [period = tau_ref, logit](double rate) {
    if (rate * period >= 0.5) {
      throw make_unreachable_rate_error(
          rate, "below", 0.5 / period,
          "a Sigmoid fires at 1 / (2 tau_ref) at its intercept, and the intercept is above 1, so "
          "decrease intercepts or max_rates");
    }
    return logit(rate);
  };
  return make_curve_model(
      {.make_kernel = [type = *this] { return HWY_DYNAMIC_DISPATCH(make_sigmoid_kernel)(type); },
       .inverse_rate = inverse_rate,
       .subthreshold_inverse_rate = subthreshold_inverse_rate});
}

} // namespace nef
#endif
