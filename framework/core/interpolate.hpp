#pragma once

#include <algorithm>
#include <span>

namespace nef {

/// Interpolates linearly through the points (`xs`, `ys`) at `x`, clamping to the end values. `xs`
/// must be non-decreasing.
inline double interpolate(double x, std::span<const double> xs, std::span<const double> ys) {
  const auto next =
      static_cast<std::size_t>(std::upper_bound(xs.begin(), xs.end(), x) - xs.begin());
  if (next == 0 || next == xs.size()) {
    return next == 0 ? ys.front() : ys.back();
  }
  const std::size_t previous = next - 1;
  return (ys[next] - ys[previous]) / (xs[next] - xs[previous]) * (x - xs[previous]) + ys[previous];
}

} // namespace nef
