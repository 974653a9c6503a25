#include "framework/expression/vector_math.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/expression/vector_math_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/core/simd_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// The interval [`low`, `high`] in which a Highway function is accurate. `scalar_fallback`
/// evaluates all other values.
struct Domain {
  double low;
  double high;
  double (*scalar_fallback)(double);
};

template <Op op> HWY_INLINE Vec<double> evaluate_vector(Vec<double> x) {
  const Tag<double> d;
  if constexpr (op == Op::sin) {
    return hn::Sin(d, x);
  } else if constexpr (op == Op::cos) {
    return hn::Cos(d, x);
  } else if constexpr (op == Op::exp) {
    return hn::Exp(d, x);
  } else if constexpr (op == Op::log) {
    return hn::Log(d, x);
  } else {
    return hn::Tanh(d, x);
  }
}

template <Op op>
HWY_INLINE void apply_to_vector(const Domain& domain, const double* in, double* out) {
  const auto x = load(in);
  const auto in_domain =
      hn::And(x >= broadcast<double>(domain.low), x <= broadcast<double>(domain.high));
  store(evaluate_vector<op>(hn::IfThenElse(in_domain, x, broadcast<double>(1))), out);
  if (!hn::AllTrue(Tag<double>(), in_domain)) {
    std::array<double, lanes<double>> values;
    store(x, values.data());
    for (Index i = 0; i < lanes<double>; ++i) {
      if (!(values[i] >= domain.low && values[i] <= domain.high)) {
        out[i] = domain.scalar_fallback(values[i]);
      }
    }
  }
}

template <Op op>
void apply_with_fallback(const Domain& domain, const double* in, double* out, Index count) {
  Index offset = 0;
  for (; offset + lanes<double> <= count; offset += lanes<double>) {
    apply_to_vector<op>(domain, in + offset, out + offset);
  }
  if (offset < count) {
    std::array<double, lanes<double>> tail;
    tail.fill(1);
    std::copy(in + offset, in + count, tail.begin());
    apply_with_fallback<op>(domain, tail.data(), tail.data(), lanes<double>);
    std::copy_n(tail.begin(), count - offset, out + offset);
  }
}

void apply_to_array(Op op, const double* in, double* out, Index count) {
  if (op == Op::sin) {
    apply_with_fallback<Op::sin>({-39000, 39000, [](double x) { return std::sin(x); }}, in, out,
                                 count);
  } else if (op == Op::cos) {
    apply_with_fallback<Op::cos>({-39000, 39000, [](double x) { return std::cos(x); }}, in, out,
                                 count);
  } else if (op == Op::exp) {
    apply_with_fallback<Op::exp>({-700, 700, [](double x) { return std::exp(x); }}, in, out, count);
  } else if (op == Op::log) {
    apply_with_fallback<Op::log>({1e-300, 1e300, [](double x) { return std::log(x); }}, in, out,
                                 count);
  } else {
    apply_with_fallback<Op::tanh>({-1e300, 1e300, [](double x) { return std::tanh(x); }}, in, out,
                                  count);
  }
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef::expression {

using namespace simd;
HWY_EXPORT(apply_to_array);

void apply_simd_function(Op op, const double* in, double* out, Index count) {
  HWY_DYNAMIC_DISPATCH(apply_to_array)(op, in, out, count);
}

} // namespace nef::expression
#endif
