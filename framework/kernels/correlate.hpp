#pragma once

#include <nef/array.hpp>

#include <span>

namespace nef {

/// `out.cols` in `correlate` must be a multiple of this constant.
inline constexpr Index correlate_column_multiple = 8;

/// A matrix whose row t starts at `values + offsets[t]`. Its rows may overlap.
template <class T> struct OffsetRows {
  const T* values;
  std::span<const Index> offsets;

  OffsetRows slice_from_column(Index first) const { return {values + first, offsets}; }
};

/// Computes out(i, j) = sum over t of a(t, i) * b(t, j), in ascending order of t.
void correlate(const OffsetRows<float>& a, const OffsetRows<float>& b, Rows out);
void correlate(const OffsetRows<double>& a, const OffsetRows<double>& b, Rows out);

} // namespace nef
