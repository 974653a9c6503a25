#pragma once

#include <nef/array.hpp>

namespace nef {

/// Returns `limit`, a bound on the work that an input file may request. Fuzzing builds reduce it,
/// so that any slow or large input indicates a missing limit.
constexpr Index scale_size_limit(Index limit) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return limit / 2048;
#else
  return limit;
#endif
}

} // namespace nef
