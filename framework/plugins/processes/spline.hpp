#pragma once

#include <nef/array.hpp>

#include <array>
#include <span>
#include <vector>

namespace nef {

/// A vector-valued interpolating spline, with SciPy's not-a-knot end conditions.
class Spline {
public:
  static constexpr Index max_degree = 3;

  /// `times` must be strictly ascending, with more than `degree` elements. `values` has one row per
  /// time. `degree` is from 1 to `max_degree`.
  Spline(std::span<const double> times, Array values, Index degree);

  /// Writes the spline's value at `time` to `values`. `time` must be within the range of `times`.
  void evaluate(double time, std::span<double> values) const;

private:
  /// The `degree + 1` B-splines that are nonzero at a given time, starting at index `first`.
  struct Basis {
    Index first = 0;
    std::array<double, max_degree + 1> weights{};
  };

  Basis evaluate_basis(double time) const;
  void fit_coefficients(std::span<const double> times);

  Index degree_;
  std::vector<double> knots_;
  Array coefficients_;
};

} // namespace nef
