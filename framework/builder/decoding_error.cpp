#include "framework/builder/decoding_jobs.hpp"
#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/matrix_product.hpp"

#include <fmt/core.h>

#include <cmath>

namespace nef {
namespace {

constexpr Index held_out_point_count = 256;

/// Decoders to evaluate, and the index of the problem's output that their first row decodes.
struct DecoderCandidate {
  ConstRows decoders{};
  Index first_output = 0;
};

struct SumsOfSquares {
  double error_sum = 0;
  double target_sum = 0;

  void add(ConstRows decoded, ConstRows expected) {
    for (Index row = 0; row < expected.rows; ++row) {
      for (Index col = 0; col < expected.cols; ++col) {
        const double error = decoded(row, col) - expected(row, col);
        error_sum += error * error;
        target_sum += expected(row, col) * expected(row, col);
      }
    }
  }
};

std::vector<DecodingError>
compute_candidate_errors(DecodingProblem& problem,
                         const std::vector<DecoderCandidate>& candidates) {
  const ConstRows points = problem.points().matrix();
  const ConstRows expected = problem.target_values().matrix();
  Array block = Array::zeros({std::min(points.rows, held_out_point_count), problem.n_neurons()});
  std::vector<SumsOfSquares> sums_of_squares(candidates.size());
  for (Index first = 0; first < points.rows; first += block.rows()) {
    const Index count = std::min(block.rows(), points.rows - first);
    const Rows activities = block.edit_matrix().slice_rows(0, count);
    problem.compute_activities(points.slice_rows(first, count), activities);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const auto& [decoders, first_output] = candidates[i];
      sums_of_squares[i].add(
          compute_matrix_product(activities, transpose_operand(decoders), problem.pool()).matrix(),
          expected.slice_rows(first, count).slice_cols(first_output, decoders.rows));
    }
  }
  std::vector<DecodingError> errors;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto count = static_cast<double>(points.rows * candidates[i].decoders.rows);
    errors.push_back({.rmse = std::sqrt(sums_of_squares[i].error_sum / count),
                      .target_rms = std::sqrt(sums_of_squares[i].target_sum / count)});
  }
  return errors;
}

void measure_job_errors(const BuiltModel& model, const DecodingJob& job,
                        const SolveContext& context, DecodingErrors& errors) {
  DecodingProblem problem =
      job.make_problem(*model.graph, model.ensembles[job.ensemble], model.seed, context)
          .make_held_out_problem(held_out_point_count);
  std::vector<DecoderCandidate> candidates;
  std::vector<DecoderConsumer> consumers;
  for (std::size_t target = 0; target < job.consumers.size(); ++target) {
    for (const DecoderConsumer consumer : job.consumers[target]) {
      candidates.push_back({get_consumer_decoders(model, consumer).matrix(),
                            problem.targets()[target].first_output});
      consumers.push_back(consumer);
    }
  }
  const std::vector<DecodingError> candidate_errors = compute_candidate_errors(problem, candidates);
  for (std::size_t i = 0; i < consumers.size(); ++i) {
    (consumers[i].kind == Kind::probe ? errors.probes : errors.connections)[consumers[i].id] =
        candidate_errors[i];
  }
}

} // namespace

DecodingError compute_decoding_error(DecodingProblem& problem, const Array& decoders) {
  const Shape shape{problem.n_outputs(), problem.n_neurons()};
  if (decoders.shape() != shape) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the decoders are {}, but must be {}, with a row for each output",
                                 format_shape(decoders.shape()), format_shape(shape)));
  }
  return compute_candidate_errors(problem, {{decoders.matrix(), 0}}).front();
}

DecodingErrors compute_held_out_errors(const BuiltModel& model, ThreadPool& pool) {
  const Graph& graph = *model.graph;
  DecodingErrors errors;
  errors.connections.resize(graph.connections.size());
  errors.probes.resize(graph.probes.size());
  std::vector<std::vector<DecoderConsumer>> consumers = group_consumers_by_ensemble(graph);
  const SolveContext context(pool);
  for_each_range(pool, std::ssize(consumers), 1, [&](Index ensemble, Index /*count*/) {
    std::erase_if(consumers[ensemble], [&](DecoderConsumer consumer) {
      return !get_consumer_decoders(model, consumer).has_value();
    });
    for (const DecodingJob& job : make_merged_jobs(graph, consumers[ensemble])) {
      try {
        if (job.solver->fits_targets()) {
          measure_job_errors(model, job, context, errors);
        }
      } catch (const ModelError&) {
        // The model is valid, because it was built. A failure at the held-out points only leaves
        // this job's errors unmeasured.
        continue;
      }
    }
  });
  return errors;
}

} // namespace nef
