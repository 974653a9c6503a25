#pragma once

#include <nef/array.hpp>

#include <span>
#include <vector>

namespace nef::geometric {

/// Approximates an integral of f by the sum of weights[m] f(nodes[m]). Nodes are in ascending
/// order.
struct QuadratureRule {
  std::vector<double> nodes{};
  std::vector<double> weights{};

  Index size() const { return std::ssize(nodes); }
};

inline constexpr Index max_panel_nodes = 16;

/// Returns the Gauss-Legendre rule on [0, 1]. `node_count` must be from 1 to `max_panel_nodes`.
const QuadratureRule& get_gauss_legendre_rule(Index node_count);

/// The marginal distribution of one coordinate t over the unit ball. Its density is proportional to
/// (1 - t^2)^((d - 1) / 2). The integration variable is the angle asin(t), whose density is smooth.
class Ball {
public:
  explicit Ball(Index dimensions);

  Index get_dimensions() const { return dimensions_; }
  /// Returns the integration limit. Beyond it the density is negligible, especially in high
  /// dimensions.
  double get_max_angle() const { return max_angle_; }
  /// Returns asin(t), clamped to [-get_max_angle(), get_max_angle()].
  double to_angle(double t) const;
  /// Returns the density of the angle at its mode, 0.
  double get_peak_density() const { return 1 / normalizer_; }
  /// Returns the t above which `fraction` of the ball's volume lies.
  double compute_upper_quantile(double fraction) const;

  /// Appends equal panels that cover the angles from `low` to `high` to `rule`. Each is at most
  /// `width` wide and has `node_count` nodes. Nodes are clustered in the first and last panels,
  /// where the integrand may be singular.
  void append_panels(double low, double high, double width, Index node_count,
                     QuadratureRule& rule) const;

  /// Returns b_k in t p_k = b_{k+1} p_{k+1} + b_k p_{k-1}, where p_k are the orthonormal Gegenbauer
  /// polynomials.
  double compute_recurrence_coefficient(Index k) const;
  /// Sets out(k, m) = out(0, m) p_k(t[m]) for k >= 1. The caller fills row 0.
  void fill_polynomials(std::span<const double> t, Rows out) const;

private:
  Index dimensions_;
  double normalizer_; ///< The integral of cos^d over all angles.
  double max_angle_;
};

} // namespace nef::geometric
