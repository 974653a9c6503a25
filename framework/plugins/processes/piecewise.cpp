#include "framework/plugins/processes/seed.hpp"
#include "framework/plugins/processes/spline.hpp"

#include <nef/error.hpp>
#include <nef/parts/processes.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

constexpr const char* data_key = "data";

/// Returns the maximum difference at which another time counts as equal to `time`. It covers the
/// rounding error of step * dt, and is a negligible fraction of a step in any feasible run.
double get_time_tolerance(double time) { return 1e-14 * time; }

bool is_constant(const Function& function) { return function->pure() && !function->uses_time(); }

void evaluate_at_time(Evaluator& evaluator, double time, Rows row) {
  evaluator.evaluate({&time, 1}, {.rows = 1}, row);
}

/// Validated segments, sorted by start time.
struct SegmentTable {
  std::vector<double> times;
  std::vector<Function> functions;
  Index output_size = 0;

  explicit SegmentTable(Timeline segments) {
    if (segments.empty()) {
      throw ModelError(ErrorCode::missing_value,
                       "data must contain at least one time and its value, such as {0: 1}",
                       data_key);
    }
    for (const auto& [time, function] : segments) {
      if (!std::isfinite(time) || !function || function->uses_input()) {
        throw ModelError(
            ErrorCode::invalid_value,
            fmt::format("data has an invalid segment at t = {}: the time must be finite, and the "
                        "value must be a constant or a function of t only",
                        time),
            data_key);
      }
    }
    std::ranges::sort(segments, {}, &Timeline::value_type::first);
    for (const auto& [time, function] : segments) {
      add_segment(time, function);
    }
  }

  void add_segment(double time, const Function& function) {
    const Index size = function->size_out(0);
    if (!times.empty() && time == times.back()) {
      throw ModelError(ErrorCode::duplicate_name,
                       fmt::format("data has two segments at t = {}: remove one", time), data_key);
    }
    if (!times.empty() && size != output_size) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("all segments of data must have the same size, but the segment "
                                   "at t = {} has size {} and the segment at t = {} has size {}",
                                   times.back(), output_size, time, size),
                       data_key);
    }
    output_size = size;
    times.push_back(time);
    functions.push_back(function);
  }

  /// Returns a segments x `output_size` array of values, with zeros for non-constant segments.
  /// Throws ModelError if a value is not finite.
  Array evaluate_constants(double dt) const {
    Array values = Array::zeros({std::ssize(times), output_size});
    const Rows rows = values.edit_matrix();
    for (Index segment = 0; segment < rows.rows; ++segment) {
      if (is_constant(functions[segment])) {
        evaluate_at_time(*functions[segment]->bind(0, output_size, dt), times[segment],
                         rows.slice_rows(segment, 1));
      }
    }
    if (!values.is_finite()) {
      throw ModelError(ErrorCode::not_finite, "data must contain only finite values", data_key);
    }
    return values;
  }
};

/// Starts each segment on the step nearest to its time. Ties select the later step.
class ZeroOrderHoldRunner : public ProcessRunner {
public:
  ZeroOrderHoldRunner(const SegmentTable& table, double dt)
      : times_(table.times), constants_(table.evaluate_constants(dt)), dt_(dt) {
    for (const Function& function : table.functions) {
      evaluators_.push_back(is_constant(function) ? nullptr
                                                  : function->bind(0, table.output_size, dt));
    }
  }

  void run(const ProcessSteps& steps) override {
    const ConstRows constants = constants_.matrix();
    for (Index row = 0; row < steps.output.rows; ++row) {
      const double time = (steps.first_step + row) * dt_;
      const double start_time_limit = time + dt_ / 2 - get_time_tolerance(time);
      const Index segment = std::ranges::lower_bound(times_, start_time_limit) - times_.begin() - 1;
      if (segment < 0) {
        std::ranges::fill(steps.output[row], 0.0);
      } else if (evaluators_[segment]) {
        evaluate_at_time(*evaluators_[segment], time, steps.output.slice_rows(row, 1));
      } else {
        std::ranges::copy(constants[segment], steps.output[row].begin());
      }
    }
  }

private:
  std::span<const double> times_;
  Array constants_;
  std::vector<std::unique_ptr<Evaluator>> evaluators_;
  double dt_;
};

