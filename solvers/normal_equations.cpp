#include "solvers/normal_equations.hpp"

#include "framework/kernels/linear_algebra.hpp"
#include "framework/kernels/steady_rates.hpp"
#include "framework/kernels/submatrix.hpp"
#include "solvers/line_sweep.hpp"

#include <algorithm>

namespace nef {
namespace {

NormalEquations sum_over_points(const Tuning& tuning, ConstRows points, ConstRows targets,
                                const SolveContext& context) {
  const Index n_neurons = tuning.n_neurons();
  const Array columns = make_encoder_columns(tuning);
  const bool use_sweep = can_sweep(tuning);
  ThreadPool& pool = *context.pool;
  NormalEquations equations{.gram = ScratchMatrix::make_upper_triangular(context, n_neurons),
                            .right_hand_sides = Array::zeros({targets.cols, n_neurons}),
                            .rates = RateSummary(n_neurons)};
  // A small block stays in cache; a larger one needs fewer passes over a large Gram matrix.
  const Index block_rows = n_neurons <= 256 ? 128 : n_neurons <= 1024 ? 256 : 1024;
  for (Index row = 0; row < points.rows; row += block_rows) {
    const ConstRows block = points.slice_rows(row, std::min(block_rows, points.rows - row));
    const auto [first, count] =
        use_sweep ? find_firing_window(tuning, block) : NeuronWindow{0, n_neurons};
    const ScratchMatrix scratch(context, block.rows, count);
    const Rows activities = scratch.get_view();
    fill_rates(tuning, columns, block, activities, pool, first);
    equations.rates.add(activities, first);
    add_gram(activities, get_diagonal_block(equations.gram.get_view(), first, count), pool);
    add_product(transpose_operand(targets.slice_rows(row, block.rows)), activities,
                equations.right_hand_sides.edit_matrix().slice_cols(first, count), pool);
  }
  return equations;
}

/// Accumulates the equations in sweep order (see line_sweep.hpp), then restores the original neuron
/// order.
NormalEquations sum_by_sweep(const Tuning& tuning, const Array& points, const Array& targets,
                             const SolveContext& context) {
  const Index n_neurons = tuning.n_neurons();
  const std::vector<Index> rows = sort_points_for_sweep(points);
  const std::vector<Index> neurons = sort_neurons_for_sweep(tuning);
  NormalEquations sorted_equations =
      sum_over_points(select_tuning_neurons(tuning, neurons), extract_rows(points, rows).matrix(),
                      extract_rows(targets, rows).matrix(), context);
  std::vector<Index> sorted_indices(n_neurons);
  for (Index index = 0; index < n_neurons; ++index) {
    sorted_indices[neurons[index]] = index;
  }
  ScratchMatrix gram = ScratchMatrix::make_upper_triangular(context, n_neurons);
  const Rows sorted_gram = sorted_equations.gram.get_view();
  const Rows output_gram = gram.get_view();
  mirror_upper(sorted_gram);
  for (Index row = 0; row < n_neurons; ++row) {
    const double* source = &sorted_gram(sorted_indices[row], 0);
    for (Index col = row; col < n_neurons; ++col) {
      output_gram(row, col) = source[sorted_indices[col]];
    }
  }
  sorted_equations.rates.reorder(sorted_indices);
  return {.gram = std::move(gram),
          .right_hand_sides = extract_columns(sorted_equations.right_hand_sides.matrix(),
                                              Selection(sorted_indices, n_neurons)),
          .rates = std::move(sorted_equations.rates)};
}

} // namespace

NormalEquations build_normal_equations(DecodingProblem& problem, const Array& targets) {
  const Tuning& tuning = problem.tuning();
  const Array& points = problem.points();
  NormalEquations equations =
      can_sweep(tuning)
          ? sum_by_sweep(tuning, points, targets, problem.context())
          : sum_over_points(tuning, points.matrix(), targets.matrix(), problem.context());
  if (equations.rates.get_max_magnitude() == 0) {
    throw problem.make_no_activity_error();
  }
  return equations;
}

void add_ridge(Rows gram, double ridge) {
  for (Index i = 0; i < gram.rows; ++i) {
    gram(i, i) += ridge;
  }
}

void solve_gram(Rows gram, Rows right_hand_sides, ThreadPool& pool, std::string_view hint) {
  for (Index i = 0; i < gram.rows; ++i) {
    if (gram(i, i) == 0) {
      gram(i, i) = 1;
    }
  }
  if (!factor_cholesky(gram, pool)) {
    throw ModelError(ErrorCode::solver_failed,
                     "the Gram matrix is not positive definite, because the neurons' tuning curves "
                     "are nearly linearly dependent: " +
                         std::string(hint),
                     "solver");
  }
  solve_cholesky(gram, right_hand_sides, pool);
}

Array solve_with_smaller_gram(DecodingProblem& problem, ConstRows activities,
                              const std::function<void(Rows gram, Rows right_hand_sides)>& invert) {
  const Array& targets = problem.target_values();
  ThreadPool& pool = problem.pool();
  const bool is_underdetermined = activities.rows < activities.cols;
  const MatrixOperand tall_matrix =
      is_underdetermined ? transpose_operand(activities) : MatrixOperand(activities);
  const ScratchMatrix gram =
      ScratchMatrix::make_upper_triangular(problem.context(), tall_matrix.cols);
  add_gram(tall_matrix, gram.get_view(), pool);
  Array right_hand_sides =
      is_underdetermined ? targets.transpose()
                         : compute_matrix_product(transpose_operand(targets), activities, pool);
  invert(gram.get_view(), right_hand_sides.edit_matrix());
  return is_underdetermined ? compute_matrix_product(right_hand_sides, activities, pool)
                            : right_hand_sides;
}

} // namespace nef
