#include "framework/engine/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/engine/sum_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Computes `Size` sums. `frame` is offset by the first element's index within `segment`.
template <Index Size>
HWY_INLINE void sum_elements(const SumSegment& segment, const SumTerm* terms, double* frame) {
  const hn::CappedTag<double, Size> d;
  constexpr Index lanes = hn::MaxLanes(decltype(d)());
  hn::Vec<decltype(d)> sums[Size / lanes];
  for (auto& sum : sums) {
    sum = hn::Zero(d);
  }
  for (const SumTerm& term : std::span(terms, segment.term_count)) {
    const auto scale = hn::Set(d, term.scale);
    for (Index v = 0; v < Size / lanes; ++v) {
      sums[v] = hn::MulAdd(hn::LoadU(d, frame + term.source_offset + v * lanes), scale, sums[v]);
    }
  }
  for (Index v = 0; v < Size / lanes; ++v) {
    hn::StoreU(sums[v], d, frame + segment.destination_offset + v * lanes);
  }
}

template <Index Size>
HWY_INLINE void sum_tail(const SumSegment& segment, const SumTerm* terms, double* frame) {
  if ((segment.size & Size) != 0) {
    sum_elements<Size>(segment, terms, frame);
    frame += Size;
  }
  if constexpr (Size > 1) {
    sum_tail<Size / 2>(segment, terms, frame);
  }
}

void sum_segments(std::span<const SumSegment> segments, const SumTerm* all_terms,
                  const StepBlock& steps) {
  constexpr Index max_width = 32;
  for (Index row = 0; row < steps.count; ++row) {
    double* frame = steps.get_frame(row);
    const SumTerm* terms = all_terms;
    for (const SumSegment segment : segments) {
      if (segment.size == 1) {
        sum_elements<1>(segment, terms, frame);
      } else {
        Index offset = 0;
        for (; offset + max_width <= segment.size; offset += max_width) {
          sum_elements<max_width>(segment, terms, frame + offset);
        }
        sum_tail<max_width / 2>(segment, terms, frame + offset);
      }
      terms += segment.term_count;
    }
  }
}

} // namespace

SumKernel get_segment_sum_kernel() { return sum_segments; }

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(get_segment_sum_kernel);

SumKernel get_sum_kernel() { return HWY_DYNAMIC_DISPATCH(get_segment_sum_kernel)(); }

} // namespace nef
#endif
