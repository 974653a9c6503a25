#pragma once

#include <nef/solver.hpp>

#include <array>
#include <memory>
#include <vector>

// Solvers that integrate over the ball instead of sampling it. docs/solvers.md derives them.
// `weights` and `reg` have the same meaning as in <nef/solvers.hpp>.
namespace nef {

class Catalogue;

/// The linear system (gamma + sigma^2 I) D = upsilon for the decoders D. Expectations of the rates
/// a and targets f are over the ball.
struct Integrals {
  Array gamma{};    ///< E[a a'], neurons x neurons.
  Array upsilon{};  ///< E[f a'], outputs x neurons.
  double sigma = 0; ///< The standard deviation of the assumed noise, in Hz.
};

/// Computes each integral to within `tolerance` times the noise variance.
struct Geometric {
  static constexpr About about{
      "Geometric", "Regularized least squares from integrals over the ball, in any dimension."};
  static constexpr double min_tolerance = 1e-6;
  bool weights = false;
  double reg = 0.1;
  double tolerance = 1e-3;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;

  /// Computes the linear system of `problem`. Throws ModelError if the solver does not support the
  /// problem, or for a non-polynomial target in more than one dimension, whose upsilon is never
  /// formed.
  Integrals integrals(const DecodingProblem& problem) const;
};

/// The quadratic Taylor polynomial of a tuning curve on a subinterval of [-1, 1], in units of the
/// radius.
struct TaylorSegment {
  double center = 0;
  double half_width = 0;
  /// The coefficients of 1, u and u^2, where u = (x - center) / half_width.
  std::array<double, 3> coefficients{};

  double evaluate(double u) const {
    return coefficients[0] + u * (coefficients[1] + u * coefficients[2]);
  }
};

/// Integrates piecewise Taylor approximations of the tuning curves in closed form.
struct GeometricTaylor {
  static constexpr About about{
      "GeometricTaylor",
      "Voelker's piecewise Taylor integrals, for polynomial targets in one dimension."};
  bool weights = false;
  double reg = 0.1;

  void declare(Parameters& parameters);
  std::shared_ptr<const SolverModel> make() const;

  /// Computes the linear system of `problem`. Throws ModelError if the solver does not support it.
  Integrals integrals(const DecodingProblem& problem) const;
  /// Returns the segments that cover the interval on which the neuron with index `neuron` is
  /// active.
  static std::vector<TaylorSegment> segments(const DecodingProblem& problem, Index neuron);
};

/// Registers Geometric and GeometricTaylor. Throws ModelError if one is already registered.
void add_geometric_solvers(Catalogue& catalogue);

} // namespace nef
