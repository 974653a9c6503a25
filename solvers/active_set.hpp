#pragma once

#include <nef/array.hpp>

#include <span>
#include <vector>

namespace nef {

/// Minimizes x' H x / 2 - c' x + l1 |x| for a positive semidefinite H, subject to x >= 0 if
/// `Penalty::non_negative` is set.
///
/// This is Lawson and Hanson's method, extended to both signs. The fixed variable with the steepest
/// scaled descent is released. The free variables then move toward their joint minimum, and any
/// that reaches zero is fixed again. The Cholesky factor U of the free submatrix of H is updated
/// after each change.
class ActiveSet {
public:
  struct Penalty {
    double l1 = 0;
    bool non_negative = true;
  };

  /// `hessian` must hold both triangles and outlive this object. The variables start at zero.
  ActiveSet(ConstRows hessian, Penalty penalty);

  /// Continues from the current solution x, at which `descent` must equal c - H x. A second call
  /// with a more accurate `descent` refines the result. Returns false if the search does not
  /// converge within `max_steps`.
  bool minimize(std::span<const double> descent, Index max_steps);

  std::span<const double> get_solution() const { return x_; }

private:
  struct FreeVariable {
    Index variable = 0;
    double sign = 1;
    /// The variable's column of U, from the first row to the diagonal.
    std::vector<double> column{};
  };

  /// Returns the fixed variable with the steepest scaled descent, or -1 if none exceeds the
  /// tolerance.
  Index find_entering_variable() const;
  void release_variable(Index variable);
  void fix_variable(Index free_index);
  /// Solves U' z = `values` in place. `values` has one element per free variable.
  void forward_substitute(std::vector<double>& values) const;
  std::vector<double> compute_newton_step() const;
  /// Steps toward the minimum over the free variables. Returns false if one of them reaches zero
  /// first.
  bool advance();

  ConstRows hessian_;
  Penalty penalty_;
  std::vector<double> x_;
  std::vector<double> descent_;
  /// 1 / sqrt(H(i, i)), or 0 if variable i is free or H(i, i) is zero.
  std::vector<double> diagonal_scales_;
  std::vector<FreeVariable> free_variables_;
  double tolerance_ = 0;
};

} // namespace nef
