#pragma once

#include <nef/array.hpp>

#include <span>

namespace nef::simd {

/// Point i of the unit cube is the fractional part of `offsets + i * steps`. In d dimensions its
/// first d - 1 coordinates give a direction, and the last gives the radius, unless `inner_radius`
/// is 1.
struct SphereLattice {
  std::span<const double> steps{};
  std::span<const double> offsets{};
  double inner_radius = 0;
  /// One unit vector per row. Each point is reflected along each vector, in order.
  ConstRows reflection_normals{};
};

/// Writes one lattice point to each row of `points`, using a volume-preserving map from the unit
/// cube to the shell. `points` must have at least two columns.
void map_to_shell(const SphereLattice& lattice, Rows points);

} // namespace nef::simd
