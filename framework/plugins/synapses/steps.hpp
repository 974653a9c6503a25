#pragma once

#include "framework/core/size_limit.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace nef {

/// Converts a filter's history length from `seconds` to steps, rounding half to even. Throws
/// ModelError for parameter `key` if the result exceeds the limit.
inline Index compute_history_steps(double seconds, double dt, const char* key) {
  constexpr Index max_history_steps = scale_size_limit(10'000'000);
  const double steps = std::nearbyint(seconds / dt);
  if (steps > max_history_steps) {
    throw ModelError(ErrorCode::limit_exceeded,
                     fmt::format("{} must be at most {} steps, not {} s at dt = {}", key,
                                 max_history_steps, seconds, dt),
                     key);
  }
  return static_cast<Index>(steps);
}

} // namespace nef
