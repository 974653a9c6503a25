#pragma once

#include "solvers/geometric/tuning_curves.hpp"

namespace nef::geometric {

inline constexpr Index min_series_order = 16;
inline constexpr Index max_series_order = 256;

/// P_{k+1} = alpha t P_k - beta P_{k-1}, for the Gegenbauer polynomials with P_k(1) = 1.
struct Recurrence {
  double alpha = 0;
  double beta = 0;
};

/// The expansion of the tuning curves in orthonormal Gegenbauer polynomials, with the order needed
/// to compute the mean product of two curves from the cosine between their directions.
class Series {
public:
  /// Selects an order that meets `absolute_tolerance` for cosines up to `max_cosine`, limited to
  /// `max_series_order`.
  Series(const TuningCurves& curves, double max_cosine, double absolute_tolerance,
         ThreadPool& pool);

  Index get_order() const { return coefficients_.cols() - 1; }
  /// Returns the coefficients, neurons x (order + 1).
  const Array& get_coefficients() const { return coefficients_; }
  /// Returns E[a^2], which is at least the sum of the squared coefficients.
  double get_mean_square(Index neuron) const { return mean_squares_[neuron]; }
  const std::vector<Recurrence>& get_recurrence() const { return recurrence_; }
  /// Returns the order needed for magnitudes up to `cosine`, which must not exceed the
  /// constructor's `max_cosine`.
  Index get_order_for_cosine(double cosine) const;

private:
  void project(const TuningCurves& curves, Index order, ThreadPool& pool);
  std::vector<double> compute_max_tails() const;
  Index find_required_order(Index band, const std::vector<double>& tails,
                            double absolute_tolerance) const;

  std::vector<Recurrence> recurrence_;
  Array coefficients_;
  std::vector<double> mean_squares_;
  std::vector<Index> band_orders_;
};

} // namespace nef::geometric
