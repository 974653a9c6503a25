#include "framework/plugins/processes/spline.hpp"

#include <algorithm>

namespace nef {
namespace {

void add_scaled(std::span<double> sum, double scale, std::span<const double> term) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    sum[i] += scale * term[i];
  }
}

} // namespace

Spline::Spline(std::span<const double> times, Array values, Index degree)
    : degree_(degree), knots_(degree + 1, times.front()), coefficients_(std::move(values)) {
  // Inner knots lie on the times for an odd degree, and midway between them for an even one.
  for (Index i = 0; i + degree + 1 < std::ssize(times); ++i) {
    knots_.push_back((times[i + (degree + 1) / 2] + times[i + degree / 2 + 1]) / 2);
  }
  knots_.insert(knots_.end(), degree + 1, times.back());
  fit_coefficients(times);
}

/// Uses the Cox-de Boor recurrence.
Spline::Basis Spline::evaluate_basis(double time) const {
  const auto next_knot =
      std::upper_bound(knots_.begin() + degree_ + 1, knots_.end() - degree_ - 1, time);
  Basis result{.first = next_knot - knots_.begin() - degree_ - 1, .weights = {1}};
  for (Index degree = 1; degree <= degree_; ++degree) {
    double carry = 0;
    for (Index i = 0; i < degree; ++i) {
      const double left = next_knot[i - degree];
      const double right = next_knot[i];
      const double contribution = (time - left) / (right - left) * result.weights[i];
      result.weights[i] += carry - contribution;
      carry = contribution;
    }
    result.weights[degree] = carry;
  }
  return result;
}

/// Replaces the values in `coefficients_` with B-spline coefficients. The system is banded and
/// totally positive, so Gaussian elimination needs no pivoting and causes no fill-in.
void Spline::fit_coefficients(std::span<const double> times) {
  const Rows right_hand_sides = coefficients_.edit_matrix();
  std::vector<Basis> rows;
  const auto get_entry = [&rows](Index row, Index col) -> double& {
    return rows[row].weights[col - rows[row].first];
  };
  for (Index row = 0; row < right_hand_sides.rows; ++row) {
    rows.push_back(evaluate_basis(times[row]));
    for (Index pivot = rows[row].first; pivot < row; ++pivot) {
      const double factor = get_entry(row, pivot) / get_entry(pivot, pivot);
      for (Index col = pivot + 1; col <= rows[pivot].first + degree_; ++col) {
        get_entry(row, col) -= factor * get_entry(pivot, col);
      }
      add_scaled(right_hand_sides[row], -factor, right_hand_sides[pivot]);
    }
  }
  for (Index row = right_hand_sides.rows - 1; row >= 0; --row) {
    for (Index col = row + 1; col <= rows[row].first + degree_; ++col) {
      add_scaled(right_hand_sides[row], -get_entry(row, col), right_hand_sides[col]);
    }
    for (double& value : right_hand_sides[row]) {
      value /= get_entry(row, row);
    }
  }
}

void Spline::evaluate(double time, std::span<double> values) const {
  const Basis local_basis = evaluate_basis(time);
  const ConstRows coefficients = coefficients_.matrix();
  std::ranges::fill(values, 0.0);
  for (Index i = 0; i <= degree_; ++i) {
    add_scaled(values, local_basis.weights[i], coefficients[local_basis.first + i]);
  }
}

} // namespace nef
