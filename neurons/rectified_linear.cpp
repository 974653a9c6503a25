// LeakyReLU, and RectifiedLinear as its special case with `slope` = 0.
#include "neurons/declarations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/rectified_linear.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

template <class T> class Rectifier {
public:
  explicit Rectifier(const LeakyReLU& type)
      : positive_slope_(broadcast<T>(type.amplitude)),
        negative_slope_(broadcast<T>(type.amplitude * type.slope)) {}

  /// Adding zero turns -0 into 0.
  Vec<T> compute_rate(Vec<T> current) const {
    return hn::MulAdd(compute_slope(current), current, broadcast<T>(0));
  }
  RateAndSlope<T> compute_rate_and_slope(Vec<T> current) const {
    return {compute_rate(current), compute_slope(current)};
  }

private:
  Vec<T> compute_slope(Vec<T> current) const {
    return hn::IfThenElse(current > broadcast<T>(0), positive_slope_, negative_slope_);
  }

  Vec<T> positive_slope_;
  Vec<T> negative_slope_;
};

std::unique_ptr<CurveKernel> make_rectifier_kernel(const LeakyReLU& type) {
  return std::make_unique<SimdCurveKernel<Rectifier, LeakyReLU>>(type);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_rectifier_kernel);

void RectifiedLinear::declare(Parameters& parameters) { declare_amplitude(parameters, amplitude); }

std::shared_ptr<const NeuronModel> RectifiedLinear::make() const {
  return LeakyReLU{.slope = 0, .amplitude = amplitude}.make();
}

void LeakyReLU::declare(Parameters& parameters) {
  parameters.add("slope", slope, "The slope for negative currents.").at_least(0);
  declare_amplitude(parameters, amplitude);
}

std::shared_ptr<const NeuronModel> LeakyReLU::make() const {
  return make_curve_model(
      {.make_kernel = [type = *this] { return HWY_DYNAMIC_DISPATCH(make_rectifier_kernel)(type); },
       .inverse_rate = [](double rate) { return rate; },
       .threshold = slope == 0 ? std::optional(0.0) : std::nullopt,
       .amplitude = amplitude});
}

} // namespace nef
#endif
