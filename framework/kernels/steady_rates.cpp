#include "framework/kernels/steady_rates.hpp"

#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/matrix_product.hpp"
#include "framework/kernels/submatrix.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

void require_neurons(const Tuning& tuning) {
  if (!tuning.encoders.has_value()) {
    throw ModelError(
        ErrorCode::unsupported,
        "a Direct ensemble has no neurons, and therefore no tuning; set another neuron_type");
  }
}

/// Converts `block` (points x neurons) in place from encoder projections to firing rates.
void convert_projections_to_rates(const Tuning& tuning, Index first_neuron, Rows block) {
  const double* gain = tuning.gain.values().data() + first_neuron;
  const double* bias = tuning.bias.values().data() + first_neuron;
  for (Index row = 0; row < block.rows; ++row) {
    double* current = &block(row, 0);
    for (Index neuron = 0; neuron < block.cols; ++neuron) {
      current[neuron] = gain[neuron] * current[neuron] + bias[neuron];
    }
  }
  if (block.stride == block.cols) {
    const std::span block_values(block.data, block.rows * block.cols);
    tuning.neuron_type->rates(block_values, block_values);
    return;
  }
  for (Index row = 0; row < block.rows; ++row) {
    tuning.neuron_type->rates(block[row], block[row]);
  }
}

} // namespace

Array make_encoder_columns(const Tuning& tuning) {
  require_neurons(tuning);
  Array columns = tuning.encoders.reshape({tuning.n_neurons(), tuning.dimensions()}).transpose();
  for (double& value : columns.edit()) {
    value /= tuning.radius;
  }
  return columns;
}

Tuning select_tuning_neurons(Tuning tuning, const std::vector<Index>& neurons) {
  for (Array* array :
       {&tuning.encoders, &tuning.gain, &tuning.bias, &tuning.max_rates, &tuning.intercepts}) {
    if (array->has_value()) {
      *array = extract_rows(*array, neurons);
    }
  }
  return tuning;
}

void fill_rates(const Tuning& tuning, const Array& columns, ConstRows points, Rows out,
                ThreadPool& pool, Index first_neuron) {
  if (points.cols != tuning.dimensions()) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("points has {} columns, expected dimensions = {}; pass one row per point",
                    points.cols, tuning.dimensions()));
  }
  const ConstRows selected_encoders = columns.matrix().slice_cols(first_neuron, out.cols);
  constexpr Index cache_value_count = 32'768;
  const Index block_rows = std::max<Index>(16, cache_value_count / tuning.n_neurons() / 8 * 8);
  for_each_range(pool, points.rows, block_rows, [&](Index first, Index count) {
    multiply(points.slice_rows(first, count), selected_encoders, out.slice_rows(first, count),
             pool);
    convert_projections_to_rates(tuning, first_neuron, out.slice_rows(first, count));
  });
}

Array Tuning::compute_scaled_encoders() const {
  Array scaled = encoders;
  if (scaled.has_value()) {
    const Rows rows = scaled.edit_matrix();
    for (Index neuron = 0; neuron < rows.rows; ++neuron) {
      for (double& value : rows[neuron]) {
        value *= gain[neuron] / radius;
      }
    }
  }
  return scaled;
}

Array Tuning::rates(const Array& points) const {
  const Array columns = make_encoder_columns(*this);
  const bool is_single_point = points.rank() == 1 && dimensions() > 1;
  const Array rows = is_single_point ? points.reshape({1, points.size()}) : points;
  Array out = Array::zeros({rows.rows(), n_neurons()});
  ThreadPool serial_pool(1);
  fill_rates(*this, columns, rows.matrix(), out.edit_matrix(), serial_pool);
  return out;
}

} // namespace nef
