#include "framework/kernels/training_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/kernels/elementwise_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nef::train::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T> using In = RowsOf<const T>;

/// Calls `visit(tag, row, col)` for each full vector of a row, then for each remaining element.
/// Returns the sum of the squares of the results.
template <class T, class Visit>
HWY_INLINE double visit_elements(Index rows, Index cols, Visit visit) {
  const hn::ScalableTag<T> vector_tag;
  const hn::CappedTag<T, 1> scalar_tag;
  const auto lanes = static_cast<Index>(hn::Lanes(vector_tag));
  double total = 0;
  for (Index row = 0; row < rows; ++row) {
    auto sums = hn::Zero(vector_tag);
    Index col = 0;
    for (; col + lanes <= cols; col += lanes) {
      const auto values = visit(vector_tag, row, col);
      sums = hn::MulAdd(values, values, sums);
    }
    total += hn::GetLane(hn::SumOfLanes(vector_tag, sums));
    for (; col < cols; ++col) {
      const double value = hn::GetLane(visit(scalar_tag, row, col));
      total += value * value;
    }
  }
  return total;
}

/// Replaces each vector of `out` with `transform(tag, row, col, vector)`.
template <class T, class Transform>
HWY_INLINE void transform_in_place(RowsOf<T> out, Transform transform) {
  visit_elements<T>(out.rows, out.cols, [=](auto d, Index row, Index col) HWY_ATTR {
    hn::StoreU(transform(d, row, col, hn::LoadU(d, &out(row, col))), d, &out(row, col));
    return hn::Zero(d);
  });
}

template <class T> void add_scaled(In<T> in, T factor, RowsOf<T> out) {
  transform_in_place(out, [=](auto d, Index row, Index col, auto previous) HWY_ATTR {
    return hn::MulAdd(hn::LoadU(d, &in(row, col)), hn::Set(d, factor), previous);
  });
}

template <class T> void add_product(In<T> a, In<T> b, RowsOf<T> out) {
  transform_in_place(out, [=](auto d, Index row, Index col, auto previous) HWY_ATTR {
    return hn::MulAdd(hn::LoadU(d, &a(row, col)), hn::LoadU(d, &b(row, col)), previous);
  });
}

template <class T> void scale(T factor, RowsOf<T> values) {
  transform_in_place(values, [=](auto d, Index /*row*/, Index /*col*/, auto previous)
                                 HWY_ATTR { return hn::Mul(previous, hn::Set(d, factor)); });
}

template <class T> double compute_sum_of_squares(In<T> values) {
  return visit_elements<T>(values.rows, values.cols, [=](auto d, Index row, Index col) HWY_ATTR {
    return hn::LoadU(d, &values(row, col));
  });
}

template <class T> double compute_squared_error(In<T> a, In<T> b, T factor, RowsOf<T> gradient) {
  return visit_elements<T>(a.rows, a.cols, [=](auto d, Index row, Index col) HWY_ATTR {
    const auto error = hn::Sub(hn::LoadU(d, &a(row, col)), hn::LoadU(d, &b(row, col)));
    if (gradient.data != nullptr) {
      T* sum = &gradient(row, col);
      hn::StoreU(hn::MulAdd(error, hn::Set(d, factor), hn::LoadU(d, sum)), d, sum);
    }
    return error;
  });
}

template <class T>
void apply_adam_update(const AdamCoefficients& coefficients, In<T> gradient, RowsOf<T> mean,
                       RowsOf<T> square, RowsOf<T> values) {
  const auto rate1 = static_cast<T>(1 - coefficients.beta1);
  const auto rate2 = static_cast<T>(1 - coefficients.beta2);
  const auto step = static_cast<T>(coefficients.step);
  const auto epsilon = static_cast<T>(coefficients.epsilon);
  const auto decay_factor = static_cast<T>(coefficients.decay_factor);
  transform_in_place(values, [=](auto d, Index row, Index col, auto previous) HWY_ATTR {
    const auto g = hn::LoadU(d, &gradient(row, col));
    auto m = hn::LoadU(d, &mean(row, col));
    auto v = hn::LoadU(d, &square(row, col));
    m = hn::MulAdd(hn::Sub(g, m), hn::Set(d, rate1), m);
    v = hn::MulAdd(hn::MulSub(g, g, v), hn::Set(d, rate2), v);
    hn::StoreU(m, d, &mean(row, col));
    hn::StoreU(v, d, &square(row, col));
    const auto direction = hn::Div(m, hn::Add(hn::Sqrt(v), hn::Set(d, epsilon)));
    return hn::NegMulAdd(direction, hn::Set(d, step), hn::Mul(previous, hn::Set(d, decay_factor)));
  });
}

template <class T> ElementKernels<T> make_element_kernels() {
  return {add_scaled<T>,
          add_product<T>,
          scale<T>,
          compute_sum_of_squares<T>,
          compute_squared_error<T>,
          apply_adam_update<T>};
}

ElementKernels<float> get_float_element_kernels() { return make_element_kernels<float>(); }
ElementKernels<double> get_double_element_kernels() { return make_element_kernels<double>(); }

} // namespace
} // namespace nef::train::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef::train {

HWY_EXPORT(get_float_element_kernels);
HWY_EXPORT(get_double_element_kernels);

ElementKernels<float> get_element_kernels(float) {
  return HWY_DYNAMIC_DISPATCH(get_float_element_kernels)();
}
ElementKernels<double> get_element_kernels(double) {
  return HWY_DYNAMIC_DISPATCH(get_double_element_kernels)();
}

} // namespace nef::train
#endif
