#include "solvers/geometric/sampled_fit.hpp"

#include "framework/kernels/linear_algebra.hpp"
#include "framework/kernels/vector_loops.hpp"
#include "solvers/geometric/integral_system.hpp"

#include <nef/parts/distributions.hpp>

#include <algorithm>
#include <cmath>

namespace nef::geometric {
namespace {

constexpr Index oversampling = 16;
/// Limits the points to 128 MB by reducing the oversampling factor, to a minimum of 2.
constexpr Index max_coordinates = Index{1} << 24;
constexpr Index rates_per_block = Index{1} << 18;
constexpr Index max_iterations = 100;

Array draw_points(const DecodingProblem& problem) {
  const Index default_count = get_default_point_count(problem.n_neurons(), problem.dimensions());
  const Index count = std::clamp(max_coordinates / problem.dimensions(), 2 * default_count,
                                 oversampling * default_count);
  Array points =
      ScatteredHypersphere{}.make()->sample({count, problem.dimensions()}, problem.random());
  for (double& coordinate : points.edit()) {
    coordinate *= problem.tuning().radius;
  }
  return points;
}

/// Returns the mean of y' a over `points` (outputs x neurons), in one pass. a is a point's rates,
/// and y is its row of the block that `get_block_values(first point index, rates)` returns.
template <class BlockValues>
Array compute_mean_rate_product(const DecodingProblem& problem, ConstRows points,
                                Index output_count, const BlockValues& get_block_values) {
  const Index block_rows = std::max<Index>(rates_per_block / problem.n_neurons(), 128);
  Array buffer = Array::zeros({std::min(block_rows, points.rows), problem.n_neurons()});
  Array mean = Array::zeros({output_count, problem.n_neurons()});
  for (Index first = 0; first < points.rows; first += block_rows) {
    const Rows rates =
        buffer.edit_matrix().slice_rows(0, std::min(block_rows, points.rows - first));
    problem.compute_activities(points.slice_rows(first, rates.rows), rates);
    add_product(transpose_operand(get_block_values(first, rates)), rates, mean.edit_matrix(),
                problem.pool());
  }
  for (double& value : mean.edit()) {
    value /= static_cast<double>(points.rows);
  }
  return mean;
}

/// The conjugate gradient state of one output. Its result is independent of the other outputs.
struct ConjugateGradient {
  std::span<double> decoders{};
  std::span<double> residual{};
  std::span<double> direction{};
  double loss = 0;                ///< The mean squared error, plus the regularization.
  double preconditioned_norm = 0; ///< residual . preconditioned residual
  bool converged = false;

  void update_direction(std::span<const double> preconditioned) {
    const double next_norm =
        vectors::dot(residual.data(), preconditioned.data(), std::ssize(residual));
    const double beta = preconditioned_norm > 0 ? next_norm / preconditioned_norm : 0;
    for (std::size_t i = 0; i < direction.size(); ++i) {
      direction[i] = preconditioned[i] + beta * direction[i];
    }
    preconditioned_norm = next_norm;
  }

  /// Steps along `direction`. `matrix_product` is the system matrix times `direction`.
  void advance(std::span<const double> matrix_product) {
    const Index size = std::ssize(matrix_product);
    const double step =
        preconditioned_norm / vectors::dot(direction.data(), matrix_product.data(), size);
    vectors::add_multiple(step, direction.data(), decoders.data(), size);
    vectors::add_multiple(-step, matrix_product.data(), residual.data(), size);
    loss -= step * preconditioned_norm;
  }
};

} // namespace

Array fit_to_samples(const DecodingProblem& problem, const std::vector<Target>& targets,
                     ConstRows factor, double sigma, double tolerance) {
  const Array points = draw_points(problem);
  const Array values = evaluate_targets(problem, targets, points.matrix());
  const Index output_count = values.cols();
  Array residuals = compute_mean_rate_product(
      problem, points.matrix(), output_count,
      [&](Index first, Rows rates) { return values.matrix().slice_rows(first, rates.rows); });
  Array decoders = Array::zeros(residuals.shape());
  Array directions = Array::zeros(residuals.shape());
  std::vector<ConjugateGradient> cg_solvers;
  cg_solvers.reserve(output_count);
  for (Index k = 0; k < output_count; ++k) {
    cg_solvers.push_back(
        {decoders.edit_matrix()[k], residuals.edit_matrix()[k], directions.edit_matrix()[k]});
  }
  for (Index m = 0; m < values.size(); ++m) {
    cg_solvers[m % output_count].loss += values[m] * values[m] / static_cast<double>(values.rows());
  }

  const auto has_converged = [](const ConjugateGradient& cg_solver) { return cg_solver.converged; };
  for (Index step = 0; step < max_iterations; ++step) {
    Array preconditioned = residuals;
    solve_cholesky(factor, preconditioned.edit_matrix(), problem.pool());
    for (Index k = 0; k < output_count; ++k) {
      if (ConjugateGradient& cg_solver = cg_solvers[k]; !cg_solver.converged) {
        cg_solver.update_direction(preconditioned.matrix()[k]);
        // The preconditioner is nearly exact, so `preconditioned_norm` approximates the remaining
        // reduction in loss.
        cg_solver.converged =
            !(cg_solver.preconditioned_norm > tolerance * std::abs(cg_solver.loss));
      }
    }
    if (std::all_of(cg_solvers.begin(), cg_solvers.end(), has_converged)) {
      break;
    }
    Array matrix_products =
        compute_mean_rate_product(problem, points.matrix(), output_count, [&](Index, Rows rates) {
          return compute_matrix_product(rates, transpose_operand(directions), problem.pool());
        });
    vectors::add_multiple(sigma * sigma, directions.values().data(), matrix_products.edit().data(),
                          matrix_products.size());
    for (Index k = 0; k < output_count; ++k) {
      if (!cg_solvers[k].converged) {
        cg_solvers[k].advance(matrix_products.matrix()[k]);
      }
    }
  }
  return decoders;
}

} // namespace nef::geometric
