#include "framework/kernels/correlate.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/kernels/correlate_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The accumulators occupy half of the vector registers.
constexpr Index max_accumulators = HWY_MAX_BYTES >= 64 ? 16 : 8;

template <class Tag> HWY_INLINE void store_as_double(hn::Vec<Tag> sum, double* out) {
  if constexpr (std::is_same_v<hn::TFromD<Tag>, double>) {
    hn::StoreU(sum, Tag(), out);
  } else {
    const hn::CappedTag<double, hn::MaxLanes(Tag())> double_tag;
    const hn::Rebind<float, decltype(double_tag)> float_tag;
    std::array<float, hn::MaxLanes(Tag())> values;
    hn::StoreU(sum, Tag(), values.data());
    for (std::size_t i = 0; i < values.size(); i += hn::Lanes(double_tag)) {
      hn::StoreU(hn::PromoteTo(double_tag, hn::LoadU(float_tag, &values[i])), double_tag, out + i);
    }
  }
}

/// Computes a tile of `rows` rows by `vectors` vectors of `out`, accumulating in registers.
template <class Tag, Index rows, Index vectors, class T>
HWY_INLINE void correlate_tile(const OffsetRows<T>& a, const OffsetRows<T>& b, Rows out) {
  const Tag d;
  constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag()));
  hn::Vec<Tag> sums[rows * vectors];
#pragma GCC unroll 16
  for (auto& sum : sums) {
    sum = hn::Zero(d);
  }
  for (std::size_t tap = 0; tap < a.offsets.size(); ++tap) {
    const T* const factors = a.values + a.offsets[tap];
    const T* const values = b.values + b.offsets[tap];
#pragma GCC unroll 16
    for (Index i = 0; i < rows * vectors; ++i) {
      sums[i] = hn::MulAdd(hn::Set(d, factors[i / vectors]),
                           hn::LoadU(d, values + i % vectors * lanes), sums[i]);
    }
  }
#pragma GCC unroll 16
  for (Index i = 0; i < rows * vectors; ++i) {
    store_as_double<Tag>(sums[i], &out(i / vectors, i % vectors * lanes));
  }
}

/// Computes `out` from `row` onward in tiles of `rows` rows, and the remainder in smaller tiles.
template <class Tag, Index rows, Index vectors, class T>
HWY_INLINE void correlate_strip(const OffsetRows<T>& a, const OffsetRows<T>& b, Rows out,
                                Index row) {
  for (; row + rows <= out.rows; row += rows) {
    correlate_tile<Tag, rows, vectors>(a.slice_from_column(row), b, out.slice_rows(row, rows));
  }
  if constexpr (rows > 1) {
    correlate_strip<Tag, rows / 2, vectors>(a, b, out, row);
  }
}

/// Computes `out` from `col` onward in strips of `vectors` vectors, and the remainder in narrower
/// strips.
template <class Tag, Index vectors, class T>
HWY_INLINE void correlate_strips(const OffsetRows<T>& a, const OffsetRows<T>& b, Rows out,
                                 Index col) {
  constexpr Index rows = std::min<Index>(max_accumulators / vectors, 8);
  constexpr Index width = vectors * static_cast<Index>(hn::MaxLanes(Tag()));
  for (; col + width <= out.cols; col += width) {
    correlate_strip<Tag, rows, vectors>(a, b.slice_from_column(col), out.slice_cols(col, width), 0);
  }
  if constexpr (width > correlate_column_multiple && vectors > 1) {
    correlate_strips<Tag, vectors / 2>(a, b, out, col);
  } else if constexpr (width > correlate_column_multiple) {
    correlate_strips<hn::Half<Tag>, 1>(a, b, out, col);
  }
}

void correlate_floats(const OffsetRows<float>& a, const OffsetRows<float>& b, Rows out) {
  correlate_strips<hn::ScalableTag<float>, max_accumulators / 4>(a, b, out, 0);
}

void correlate_doubles(const OffsetRows<double>& a, const OffsetRows<double>& b, Rows out) {
  correlate_strips<hn::ScalableTag<double>, max_accumulators / 4>(a, b, out, 0);
}

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(correlate_floats);
HWY_EXPORT(correlate_doubles);

void correlate(const OffsetRows<float>& a, const OffsetRows<float>& b, Rows out) {
  HWY_DYNAMIC_DISPATCH(correlate_floats)(a, b, out);
}

void correlate(const OffsetRows<double>& a, const OffsetRows<double>& b, Rows out) {
  HWY_DYNAMIC_DISPATCH(correlate_doubles)(a, b, out);
}

} // namespace nef
#endif
