#include "solvers/geometric/series.hpp"

#include "framework/core/parallel_ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace nef::geometric {
namespace {

constexpr Index neurons_per_task = 16;
/// Cosines are binned into bands by the logarithm of the squared sine.
constexpr double bands_per_octave = 4;
/// The maximum phase change, in radians, that a clustered panel integrates with an error near
/// 1e-10.
constexpr double phase_per_panel = 16;

Index get_cosine_band(double cosine) {
  return static_cast<Index>(std::ceil(-bands_per_octave * std::log2(1 - cosine * cosine)));
}

double get_band_max_cosine(Index band) {
  return std::sqrt(1 - std::exp2(-static_cast<double>(band) / bands_per_octave));
}

/// Returns a quadrature rule for the curve of `neuron` times a polynomial of degree `order`.
QuadratureRule make_curve_rule(const TuningCurves& curves, Index neuron, Index order) {
  const Ball& ball = curves.get_ball();
  const auto d = static_cast<double>(ball.get_dimensions());
  const double density_frequency = std::min(d, 6 * std::sqrt(d));
  const double width = phase_per_panel / (static_cast<double>(order) + density_frequency);
  const double knot = ball.to_angle(curves.get_knot(neuron));
  QuadratureRule rule;
  if (!curves.is_silent_below_knot()) {
    ball.append_panels(-ball.get_max_angle(), knot, width, max_panel_nodes, rule);
  }
  ball.append_panels(knot, ball.get_max_angle(), width, max_panel_nodes, rule);
  return rule;
}

/// Fills `coefficients`, and returns the curve's mean square.
double project_curve(const TuningCurves& curves, Index neuron, std::span<double> coefficients,
                     std::vector<double>& scratch) {
  const Index term_count = std::ssize(coefficients);
  const QuadratureRule rule = make_curve_rule(curves, neuron, term_count - 1);
  if (rule.size() == 0) {
    return 0;
  }
  // One partial sum for each node of a panel lets the sums be vectorized.
  constexpr Index lane_count = max_panel_nodes;
  scratch.resize(term_count * rule.size());
  const Rows products{scratch.data(), term_count, rule.size(), rule.size()};
  curves.compute_rates(neuron, rule.nodes, products[0]);
  double mean_square = 0;
  for (Index m = 0; m < rule.size(); ++m) {
    mean_square += rule.weights[m] * products(0, m) * products(0, m);
    products(0, m) *= rule.weights[m];
  }
  curves.get_ball().fill_polynomials(rule.nodes, products);
  double projected_mean_square = 0;
  for (Index k = 0; k < term_count; ++k) {
    std::array<double, lane_count> sums{};
    for (Index first = 0; first < rule.size(); first += lane_count) {
      for (Index lane = 0; lane < lane_count; ++lane) {
        sums[lane] += products(k, first + lane);
      }
    }
    coefficients[k] = std::accumulate(sums.begin(), sums.end(), 0.0);
    projected_mean_square += coefficients[k] * coefficients[k];
  }
  // Enforce Bessel's inequality, which guarantees that gamma is positive semidefinite.
  return std::max(mean_square, projected_mean_square);
}

} // namespace

Series::Series(const TuningCurves& curves, double max_cosine, double absolute_tolerance,
               ThreadPool& pool) {
  const auto d = static_cast<double>(curves.get_ball().get_dimensions());
  for (Index degree = 0; degree < 2 * max_series_order; ++degree) {
    const auto k = static_cast<double>(degree);
    recurrence_.push_back({(2 * k + d) / (k + d), k / (k + d)});
  }
  const Index last_band = get_cosine_band(max_cosine);
  std::vector<double> tails;
  for (Index order = min_series_order; order <= max_series_order; order *= 2) {
    project(curves, order, pool);
    tails = compute_max_tails();
    if (find_required_order(last_band, tails, absolute_tolerance) <= order) {
      break;
    }
  }
  Index required_order = 1;
  for (Index band = 0; band <= last_band; ++band) {
    required_order = std::clamp(find_required_order(band, tails, absolute_tolerance),
                                required_order, get_order());
    band_orders_.push_back(required_order);
  }
}

Index Series::get_order_for_cosine(double cosine) const {
  return band_orders_[std::min(get_cosine_band(cosine), std::ssize(band_orders_) - 1)];
}

void Series::project(const TuningCurves& curves, Index order, ThreadPool& pool) {
  const Index size = curves.size();
  coefficients_ = Array::zeros({size, order + 1});
  mean_squares_.resize(size);
  const Rows coefficients = coefficients_.edit_matrix();
  for_each_range(pool, size, neurons_per_task, [&](Index first, Index count) {
    std::vector<double> scratch;
    for (Index i = first; i < first + count; ++i) {
      mean_squares_[i] = project_curve(curves, i, coefficients[i], scratch);
    }
  });
}

/// Returns, for each order, the maximum over all curves of the mean square truncation error.
std::vector<double> Series::compute_max_tails() const {
  const ConstRows coefficients = coefficients_.matrix();
  std::vector<double> tails(coefficients.cols);
  for (Index i = 0; i < coefficients.rows; ++i) {
    double tail = mean_squares_[i];
    for (Index k = 0; k < coefficients.cols; ++k) {
      tail -= coefficients(i, k) * coefficients(i, k);
      tails[k] = std::max(tails[k], tail);
    }
  }
  return tails;
}

/// Returns the minimum order that meets `absolute_tolerance` in `band`, or get_order() + 1 if none
/// does. By the Cauchy-Schwarz inequality, the terms after order K add at most tails[K] times the
/// maximum |P_k| for k > K.
Index Series::find_required_order(Index band, const std::vector<double>& tails,
                                  double absolute_tolerance) const {
  const double cosine = get_band_max_cosine(band);
  std::vector<double> values{1, cosine};
  for (Index k = 1; k < 2 * get_order(); ++k) {
    values.push_back(recurrence_[k].alpha * cosine * values[k] -
                     recurrence_[k].beta * values[k - 1]);
  }
  double envelope = 0;
  for (Index k = 2 * get_order() - 1; k >= 0; --k) {
    envelope = std::max(envelope, std::abs(values[k + 1]));
    if (k <= get_order() && tails[k] * envelope > absolute_tolerance) {
      return k + 1;
    }
  }
  return 0;
}

} // namespace nef::geometric
