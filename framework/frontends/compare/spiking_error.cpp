#include "framework/frontends/compare/spiking_error.hpp"

#include "framework/kernels/matrix_product.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace nef {

DecodingError compute_spiking_error(DecodingProblem& problem, const Array& decoders,
                                    SpikeNoise& noise) {
  constexpr Index block_point_count = 256;
  const ConstRows points = problem.points().matrix();
  const ConstRows targets = problem.target_values().matrix();
  std::vector<double> variance_sums(problem.n_neurons());
  double error_square_sum = 0;
  double target_square_sum = 0;
  for (Index first = 0; first < points.rows; first += block_point_count) {
    const Index count = std::min(block_point_count, points.rows - first);
    Array rates = Array::zeros({count, problem.n_neurons()});
    Array means = Array::zeros(rates.shape());
    Array variances = Array::zeros(rates.shape());
    problem.compute_activities(points.slice_rows(first, count), rates.edit_matrix());
    noise.compute_moments(rates.values(), means.edit(), variances.edit());
    const Array decoded =
        compute_matrix_product(means, transpose_operand(decoders), problem.pool());
    for (Index row = 0; row < count; ++row) {
      std::ranges::transform(variance_sums, variances.matrix()[row], variance_sums.begin(),
                             std::plus());
      for (Index output = 0; output < targets.cols; ++output) {
        const double target = targets(first + row, output);
        const double error = decoded[row * targets.cols + output] - target;
        error_square_sum += error * error;
        target_square_sum += target * target;
      }
    }
  }
  for (Index i = 0; i < decoders.size(); ++i) {
    error_square_sum += decoders[i] * decoders[i] * variance_sums[i % problem.n_neurons()];
  }
  const auto count = static_cast<double>(points.rows * targets.cols);
  return {.rmse = std::sqrt(error_square_sum / count),
          .target_rms = std::sqrt(target_square_sum / count)};
}

} // namespace nef
