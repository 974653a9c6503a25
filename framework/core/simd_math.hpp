// Highway compiles this header once per instruction set, so the include guard toggles.
#if defined(NEF_SIMD_MATH_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef NEF_SIMD_MATH_HPP
#undef NEF_SIMD_MATH_HPP
#else
#define NEF_SIMD_MATH_HPP
#endif

#include <nef/array.hpp>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T> using Tag = hn::ScalableTag<T>;
template <class T> using Vec = hn::Vec<Tag<T>>;
template <class T> inline constexpr Index lanes = hn::MaxLanes(Tag<T>());

template <class T> HWY_INLINE Vec<T> broadcast(double value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}
template <class T> HWY_INLINE Vec<T> load(const T* source) { return hn::LoadU(Tag<T>(), source); }
template <class T> HWY_INLINE void store(Vec<T> values, T* destination) {
  hn::StoreU(values, Tag<T>(), destination);
}

/// Returns atanh(z) / z, given `square` = z * z, for |z| up to 0.21.
template <class T, int Term = 0> HWY_INLINE Vec<T> evaluate_atanh_series(Vec<T> square) {
  constexpr int last_term = sizeof(T) == sizeof(float) ? 4 : 10;
  const auto coefficient = broadcast<T>(1.0 / (2 * Term + 1));
  if constexpr (Term == last_term) {
    return coefficient;
  } else {
    return hn::MulAdd(evaluate_atanh_series<T, Term + 1>(square), square, coefficient);
  }
}

/// Returns log(1 + a / b) for a >= 0 and b > 0, to a few ulp, with one division where Log1p needs
/// three. It computes k log 2 + 2 atanh(z), where 2^k is near (a + b) / b, and k comes from the bit
/// patterns of a + b and b.
template <class T> HWY_INLINE Vec<T> compute_log1p_ratio(Vec<T> a, Vec<T> b) {
  using Bits = hwy::MakeUnsigned<T>;
  constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
  const Tag<T> float_tag;
  const Tag<Bits> bits_tag;
  const auto sum = a + b;
  const auto half = hn::Set(bits_tag, Bits{1} << (mantissa_bits - 1));
  const auto k =
      hn::ShiftRight<mantissa_bits>(hn::BitCast(bits_tag, sum) - hn::BitCast(bits_tag, b) + half);
  const auto scaled =
      hn::BitCast(float_tag, hn::BitCast(bits_tag, b) + hn::ShiftLeft<mantissa_bits>(k));
  const auto z = (a + (b - scaled)) / (sum + scaled);
  // AVX2 cannot convert 64-bit integers, so k is converted by inserting it into a mantissa.
  const auto conversion_bias = broadcast<T>(static_cast<double>(Bits{1} << mantissa_bits));
  const auto binary_exponent =
      hn::BitCast(float_tag, hn::Or(k, hn::BitCast(bits_tag, conversion_bias))) - conversion_bias;
  return hn::MulAdd(z + z, evaluate_atanh_series<T>(z * z),
                    binary_exponent * broadcast<T>(std::numbers::ln2));
}

/// Returns -log(u) for u in (0, 1].
template <class T> HWY_INLINE Vec<T> compute_negative_log(Vec<T> u) {
  return compute_log1p_ratio<T>(broadcast<T>(1) - u, u);
}

struct CirclePoint {
  Vec<double> x;
  Vec<double> y;
};

/// Returns the point at `radius` and an angle of 2 pi * `angle_fraction` radians.
HWY_INLINE CirclePoint to_cartesian(Vec<double> radius, Vec<double> angle_fraction) {
  const auto angle = angle_fraction * broadcast<double>(2 * std::numbers::pi);
  return {radius * hn::Cos(Tag<double>(), angle), radius * hn::Sin(Tag<double>(), angle)};
}

} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
