#include "neurons/declarations.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/lif_rate.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// The width, in current, of the softplus that smooths the threshold for training.
constexpr double softplus_width = 0.02;
/// The scaled current, in softplus widths, below which softplus equals exp to machine precision.
constexpr double softplus_exponential_limit = -40;

template <class T> class LifRateCurve {
public:
  explicit LifRateCurve(const LIFRate& type)
      : tau_rc_(broadcast<T>(type.tau_rc)), tau_ref_(broadcast<T>(type.tau_ref)),
        amplitude_(broadcast<T>(type.amplitude)) {}

  HWY_INLINE Vec<T> compute_rate(Vec<T> current) const {
    const auto one = broadcast<T>(1);
    const auto charge_time = compute_log1p_ratio<T>(one, hn::Abs(current - one));
    return hn::IfThenZeroElse(current <= one,
                              amplitude_ / hn::MulAdd(tau_rc_, charge_time, tau_ref_));
  }

  HWY_INLINE RateAndSlope<T> compute_rate_and_slope(Vec<T> current) const {
    const auto one = broadcast<T>(1);
    const auto zero = broadcast<T>(0);
    const auto scaled_current = (current - one) * broadcast<T>(1 / softplus_width);
    const auto clamped_current = hn::Max(scaled_current, broadcast<T>(softplus_exponential_limit));
    const auto tail = hn::Exp(Tag<T>(), hn::Max(hn::Neg(hn::Abs(clamped_current)),
                                                broadcast<T>(softplus_exponential_limit)));
    const auto excess_current = broadcast<T>(softplus_width) * (hn::Max(clamped_current, zero) +
                                                                compute_log1p_ratio<T>(tail, one));
    const auto charge_time =
        compute_log1p_ratio<T>(one, excess_current) + (clamped_current - scaled_current);
    const auto frequency = one / hn::MulAdd(tau_rc_, charge_time, tau_ref_);
    const auto charge_time_slope = hn::IfThenElse(clamped_current < zero, tail, one) /
                                   ((one + tail) * excess_current * (one + excess_current));
    const auto rate = amplitude_ * frequency;
    return {rate, rate * frequency * tau_rc_ * charge_time_slope};
  }

private:
  Vec<T> tau_rc_;
  Vec<T> tau_ref_;
  Vec<T> amplitude_;
};

std::unique_ptr<CurveKernel> make_lif_rate_kernel(const LIFRate& type) {
  return std::make_unique<SimdCurveKernel<LifRateCurve, LIFRate>>(type);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_lif_rate_kernel);

void LIFRate::declare(Parameters& parameters) {
  declare_membrane(parameters, tau_rc, tau_ref);
  declare_amplitude(parameters, amplitude);
}

std::shared_ptr<const NeuronModel> LIFRate::make() const {
  const auto inverse_rate = [type = *this](double rate) {
    check_below_saturation(rate, type.tau_ref);
    return -1 / std::expm1((type.tau_ref - 1 / rate) / type.tau_rc);
  };
  return make_curve_model(
      {.make_kernel = [type = *this] { return HWY_DYNAMIC_DISPATCH(make_lif_rate_kernel)(type); },
       .inverse_rate = inverse_rate,
       .threshold = 1,
       .amplitude = amplitude});
}

} // namespace nef
#endif
