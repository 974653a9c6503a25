#include "solvers/active_set.hpp"

#include "framework/kernels/vector_loops.hpp"

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

/// A negative gradient or pivot below this fraction of its initial value is rounding error.
constexpr double relative_tolerance = 1e-14;

double compute_diagonal_scale(double diagonal) {
  return diagonal > 0 ? 1 / std::sqrt(diagonal) : 0;
}

} // namespace

ActiveSet::ActiveSet(ConstRows hessian, Penalty penalty)
    : hessian_(hessian), penalty_(penalty), x_(hessian.rows), diagonal_scales_(hessian.rows) {
  for (Index i = 0; i < hessian.rows; ++i) {
    diagonal_scales_[i] = compute_diagonal_scale(hessian(i, i));
  }
}

bool ActiveSet::minimize(std::span<const double> descent, Index max_steps) {
  descent_.assign(descent.begin(), descent.end());
  for (Index i = 0; i < hessian_.rows; ++i) {
    tolerance_ =
        std::max(tolerance_, relative_tolerance * std::abs(descent_[i]) * diagonal_scales_[i]);
  }
  for (Index step = 0; step < max_steps; ++step) {
    if (!advance()) {
      continue;
    }
    const Index entering_variable = find_entering_variable();
    if (entering_variable < 0) {
      return true;
    }
    release_variable(entering_variable);
  }
  return false;
}

Index ActiveSet::find_entering_variable() const {
  Index best_variable = -1;
  double best_gain = tolerance_;
  for (Index i = 0; i < hessian_.rows; ++i) {
    const double descent_magnitude = penalty_.non_negative ? descent_[i] : std::abs(descent_[i]);
    const double gain = (descent_magnitude - penalty_.l1) * diagonal_scales_[i];
    if (gain > best_gain) {
      best_variable = i;
      best_gain = gain;
    }
  }
  return best_variable;
}

void ActiveSet::release_variable(Index variable) {
  std::vector<double> column;
  column.reserve(free_variables_.size() + 1);
  for (const FreeVariable& other : free_variables_) {
    column.push_back(hessian_(variable, other.variable));
  }
  forward_substitute(column);
  // If `variable` is linearly dependent on the free variables, the tiny pivot gives a long step,
  // which moves one of them to its bound.
  const double diagonal = hessian_(variable, variable);
  const double pivot = diagonal - vectors::dot(column.data(), column.data(), std::ssize(column));
  column.push_back(std::sqrt(std::max(pivot, relative_tolerance * diagonal)));
  free_variables_.push_back({variable, std::copysign(1.0, descent_[variable]), std::move(column)});
  diagonal_scales_[variable] = 0;
}

void ActiveSet::fix_variable(Index free_index) {
  const Index variable = free_variables_[free_index].variable;
  x_[variable] = 0;
  diagonal_scales_[variable] = compute_diagonal_scale(hessian_(variable, variable));
  free_variables_.erase(free_variables_.begin() + free_index);
  // Each later column now has one subdiagonal element, which a Givens rotation eliminates.
  std::vector<std::pair<double, double>> rotations;
  for (Index column_index = free_index; column_index < std::ssize(free_variables_);
       ++column_index) {
    std::vector<double>& column = free_variables_[column_index].column;
    for (Index row = free_index; row < column_index; ++row) {
      const auto [cos, sin] = rotations[row - free_index];
      vectors::rotate(cos, sin, &column[row]);
    }
    const double length =
        std::sqrt(column[column_index] * column[column_index] + column.back() * column.back());
    rotations.emplace_back(column[column_index] / length, column.back() / length);
    column.pop_back();
    column.back() = length;
  }
}

void ActiveSet::forward_substitute(std::vector<double>& values) const {
  for (Index i = 0; i < std::ssize(free_variables_); ++i) {
    const std::vector<double>& column = free_variables_[i].column;
    values[i] = (values[i] - vectors::dot(column.data(), values.data(), i)) / column[i];
  }
}

std::vector<double> ActiveSet::compute_newton_step() const {
  std::vector<double> step;
  step.reserve(free_variables_.size());
  for (const FreeVariable& free_variable : free_variables_) {
    step.push_back(descent_[free_variable.variable] - penalty_.l1 * free_variable.sign);
  }
  forward_substitute(step);
  for (Index i = std::ssize(free_variables_) - 1; i >= 0; --i) {
    const std::vector<double>& column = free_variables_[i].column;
    step[i] /= column[i];
    vectors::add_multiple(-step[i], column.data(), step.data(), i);
  }
  return step;
}

bool ActiveSet::advance() {
  const std::vector<double> step = compute_newton_step();
  double fraction = 1;
  Index blocking_index = -1;
  for (Index i = 0; i < std::ssize(free_variables_); ++i) {
    const double distance_to_bound =
        std::max(0.0, free_variables_[i].sign * x_[free_variables_[i].variable]);
    const double step_toward_bound = -free_variables_[i].sign * step[i];
    if (fraction * step_toward_bound > distance_to_bound) {
      fraction = distance_to_bound / step_toward_bound;
      blocking_index = i;
    }
  }
  for (Index i = 0; i < std::ssize(free_variables_); ++i) {
    const FreeVariable& free_variable = free_variables_[i];
    const double change = fraction * step[i];
    x_[free_variable.variable] =
        free_variable.sign *
        std::max(0.0, free_variable.sign * (x_[free_variable.variable] + change));
    vectors::add_multiple(-change, &hessian_(free_variable.variable, 0), descent_.data(),
                          hessian_.cols);
  }
  if (blocking_index < 0) {
    return true;
  }
  const Index variable = free_variables_[blocking_index].variable;
  const bool is_degenerate_step =
      fraction == 0 && blocking_index + 1 == std::ssize(free_variables_);
  fix_variable(blocking_index);
  if (is_degenerate_step) {
    // The variable was selected only because of rounding error. Zeroing its gradient prevents
    // cycling.
    descent_[variable] = 0;
  }
  return false;
}

} // namespace nef
