#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/linear_algebra.hpp"
#include "framework/kernels/vector_loops.hpp"
#include "solvers/active_set.hpp"
#include "solvers/normal_equations.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/solvers.hpp>

#include <algorithm>

// Nnls, and its regularized forms NnlsL2 and NnlsL2nz.
namespace nef {
namespace {

/// Returns, for each row b of `right_hand_sides`, the x >= 0 that minimizes |M x - b|, where M is
/// `matrix`.
Array fit_non_negative(ConstRows matrix, const Array& right_hand_sides,
                       const SolveContext& context) {
  ThreadPool& pool = *context.pool;
  const Index n = matrix.cols;
  const Index max_steps = 100 * (n + 1);
  const ScratchMatrix hessian = ScratchMatrix::make_upper_triangular(context, n);
  add_gram(matrix, hessian.get_view(), pool);
  mirror_upper(hessian.get_view());
  Array solutions = Array::zeros({right_hand_sides.rows(), n});
  const Rows out = solutions.edit_matrix();
  for_each_range(pool, right_hand_sides.rows(), 1, [&](Index output, Index /*count*/) {
    ActiveSet active_set(hessian.get_view(), {});
    const double* x = active_set.get_solution().data();
    Array residual = Array::zeros({1, matrix.rows});
    // M' M is much worse conditioned than M. A second pass from the true residual restores the
    // accuracy (iterative refinement).
    for (int pass = 0; pass < 2; ++pass) {
      for (Index row = 0; row < matrix.rows; ++row) {
        residual.edit()[row] = right_hand_sides(output, row) - vectors::dot(&matrix(row, 0), x, n);
      }
      if (!active_set.minimize(compute_matrix_product(residual, matrix, pool).values(),
                               max_steps)) {
        throw ModelError(ErrorCode::solver_failed,
                         "non-negative least squares did not converge in " +
                             std::to_string(max_steps) +
                             " iterations: use NnlsL2, with a larger reg if necessary",
                         "solver");
      }
    }
    std::ranges::copy(active_set.get_solution(), out[output].begin());
  });
  return solutions;
}

/// Minimizes |(A' A + m diag(sigma^2)) D - A' max(Y, 0)|. Each neuron's sigma^2 is
/// `compute_variance(max_rate, fraction_positive)`.
template <class Variance>
Array fit_regularized(DecodingProblem& problem, const Variance& compute_variance) {
  Array targets = problem.target_values();
  for (double& value : targets.edit()) {
    value = std::max(value, 0.0);
  }
  const NormalEquations equations = build_normal_equations(problem, targets);
  const Rows gram = equations.gram.get_view();
  const double max_rate = equations.rates.get_max_rate();
  for (Index neuron = 0; neuron < gram.rows; ++neuron) {
    gram(neuron, neuron) +=
        static_cast<double>(problem.n_points()) *
        compute_variance(max_rate, equations.rates.get_positive_fraction(neuron));
  }
  mirror_upper(gram);
  return fit_non_negative(gram, equations.right_hand_sides, problem.context());
}

Array solve_unregularized(const Nnls& /*solver*/, DecodingProblem& problem) {
  const Array right_hand_sides = problem.target_values().transpose();
  return fit_non_negative(problem.activities().matrix(), right_hand_sides, problem.context());
}

Array solve_l2(const NnlsL2& solver, DecodingProblem& problem) {
  return fit_regularized(problem, [&](double max_rate, double /*fraction_positive*/) {
    const double sigma = solver.reg * max_rate;
    return sigma * sigma;
  });
}

Array solve_l2nz(const NnlsL2nz& solver, DecodingProblem& problem) {
  return fit_regularized(problem, [&](double max_rate, double fraction_positive) {
    const double sigma = solver.reg * max_rate;
    const double variance = sigma * sigma * fraction_positive;
    return variance == 0 ? 1 : variance;
  });
}

} // namespace

void Nnls::declare(Parameters& parameters) { declare_weights(parameters, weights); }

void NnlsL2::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
}

void NnlsL2nz::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
}

std::shared_ptr<const SolverModel> Nnls::make() const {
  return make_solver(*this, solve_unregularized, FullWeights::solved_directly);
}

std::shared_ptr<const SolverModel> NnlsL2::make() const {
  return make_solver(*this, solve_l2, FullWeights::solved_directly);
}

std::shared_ptr<const SolverModel> NnlsL2nz::make() const {
  return make_solver(*this, solve_l2nz, FullWeights::solved_directly);
}

} // namespace nef
