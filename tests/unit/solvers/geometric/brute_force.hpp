#pragma once

#include <nef/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

// Computes gamma and upsilon in up to three dimensions, by nested tanh-sinh quadrature over
// Cartesian coordinates. The code and the algorithm are independent of the solvers'.
namespace nef::test {

using Point = std::array<double, 3>;
using Integrand = std::function<double(double)>;

/// Integrates `f` from `low` to `high`, splitting the interval at the `breakpoints` inside it.
inline double integrate_tanh_sinh(const Integrand& f, double low, double high,
                                  std::vector<double> breakpoints = {}, int step_count = 36) {
  std::erase_if(breakpoints,
                [&](double breakpoint) { return !(breakpoint > low && breakpoint < high); });
  breakpoints.insert(breakpoints.end(), {low, high});
  std::sort(breakpoints.begin(), breakpoints.end());
  const double step = 2.8 / step_count;
  double sum = 0;
  for (std::size_t interval = 1; interval < breakpoints.size(); ++interval) {
    const double half_width = (breakpoints[interval] - breakpoints[interval - 1]) / 2;
    for (int k = -step_count; k <= step_count; ++k) {
      const double u = std::numbers::pi / 2 * std::sinh(k * step);
      const double weight = std::numbers::pi / 2 * std::cosh(k * step) / std::pow(std::cosh(u), 2);
      sum += half_width * step * weight *
             f(breakpoints[interval - 1] + half_width * (1 + std::tanh(u)));
    }
  }
  return sum;
}

class BruteForceIntegrator {
public:
  explicit BruteForceIntegrator(const Tuning& tuning)
      : tuning_(tuning), dimensions_(tuning.dimensions()),
        volume_(std::array{2.0, pi, 4 * pi / 3}.at(dimensions_ - 1)) {}

  Array compute_gamma() const {
    const Index n = tuning_.n_neurons();
    Array gamma = Array::zeros({n, n});
    for (Index i = 0; i < n; ++i) {
      for (Index j = i; j < n; ++j) {
        gamma.edit_matrix()(i, j) = gamma.edit_matrix()(j, i) = compute_mean_product(i, j);
      }
    }
    return gamma;
  }

  /// `f` takes points scaled by the radius, and must be smooth between `breakpoints` on axis 0.
  Array compute_upsilon(const std::function<double(const Point&)>& f,
                        const std::vector<double>& breakpoints = {}) const {
    std::vector<double> means;
    for (Index i = 0; i < tuning_.n_neurons(); ++i) {
      std::vector<double> all_breakpoints{compute_knot(i)};
      for (const double breakpoint : breakpoints) {
        all_breakpoints.push_back(breakpoint * get_encoder_direction(i)[0] / tuning_.radius);
      }
      const auto evaluate_integrand = [&](double t) {
        return compute_rate(i, t) * integrate_cross_section(f, get_encoder_direction(i), t);
      };
      means.push_back(integrate_tanh_sinh(evaluate_integrand, -1, 1, all_breakpoints) / volume_);
    }
    return means;
  }

private:
  static constexpr double pi = std::numbers::pi;
  static double compute_clamped_sqrt(double square) { return std::sqrt(std::max(0.0, square)); }

  Point get_encoder(Index i) const {
    Point e{};
    std::copy_n(tuning_.encoders.matrix()[i].begin(), dimensions_, e.begin());
    return e;
  }
  double get_encoder_norm(Index i) const {
    return std::hypot(get_encoder(i)[0], get_encoder(i)[1], get_encoder(i)[2]);
  }
  Point get_encoder_direction(Index i) const {
    const Point e = get_encoder(i);
    return get_encoder_norm(i) == 0 ? Point{1}
                                    : Point{e[0] / get_encoder_norm(i), e[1] / get_encoder_norm(i),
                                            e[2] / get_encoder_norm(i)};
  }
  double compute_rate(Index i, double t) const {
    return tuning_.neuron_type->rate(tuning_.gain[i] * get_encoder_norm(i) * t + tuning_.bias[i]);
  }
  double compute_knot(Index i) const {
    return (tuning_.neuron_type->threshold().value_or(0) - tuning_.bias[i]) /
           (tuning_.gain[i] * get_encoder_norm(i));
  }

  /// Returns the mean product of the rates of neurons `i` and `j`. Coordinate t is along encoder
  /// `i`, and y is orthogonal to it in the encoders' plane. A third axis contributes a chord
  /// length.
  double compute_mean_product(Index i, Index j) const {
    const Point a = get_encoder_direction(i);
    const Point b = get_encoder_direction(j);
    const double c = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    const double s = compute_clamped_sqrt(1 - c * c);
    const auto evaluate_integrand = [&](double t) {
      if (dimensions_ == 1 || compute_rate(i, t) == 0) {
        return compute_rate(i, t) * compute_rate(j, c * t);
      }
      const auto evaluate_y_integrand = [&](double y) {
        return compute_rate(j, c * t + s * y) *
               (dimensions_ == 2 ? 1 : 2 * compute_clamped_sqrt(1 - t * t - y * y));
      };
      const double section_radius = compute_clamped_sqrt(1 - t * t);
      return compute_rate(i, t) * integrate_tanh_sinh(evaluate_y_integrand, -section_radius,
                                                      section_radius,
                                                      {(compute_knot(j) - c * t) / s});
    };
    const double chord = s * compute_clamped_sqrt(1 - compute_knot(j) * compute_knot(j));
    return integrate_tanh_sinh(
               evaluate_integrand, -1, 1,
               {compute_knot(i), c * compute_knot(j) - chord, c * compute_knot(j) + chord}) /
           volume_;
  }

  /// Returns the integral of `f` over the cross section of the unit ball where e.x = t.
  double integrate_cross_section(const std::function<double(const Point&)>& f, const Point& e,
                                 double t) const {
    const double xy_norm = std::hypot(e[0], e[1]);
    const Point u = xy_norm > 0 ? Point{-e[1] / xy_norm, e[0] / xy_norm, 0} : Point{1, 0, 0};
    const Point v{-e[2] * u[1], e[2] * u[0], e[0] * u[1] - e[1] * u[0]};
    const auto evaluate_section_point = [&](double y, double z) {
      Point x{};
      for (std::size_t k = 0; k < x.size(); ++k) {
        x[k] = tuning_.radius * (t * e[k] + y * u[k] + z * v[k]);
      }
      return f(x);
    };
    const double section_radius = compute_clamped_sqrt(1 - t * t);
    if (dimensions_ < 3) {
      return dimensions_ == 1
                 ? evaluate_section_point(0, 0)
                 : integrate_tanh_sinh([&](double y) { return evaluate_section_point(y, 0); },
                                       -section_radius, section_radius);
    }
    const auto integrate_circle = [&](double r) {
      constexpr int angle_count = 7; // Exact up to degree 6.
      double sum = 0;
      for (int k = 0; k < angle_count; ++k) {
        sum += evaluate_section_point(r * std::cos(2 * pi * k / angle_count),
                                      r * std::sin(2 * pi * k / angle_count));
      }
      return sum * 2 * pi * r / angle_count;
    };
    return integrate_tanh_sinh(integrate_circle, 0, section_radius, {}, 16);
  }

  Tuning tuning_;
  Index dimensions_;
  double volume_;
};

} // namespace nef::test
