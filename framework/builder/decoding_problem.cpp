#include <nef/decoding_problem.hpp>

#include "framework/kernels/steady_rates.hpp"
#include "framework/kernels/submatrix.hpp"

#include <nef/graph.hpp>
#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

/// Locks `context.callback_lock` if `function` may have hidden state.
std::unique_lock<std::mutex> lock_if_impure(const Function& function, const SolveContext& context) {
  return function->pure() ? std::unique_lock<std::mutex>()
                          : std::unique_lock<std::mutex>(*context.callback_lock);
}

/// Calls `action`, which runs the target's function. Rethrows a ModelError with the target's owner
/// and the key "function".
template <class Action>
auto call_with_function_context(const Target& target, const Action& action) {
  try {
    return action();
  } catch (const ModelError& error) {
    throw target.make_error(error.code(), error.faults().front().message, "function");
  }
}

std::string format_eval_point(std::span<const double> point) {
  constexpr std::size_t max_displayed_values = 8;
  std::string text;
  for (const double value : point.first(std::min(point.size(), max_displayed_values))) {
    text += fmt::format("{}{:.4g}", text.empty() ? "" : ", ", value);
  }
  return point.size() == 1
             ? text
             : fmt::format("[{}{}]", text, point.size() > max_displayed_values ? ", ..." : "");
}

void check_finite(const Target& target, ConstRows x, ConstRows y) {
  for (Index row = 0; row < y.rows; ++row) {
    for (const double value : y[row]) {
      if (!std::isfinite(value)) {
        throw target.make_error(
            ErrorCode::not_finite,
            fmt::format("the function returns {} at the evaluation point x = {}, expected a finite "
                        "value; change the function, or set eval_points that exclude such points",
                        std::isnan(value) ? "nan" : fmt::format("{}", value),
                        format_eval_point(x[row])),
            "function");
      }
    }
  }
}

void check_table(const Target& target, const EvalPoints& points, Index n_points) {
  if (!points.values.array().has_value()) {
    throw target.make_error(ErrorCode::missing_value,
                            "a table of targets requires explicit evaluation points, one per row",
                            "function");
  }
  if (target.table.rows() != n_points) {
    throw target.make_error(
        ErrorCode::shape_mismatch,
        fmt::format("the table has {} rows of targets, expected one for each of {} points",
                    target.table.rows(), n_points),
        "function");
  }
  if (!target.table.is_finite()) {
    throw target.make_error(ErrorCode::not_finite, "the targets must be finite numbers",
                            "function");
  }
}

Index infer_target_size(const Target& target, const SolveContext& context) {
  if (!target.function) {
    return target.selection.size();
  }
  if (target.size > 0) {
    return target.size;
  }
  const auto lock = lock_if_impure(target.function, context);
  return call_with_function_context(
      target, [&] { return target.function->size_out(target.selection.size()); });
}

void check_tuning(const Tuning& tuning) {
  const Index n_neurons = tuning.n_neurons();
  if (!tuning.neuron_type || n_neurons == 0 || tuning.dimensions() == 0 ||
      tuning.gain.size() != n_neurons || tuning.bias.size() != n_neurons || !(tuning.radius > 0)) {
    throw ModelError(ErrorCode::invalid_value,
                     "decoding needs a tuning with a neuron type, a radius above 0, and an "
                     "encoder, a gain and a bias for each neuron");
  }
}

} // namespace

ModelError Target::make_error(ErrorCode code, std::string message, std::string key) const {
  const ModelError error(code, std::move(message), std::move(key));
  return owner != nullptr ? error.with_context(owner->path, owner->origin.get()) : error;
}

Index get_default_point_count(Index n_neurons, Index dimensions) {
  return std::max(std::clamp<Index>(500 * dimensions, 750, 2500), 2 * n_neurons);
}

DecodingProblem::DecodingProblem(Tuning tuning, std::vector<Target> targets, EvalPoints points,
                                 SolveContext context, const Random& random)
    : tuning_(std::move(tuning)), targets_(std::move(targets)), eval_points_(std::move(points)),
      context_(std::move(context)), random_(random) {
  check_tuning(tuning_);
  encoder_columns_ = make_encoder_columns(tuning_);
  if (!eval_points_.values.has_value()) {
    eval_points_.values = ScatteredHypersphere{};
  }
  if (targets_.empty() || n_points() < 1) {
    throw ModelError(ErrorCode::missing_value,
                     "decoding needs at least one target and one evaluation point");
  }
  Index first_output = 0;
  for (Target& target : targets_) {
    if (target.selection.size() == 0) {
      target.selection = Selection(Slice(), dimensions());
    } else if (target.selection.get_source_size() != dimensions()) {
      throw target.make_error(
          ErrorCode::shape_mismatch,
          fmt::format("the slice has source size {}, expected the ensemble's dimensions = {}",
                      target.selection.get_source_size(), dimensions()),
          "pre");
    }
    if (target.table.has_value()) {
      check_table(target, eval_points_, n_points());
    }
    target.size =
        target.table.has_value() ? target.table.cols() : infer_target_size(target, context_);
    target.first_output = first_output;
    first_output += target.size;
  }
}

Index DecodingProblem::n_outputs() const {
  return targets_.back().first_output + targets_.back().size;
}

