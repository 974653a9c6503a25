#include "framework/plugins/distributions/sphere_lattice.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/plugins/distributions/sphere_lattice_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/core/simd_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

using Doubles = Vec<double>;

HWY_INLINE Doubles compute_cube_coordinate(const SphereLattice& lattice, Index axis,
                                           Doubles index) {
  const auto position = hn::MulAdd(index, broadcast<double>(lattice.steps[axis]),
                                   broadcast<double>(lattice.offsets[axis]));
  return position - hn::Floor(position);
}

/// Computes u^(1 / degree) for u in [0, 1].
HWY_INLINE Doubles compute_nth_root(Doubles u, Index degree) {
  const auto log = compute_negative_log<double>(hn::Max(u, broadcast<double>(0x1p-60)));
  return hn::Min(hn::Exp(Tag<double>(), log * broadcast<double>(-1.0 / degree)),
                 broadcast<double>(1));
}

/// Writes one point per lane to `out` (dimensions x lanes). Generates coordinates in pairs: for a
/// uniform unit vector of k + 2 coordinates, the k-th power of the norm of the last k is uniform.
/// Unlike spherical coordinates, this needs no inverse beta function.
void map_cube_to_shell(const SphereLattice& lattice, Doubles index, Rows out) {
  const Index dimensions = out.rows;
  const auto one = broadcast<double>(1);
  auto length = one;
  if (lattice.inner_radius < 1) {
    const auto shell_volume_fraction =
        broadcast<double>(1 - std::pow(lattice.inner_radius, dimensions));
    length = compute_nth_root(one - shell_volume_fraction *
                                        compute_cube_coordinate(lattice, dimensions - 1, index),
                              dimensions);
  }
  for (Index axis = 0; axis + 1 < dimensions; axis += 2) {
    const Index remaining_dimensions = dimensions - axis - 2;
    auto remaining_length_ratio = broadcast<double>(0);
    if (remaining_dimensions > 0) {
      const auto u = compute_cube_coordinate(lattice, axis + 1, index);
      remaining_length_ratio =
          remaining_dimensions == 1 ? u + u - one : compute_nth_root(u, remaining_dimensions);
    }
    const auto pair =
        to_cartesian(length * hn::Sqrt(one - remaining_length_ratio * remaining_length_ratio),
                     compute_cube_coordinate(lattice, axis, index));
    store(pair.x, &out(axis, 0));
    store(pair.y, &out(axis + 1, 0));
    length = length * remaining_length_ratio;
  }
  if (dimensions % 2 == 1) {
    store(length, &out(dimensions - 1, 0));
  }
}

void reflect_points(std::span<const double> normal, Rows points) {
  auto projection = broadcast<double>(0);
  for (Index axis = 0; axis < points.rows; ++axis) {
    projection =
        hn::MulAdd(broadcast<double>(2 * normal[axis]), load(&points(axis, 0)), projection);
  }
  for (Index axis = 0; axis < points.rows; ++axis) {
    store(hn::NegMulAdd(broadcast<double>(normal[axis]), projection, load(&points(axis, 0))),
          &points(axis, 0));
  }
}

void map_lattice_points(const SphereLattice& lattice, Rows points) {
  constexpr Index lane_count = lanes<double>;
  std::vector<double> scratch(points.cols * lane_count);
  const Rows batch{scratch.data(), points.cols, lane_count, lane_count};
  for (Index first = 0; first < points.rows; first += lane_count) {
    map_cube_to_shell(lattice, broadcast<double>(first) + hn::Iota(Tag<double>(), 0), batch);
    for (Index reflection = 0; reflection < lattice.reflection_normals.rows; ++reflection) {
      reflect_points(lattice.reflection_normals[reflection], batch);
    }
    for (Index lane = 0; lane < std::min(lane_count, points.rows - first); ++lane) {
      for (Index axis = 0; axis < points.cols; ++axis) {
        points(first + lane, axis) = batch(axis, lane);
      }
    }
  }
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef::simd {

HWY_EXPORT(map_lattice_points);

void map_to_shell(const SphereLattice& lattice, Rows points) {
  HWY_DYNAMIC_DISPATCH(map_lattice_points)(lattice, points);
}

} // namespace nef::simd
#endif
