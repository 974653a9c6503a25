#include "solvers/geometric/ball.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace nef::geometric {
namespace {

using std::numbers::pi;

/// The density at the maximum angle, relative to the peak density.
constexpr double min_relative_density = 1e-24;

/// With fewer nodes, clustering loses more accuracy on smooth curves than it gains on singular
/// ones.
constexpr Index min_clustered_nodes = 5;

/// Computes the nodes by Newton's method on the Legendre polynomial, from the asymptotic estimate
/// of each root.
QuadratureRule make_gauss_legendre(Index size) {
  const auto n = static_cast<double>(size);
  QuadratureRule rule;
  for (Index i = 0; i < size; ++i) {
    double x = -std::cos(pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double slope = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
      double previous = 1;
      double value = x;
      for (Index degree = 1; degree < size; ++degree) {
        const auto k = static_cast<double>(degree);
        const double next = ((2 * k + 1) * x * value - k * previous) / (k + 1);
        previous = value;
        value = next;
      }
      slope = n * (previous - x * value) / (1 - x * x);
      x -= value / slope;
    }
    rule.nodes.push_back((1 + x) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

/// Computes base^exponent by repeated squaring. std::pow is several times slower, and would take
/// 20% of the time of a small solve.
double compute_integer_power(double base, Index exponent) {
  double power = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    power *= exponent % 2 == 1 ? base : 1;
  }
  return power;
}

/// Returns the integral of cos^dimensions from `angle` to pi / 2, by the reduction formula.
double integrate_cosine_power(Index dimensions, double angle) {
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  const bool is_odd = dimensions % 2 == 1;
  double integral = is_odd ? 1 - sine : pi / 2 - angle;
  double boundary = sine * (is_odd ? cosine * cosine : cosine);
  for (Index power = is_odd ? 3 : 2; power <= dimensions; power += 2) {
    const auto d = static_cast<double>(power);
    integral = ((d - 1) * integral - boundary) / d;
    boundary *= cosine * cosine;
  }
  return integral;
}

} // namespace

const QuadratureRule& get_gauss_legendre_rule(Index node_count) {
  // Never destroyed, since a thread may still be solving while the process exits.
  static const auto* const rules = new auto([] {
    std::array<QuadratureRule, max_panel_nodes + 1> rules_by_size;
    for (Index size = 1; size <= max_panel_nodes; ++size) {
      rules_by_size[size] = make_gauss_legendre(size);
    }
    return rules_by_size;
  }());
  return rules->at(node_count);
}

Ball::Ball(Index dimensions)
    : dimensions_(dimensions), normalizer_(2 * integrate_cosine_power(dimensions, 0)),
      max_angle_(std::acos(std::pow(min_relative_density, 1 / static_cast<double>(dimensions)))) {}

double Ball::to_angle(double t) const {
  return std::clamp(std::asin(std::clamp(t, -1.0, 1.0)), -max_angle_, max_angle_);
}

double Ball::compute_upper_quantile(double fraction) const {
  double low = -max_angle_;
  double high = max_angle_;
  while (high - low > 1e-13) {
    const double midpoint = (low + high) / 2;
    (integrate_cosine_power(dimensions_, midpoint) > fraction * normalizer_ ? low : high) =
        midpoint;
  }
  return std::sin(low);
}

void Ball::append_panels(double low, double high, double width, Index node_count,
                         QuadratureRule& rule) const {
  const QuadratureRule& unit_rule = get_gauss_legendre_rule(node_count);
  const auto panel_count = static_cast<Index>(std::ceil((high - low) / width));
  for (Index panel = 0; panel < panel_count; ++panel) {
    const double step = (high - low) / static_cast<double>(panel_count);
    const bool is_clustered =
        node_count >= min_clustered_nodes && (panel == 0 || panel == panel_count - 1);
    for (Index m = 0; m < node_count; ++m) {
      const double s = unit_rule.nodes[m];
      const double position = is_clustered ? s * s * (3 - 2 * s) : s;
      const double jacobian = is_clustered ? 6 * s * (1 - s) : 1;
      const double angle = low + (static_cast<double>(panel) + position) * step;
      const double density = compute_integer_power(std::cos(angle), dimensions_) / normalizer_;
      rule.nodes.push_back(std::sin(angle));
      rule.weights.push_back(unit_rule.weights[m] * jacobian * step * density);
    }
  }
}

double Ball::compute_recurrence_coefficient(Index k) const {
  const auto n = static_cast<double>(k);
  const auto d = static_cast<double>(dimensions_);
  return k == 0 ? 0 : std::sqrt(n * (n + d - 1) / ((2 * n + d) * (2 * n + d - 2)));
}

void Ball::fill_polynomials(std::span<const double> t, Rows out) const {
  double previous_coefficient = 0;
  for (Index k = 1; k < out.rows; ++k) {
    const double coefficient = compute_recurrence_coefficient(k);
    const double scale = 1 / coefficient;
    const double* before_previous = out[std::max<Index>(k - 2, 0)].data();
    const double* previous = out[k - 1].data();
    double* next = out[k].data();
    for (Index m = 0; m < out.cols; ++m) {
      next[m] = (t[m] * previous[m] - previous_coefficient * before_previous[m]) * scale;
    }
    previous_coefficient = coefficient;
  }
}

} // namespace nef::geometric