Index DecodingProblem::n_points() const {
  const Array& explicit_points = eval_points_.values.array();
  if (explicit_points.rank() == 0) {
    return eval_points_.count.value_or(get_default_point_count(n_neurons(), dimensions()));
  }
  return explicit_points.rank() == 1 && dimensions() > 1 ? 1 : explicit_points.rows();
}

std::string DecodingProblem::describe_nonuniform_points() const {
  if (std::ranges::any_of(targets_,
                          [](const Target& target) { return target.table.has_value(); })) {
    return "the function is a table";
  }
  const Distribution& distribution = eval_points_.values.distribution();
  if (!distribution) {
    return "eval_points are a list of points";
  }
  if (!distribution->fills_unit_ball(dimensions())) {
    return "eval_points are drawn from " + distribution.to_string();
  }
  if (!eval_points_.scale && tuning_.radius != 1) {
    return "eval_points are not scaled by the radius";
  }
  return {};
}

const Array& DecodingProblem::points() {
  if (!points_.has_value()) {
    const Draw draw{n_points(), dimensions(), dimensions()};
    points_ = eval_points_.values.materialize(draw, random_.child("eval_points"), "eval_points");
    if (eval_points_.scale && tuning_.radius != 1) {
      for (double& value : points_.edit()) {
        value *= tuning_.radius;
      }
    }
  }
  return points_;
}

const Array& DecodingProblem::activities() {
  if (!activities_.has_value()) {
    Array rates = Array::zeros({n_points(), n_neurons()});
    compute_activities(points().matrix(), rates.edit_matrix());
    if (std::ranges::all_of(rates.values(), [](double rate) { return rate == 0; })) {
      throw make_no_activity_error();
    }
    activities_ = std::move(rates);
  }
  return activities_;
}

const Array& DecodingProblem::target_values() {
  if (!target_values_.has_value()) {
    Array values = Array::zeros({n_points(), n_outputs()});
    for (const Target& target : targets_) {
      const Rows out = values.edit_matrix().slice_cols(target.first_output, target.size);
      if (target.table.has_value()) {
        select_columns(target.table.matrix(), Selection(Slice(), target.size), out);
      } else {
        evaluate_target(target, points().matrix(), out);
      }
    }
    target_values_ = std::move(values);
  }
  return target_values_;
}

void DecodingProblem::compute_activities(ConstRows points, Rows out) const {
  fill_rates(tuning_, encoder_columns_, points, out, pool());
}

void DecodingProblem::evaluate_target(const Target& target, ConstRows points, Rows out) const {
  if (target.table.has_value()) {
    throw target.make_error(ErrorCode::unsupported, "a table has values only at its own points",
                            "function");
  }
  if (points.cols != dimensions()) {
    throw target.make_error(
        ErrorCode::shape_mismatch,
        fmt::format("each point has {} values, but the ensemble has {} dimensions", points.cols,
                    dimensions()),
        "eval_points");
  }
  if (!target.function) {
    select_columns(points, target.selection, out);
    return;
  }
  const Array selected =
      target.selection.is_whole() ? Array() : extract_columns(points, target.selection);
  const ConstRows x = selected.has_value() ? selected.matrix() : points;
  call_with_function_context(target, [&] {
    const auto lock = lock_if_impure(target.function, context_);
    target.function->bind(x.cols, target.size, context_.dt)->evaluate({}, x, out);
  });
  check_finite(target, x, out);
}

Array DecodingProblem::evaluate_targets(const Array& points) const {
  Array values = Array::zeros({points.rows(), n_outputs()});
  for (const Target& target : targets_) {
    evaluate_target(target, points.matrix(),
                    values.edit_matrix().slice_cols(target.first_output, target.size));
  }
  return values;
}

Array DecodingProblem::solve(const Solver& solver) {
  Array decoders = solver->solve(*this);
  const Shape shape{n_outputs(), n_neurons()};
  if (decoders.shape() != shape) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("{} returned {}, but decoders must be {}, with a row for each output",
                    solver.name(), format_shape(decoders.shape()), format_shape(shape)),
        "solver");
  }
  if (!decoders.is_finite()) {
    throw ModelError(ErrorCode::solver_failed,
                     fmt::format("{} returned decoders that are not finite; check the magnitudes "
                                 "of the function's values and of the rates, or use another solver",
                                 solver.name()),
                     "solver");
  }
  return decoders;
}

ModelError DecodingProblem::make_no_activity_error() const {
  return ModelError(
      ErrorCode::solver_failed,
      "no neuron fires at any evaluation point, so no decoders can be computed; lower the "
      "ensemble's intercepts, or set eval_points that exceed the intercepts",
      "eval_points");
}

DecodingProblem DecodingProblem::with_targets(std::vector<Target> targets) const {
  DecodingProblem other(tuning_, std::move(targets), eval_points_, context_, random_);
  other.points_ = points_;
  other.activities_ = activities_;
  return other;
}

DecodingProblem DecodingProblem::make_held_out_problem(Index count) const {
  EvalPoints held_out_points = eval_points_;
  held_out_points.count = count;
  return {tuning_, targets_, std::move(held_out_points), context_, random_.child("held_out")};
}

} // namespace nef