/// Interpolates with a spline, or by nearest neighbor if `degree` is 0. Outputs zero outside the
/// table's time range.
class InterpolatingRunner : public ProcessRunner {
public:
  InterpolatingRunner(const SegmentTable& table, Index degree, double dt)
      : times_(table.times), constants_(table.evaluate_constants(dt)), dt_(dt) {
    if (degree > 0) {
      spline_.emplace(times_, constants_, degree);
    }
  }

  void run(const ProcessSteps& steps) override {
    for (Index row = 0; row < steps.output.rows; ++row) {
      const double time = (steps.first_step + row) * dt_;
      const double clamped_time = std::clamp(time, times_.front(), times_.back());
      const double tolerance = get_time_tolerance(time);
      if (std::abs(time - clamped_time) > tolerance) {
        std::ranges::fill(steps.output[row], 0.0);
      } else if (spline_) {
        spline_->evaluate(clamped_time, steps.output[row]);
      } else {
        std::ranges::copy(constants_.matrix()[find_nearest_index(clamped_time - tolerance)],
                          steps.output[row].begin());
      }
    }
  }

private:
  /// Returns the index of the segment time nearest to `time`. Ties select the earlier segment.
  Index find_nearest_index(double time) const {
    const Index next = std::ranges::lower_bound(times_, time) - times_.begin();
    return next > 0 && time <= times_[next - 1] / 2 + times_[next] / 2 ? next - 1 : next;
  }

  std::span<const double> times_;
  Array constants_;
  std::optional<Spline> spline_;
  double dt_;
};

/// Returns the spline degree for `interpolation`, or nullopt for a zero-order hold.
std::optional<Index> get_spline_degree(std::string_view interpolation) {
  if (interpolation == "zero") {
    return {};
  }
  if (interpolation == "nearest") {
    return 0;
  }
  return interpolation == "cubic" ? 3 : interpolation == "quadratic" ? 2 : 1;
}

class PiecewiseModel : public ProcessModel {
public:
  explicit PiecewiseModel(const Piecewise& piecewise)
      : table_(piecewise.data), degree_(get_spline_degree(piecewise.interpolation)) {
    if (degree_ && !std::ranges::all_of(table_.functions, is_constant)) {
      throw ModelError(
          ErrorCode::conflict,
          fmt::format("interpolation = '{}' requires constant segments: replace the functions of t "
                      "in data with values, or set interpolation to 'zero'",
                      piecewise.interpolation),
          "interpolation");
    }
    if (degree_ && std::ssize(table_.times) <= *degree_) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("interpolation = '{}' requires at least {} segments in data, not {}",
                      piecewise.interpolation, *degree_ + 1, table_.times.size()),
          "interpolation");
    }
  }

  std::optional<Index> size_out(Index /*size_in*/) const override { return table_.output_size; }
  bool pure() const override {
    return std::ranges::all_of(table_.functions, [](const Function& f) { return f->pure(); });
  }
  void check(double dt) const override { table_.evaluate_constants(dt); }

  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    if (degree_) {
      return std::make_unique<InterpolatingRunner>(table_, *degree_, context.dt);
    }
    return std::make_unique<ZeroOrderHoldRunner>(table_, context.dt);
  }

private:
  SegmentTable table_;
  std::optional<Index> degree_;
};

} // namespace

void Piecewise::declare(Parameters& parameters) {
  parameters
      .add<Timeline>("data", data,
                     "A mapping from start times, in seconds, to values or functions of t.")
      .required();
  parameters
      .add("interpolation", interpolation,
           "The interpolation method. zero holds each segment's value. The other methods output 0 "
           "outside the time range of data.")
      .one_of({"zero", "linear", "nearest", "slinear", "quadratic", "cubic"});
  declare_unused_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> Piecewise::make() const {
  return std::make_shared<PiecewiseModel>(*this);
}

} // namespace nef
