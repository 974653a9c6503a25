#include "framework/builder/weights.hpp"

#include "framework/kernels/matrix_product.hpp"
#include "framework/kernels/submatrix.hpp"

namespace nef {

Array sample_transform(const ConnectionData& connection, Index seed) {
  return connection.with_error_context([&] {
    return connection.options.transform.weights(
        connection.get_transform_shape(), connection.make_random_stream(seed).child("transform"));
  });
}

Array apply_transform(const Array& transform, const Array& matrix, ThreadPool& pool) {
  if (transform.rank() == 2) {
    return compute_matrix_product(transform, matrix, pool);
  }
  Array result = matrix;
  const Rows rows = result.edit_matrix();
  for (Index row = 0; row < rows.rows; ++row) {
    const double factor = transform[transform.rank() == 0 ? 0 : row];
    for (double& value : rows[row]) {
      value *= factor;
    }
  }
  return result;
}

Array compute_post_currents(const BuiltModel& model, Index connection, const Array& values,
                            ThreadPool& pool) {
  const Port& post = model.graph->connections[connection].post;
  const Array encoders =
      extract_columns(model.ensembles[post.id].compute_scaled_encoders().matrix(), post.selection);
  return compute_matrix_product(
      encoders, apply_transform(model.connections[connection].transform, values, pool), pool);
}

DecodingProblem make_weight_problem(const BuiltModel& model, Index connection,
                                    DecodingProblem& problem) {
  const Array currents =
      compute_post_currents(model, connection, problem.target_values().transpose(), problem.pool());
  return {problem.tuning(),
          {{.table = currents.transpose(), .owner = &model.graph->connections[connection]}},
          {.values = problem.points(), .scale = false},
          problem.context(),
          problem.random()};
}

void combine_weight_factors(BuiltModel& model, Index connection, ThreadPool& pool) {
  const ConnectionData& data = model.graph->connections[connection];
  BuiltConnection& built = model.connections[connection];
  if (data.full_weights) {
    built = {.weights = compute_post_currents(model, connection, built.decoders, pool)};
  } else if (data.decoded) {
    built = {.weights = apply_transform(built.transform, built.decoders, pool)};
  } else if (built.transform.rank() == 2) {
    built = {.weights = built.transform};
  } else {
    built = {.weights =
                 apply_transform(built.transform, Array::identity(data.function_size), pool)};
  }
}

Array BuiltConnection::compute_weights() const {
  if (weights.has_value()) {
    return weights;
  }
  ThreadPool serial_pool(1);
  return decoders.has_value() ? apply_transform(transform, decoders, serial_pool) : transform;
}

} // namespace nef
