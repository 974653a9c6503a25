#pragma once

// Statistics that are accumulated step by step over one long run of the place-cell network.
#include <nef/array.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace place_cells {

using nef::Index;
using Values = std::span<const double>;

/// The side length of the room, in cells, and of the grid on which hidden units are drawn.
inline constexpr Index grid_size = 16;
inline constexpr Index cell_count = grid_size * grid_size;

/// An unnormalized distribution over the grid cells along one axis.
using Profile = std::array<double, grid_size>;

/// Returns the standard deviation of `profile`, in cells.
inline double compute_profile_width(const Profile& profile) {
  double total = 1e-12;
  double mean = 0;
  double second_moment = 0;
  for (Index i = 0; i < grid_size; ++i) {
    total += profile[i];
    mean += profile[i] * i;
    second_moment += profile[i] * i * i;
  }
  return std::sqrt(std::max(0.0, second_moment / total - std::pow(mean / total, 2)));
}

/// Returns the marginal of `place_activities` along `axis`, with negative values clipped to 0. An
/// output whose total is near zero carries no information, and gives a uniform profile.
inline Profile compute_marginal_profile(Values place_activities, Index axis) {
  Profile profile{};
  for (Index i = 0; i < cell_count; ++i) {
    profile[axis == 0 ? i / grid_size : i % grid_size] += std::max(0.0, place_activities[i]);
  }
  if (std::accumulate(profile.begin(), profile.end(), 0.0) < 0.25) {
    profile.fill(1);
  }
  return profile;
}

/// The ideal observer for one axis. It integrates the exact velocity, and tracks the interval of
/// possible positions.
class IdealObserver {
public:
  void update_interval(double own_acceleration, double wall_acceleration) {
    velocity_ += own_acceleration + wall_acceleration;
    if (wall_acceleration != 0) {
      low_ = high_ = wall_acceleration > 0 ? 0 : grid_size - 1;
    }
    low_ = std::clamp(low_ + velocity_, 0.0, grid_size - 1.0);
    high_ = std::clamp(high_ + velocity_, 0.0, grid_size - 1.0);
  }

  /// Returns the expected place code for a position that is uniform over the interval.
  Profile compute_profile() const {
    const double high = std::max(high_, low_ + 1e-6);
    Profile profile{};
    for (Index i = 0; i < grid_size; ++i) {
      profile[i] = (integrate_tent(high - i) - integrate_tent(low_ - i)) / (high - low_);
    }
    return profile;
  }

private:
  /// Returns the integral of max(0, 1 - |u|) for u up to `x`.
  static double integrate_tent(double x) {
    const double clamped_x = std::clamp(x, -1.0, 1.0);
    return 0.5 + clamped_x - clamped_x * std::abs(clamped_x) / 2;
  }

  double velocity_ = 0;
  double low_ = 0;
  double high_ = grid_size - 1;
};

/// Averages the profile width over a window of steps around each collision.
class CollisionWidthAverager {
public:
  static constexpr Index pre_collision_steps = 10;
  static constexpr Index window_steps = 41;

  /// Records one step. Must be called for every step, in order.
  void add(Index step, double width, bool collided) {
    widths_[step % window_steps] = width;
    collided_[step % window_steps] = collided;
    const Index first_step = step + 1 - window_steps;
    if (first_step >= 0 && collided_[(first_step + pre_collision_steps) % window_steps]) {
      ++collision_count_;
      for (Index i = 0; i < window_steps; ++i) {
        sums_[i] += widths_[(first_step + i) % window_steps];
      }
    }
  }

  double get_mean(Index lag) const { return sums_[pre_collision_steps + lag] / collision_count_; }

private:
  std::array<double, window_steps> widths_{};
  std::array<bool, window_steps> collided_{};
  std::array<double, window_steps> sums_{};
  double collision_count_ = 0;
};

/// Each hidden unit's mean activity in each grid cell.
class RateMaps {
public:
  void add(Values position, Values hidden) {
    const Index cell_index = grid_size * std::lround(position[0]) + std::lround(position[1]);
    ++visit_counts_[cell_index];
    for (Index unit = 0; unit < cell_count; ++unit) {
      sums_[cell_index * cell_count + unit] += hidden[unit];
    }
  }

  /// Returns an image with one tile per unit of `unit_order`, each normalized by that unit's peak.
  nef::Array make_mosaic(const std::vector<Index>& unit_order) const {
    nef::Array mosaic = nef::Array::zeros({cell_count, cell_count});
    for (Index tile = 0; tile < cell_count; ++tile) {
      const auto get_mean_activity = [&](Index cell_index) {
        return sums_[cell_index * cell_count + unit_order[tile]] /
               std::max(1.0, visit_counts_[cell_index]);
      };
      double peak = 1e-12;
      for (Index cell_index = 0; cell_index < cell_count; ++cell_index) {
        peak = std::max(peak, get_mean_activity(cell_index));
      }
      for (Index cell_index = 0; cell_index < cell_count; ++cell_index) {
        mosaic.edit_matrix()(tile / grid_size * grid_size + cell_index / grid_size,
                             tile % grid_size * grid_size + cell_index % grid_size) =
            get_mean_activity(cell_index) / peak;
      }
    }
    return mosaic;
  }

private:
  std::vector<double> sums_ = std::vector<double>(cell_count * cell_count);
  std::array<double, cell_count> visit_counts_{};
};

} // namespace place_cells
