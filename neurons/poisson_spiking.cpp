#include "neurons/spike_generator.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/poisson_spiking.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// Samples Poisson spike counts by inverting the CDF at `noise`.
struct PoissonSampler {
  /// The maximum mean for which the CDF is summed directly. Larger means use an asymptotic series,
  /// with a probability error of about 2e-4.
  static constexpr double max_summed_mean = 16;
  /// Terminates the sum if rounding error keeps the CDF below `noise`. Must be less than
  /// exp(-max_summed_mean).
  static constexpr double min_probability = 1e-8;

  template <class T> static HWY_INLINE Vec<T> sample_count(Vec<T> mean, Vec<T> noise) {
    const auto limit = broadcast<T>(max_summed_mean);
    const auto summed_count = count_by_summation<T>(hn::Min(mean, limit), noise);
    const auto is_summed = mean <= limit;
    return hn::AllTrue(Tag<T>(), is_summed)
               ? summed_count
               : hn::IfThenElse(is_summed, summed_count, count_by_series<T>(mean, noise));
  }

  template <class T> static HWY_INLINE Vec<T> count_by_summation(Vec<T> mean, Vec<T> noise) {
    auto probability = hn::Exp(Tag<T>(), hn::Neg(mean));
    auto remaining_probability = noise - probability;
    auto count = broadcast<T>(0);
    // Three terms per iteration: typical rates need one iteration, so the branch is predictable.
    for (T next = 1;;) {
      for (int term = 0; term < 3; ++term, ++next) {
        count = count + hn::IfThenElseZero(needs_more_terms<T>(remaining_probability, probability),
                                           broadcast<T>(1));
        probability = probability * (mean * broadcast<T>(1 / next));
        remaining_probability = remaining_probability - probability;
      }
      if (hn::AllFalse(Tag<T>(), needs_more_terms<T>(remaining_probability, probability))) {
        return count;
      }
    }
  }

  template <class T>
  static HWY_INLINE auto needs_more_terms(Vec<T> remaining_probability, Vec<T> probability) {
    return hn::And(remaining_probability >= broadcast<T>(0),
                   probability > broadcast<T>(min_probability));
  }

  /// Uses Giles (2016), "Algorithm 955", with the normal quantile of Abramowitz and
  /// Stegun, 26.2.23.
  template <class T> static HWY_NOINLINE Vec<T> count_by_series(Vec<T> mean, Vec<T> noise) {
    const auto half = broadcast<T>(0.5);
    const auto tail = hn::Max(hn::Min(noise, broadcast<T>(1) - noise), broadcast<T>(0x1p-25));
    const auto t = hn::Sqrt(broadcast<T>(2) * compute_negative_log<T>(tail));
    const auto distance = t - evaluate_polynomial<T>(t, 2.515517, 0.802853, 0.010328) /
                                  evaluate_polynomial<T>(t, 1, 1.432788, 0.189269, 0.001308);
    const auto w = hn::CopySign(distance, noise - half);
    const auto standard_deviation = hn::Sqrt(mean);
    const auto excess = standard_deviation * w + evaluate_polynomial<T>(w * w, 1.0 / 3, 1.0 / 6) -
                        w * evaluate_polynomial<T>(w * w, 1.0 / 36, 1.0 / 72) / standard_deviation +
                        evaluate_polynomial<T>(w * w, -8.0 / 405, 7.0 / 810, 1.0 / 270) / mean;
    return hn::Max(broadcast<T>(0), hn::Floor(mean + excess));
  }

  /// Evaluates a polynomial in `x`, with coefficients in order of ascending power.
  template <class T, class... Higher>
  static HWY_INLINE Vec<T> evaluate_polynomial(Vec<T> x, double constant,
                                               Higher... higher_coefficients) {
    if constexpr (sizeof...(higher_coefficients) == 0) {
      return broadcast<T>(constant);
    } else {
      return hn::MulAdd(evaluate_polynomial<T>(x, higher_coefficients...), x,
                        broadcast<T>(constant));
    }
  }
};

std::unique_ptr<NeuronDynamics> make_poisson_dynamics(double amplitude, double dt) {
  return std::make_unique<RandomSpikes<PoissonSampler>>(amplitude, dt);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_poisson_dynamics);

void PoissonSpiking::declare(Parameters& parameters) {
  declare_spike_generator(parameters, base_type, amplitude, initial_state);
}

std::shared_ptr<const NeuronModel> PoissonSpiking::make() const {
  const auto make_dynamics = [scale = amplitude](double dt) {
    return HWY_DYNAMIC_DISPATCH(make_poisson_dynamics)(scale, dt);
  };
  return make_spike_generator({base_type, amplitude, initial_state, {}, make_dynamics});
}

} // namespace nef
#endif
