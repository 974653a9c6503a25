#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/linear_algebra.hpp"
#include "solvers/normal_equations.hpp"
#include "solvers/pseudoinverse.hpp"
#include "solvers/sampled_solver.hpp"
#include "solvers/symmetric_eigensolver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>
#include <limits>

namespace nef {
namespace {

/// The eigenvalues of A' A are the squared singular values of A, and are much faster to compute.
/// For `rcond` of at least this value, the retained ones have at least eight significant digits.
constexpr double min_rcond_for_gram = 1e-4;

/// Multiplies each row of `right_hand_sides` by the pseudoinverse of `gram`, in place.
void solve_truncated(Rows gram, Rows right_hand_sides, double rcond, ThreadPool& pool) {
  const SymmetricEigensolver eigensolver(gram);
  const std::vector<double>& eigenvalues = eigensolver.get_eigenvalues();
  const double cutoff = rcond * rcond * std::ranges::max(eigenvalues);
  for_each_range(pool, right_hand_sides.rows, 1, [&](Index row, Index /*count*/) {
    const std::span<double> right_hand_side = right_hand_sides[row];
    eigensolver.to_eigenbasis(right_hand_side);
    for (Index i = 0; i < right_hand_sides.cols; ++i) {
      right_hand_side[i] = eigenvalues[i] > cutoff ? right_hand_side[i] / eigenvalues[i] : 0;
    }
    eigensolver.from_eigenbasis(right_hand_side);
  });
}

Array solve(const Lstsq& solver, DecodingProblem& problem) {
  const Array& targets = problem.target_values();
  ThreadPool& pool = problem.pool();
  if (solver.rcond < min_rcond_for_gram) {
    const double rcond = std::max(solver.rcond, std::numeric_limits<double>::epsilon());
    return apply_pseudoinverse(problem.activities(), targets.transpose(), rcond, pool);
  }
  return solve_with_smaller_gram(problem, problem.activities().matrix(),
                                 [&](Rows gram, Rows right_hand_sides) {
                                   solve_truncated(gram, right_hand_sides, solver.rcond, pool);
                                 });
}

} // namespace

void Lstsq::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  parameters
      .add("rcond", rcond,
           "Singular values below this fraction of the largest are treated as zero.")
      .at_least(0)
      .at_most(1);
}

std::shared_ptr<const SolverModel> Lstsq::make() const {
  if (rcond == 1) {
    throw ModelError(ErrorCode::invalid_value,
                     "rcond must be below 1, not 1, which would drop every singular value",
                     "rcond");
  }
  return make_solver(*this, solve);
}

} // namespace nef
