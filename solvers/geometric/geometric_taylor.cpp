// The method of A. Voelker's notebook "Geometric Decoder Optimization".
#include <nef/geometric.hpp>

#include "framework/kernels/matrix_product.hpp"
#include "solvers/geometric/expansion.hpp"
#include "solvers/geometric/integral_system.hpp"
#include "solvers/geometric/tuning_curves.hpp"
#include "solvers/sampled_solver.hpp"

#include <nef/neurons.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

using namespace geometric;

constexpr double segment_width = 0.05;
constexpr Index max_segments = 50;
/// The central-difference step, as a fraction of a segment's half width. The error is about 1e-6.
constexpr double difference_step = 1e-3;
/// The maximum degree whose product with a quadratic is integrated exactly by one Gauss-Legendre
/// panel.
constexpr Index max_taylor_degree = 2 * max_panel_nodes - 3;

struct Interval {
  double low = -1;
  double high = 1;
};

/// Returns the address of `problem`. Throws ModelError if the method does not support it.
const DecodingProblem* require_supported_problem(const DecodingProblem& problem) {
  const auto hint = "; use Geometric instead";
  const Target& first = problem.targets().front();
  if (problem.dimensions() != 1) {
    throw first.make_error(ErrorCode::unsupported,
                           fmt::format("GeometricTaylor requires dimensions = 1, not {}{}",
                                       problem.dimensions(), hint));
  }
  const NeuronType& type = problem.tuning().neuron_type;
  const NeuronType curve = as_rate_type(type);
  if (curve.name() != ReLU::about.name && curve.name() != Sigmoid::about.name &&
      curve.name() != LIFRate::about.name) {
    throw first.make_error(ErrorCode::unsupported,
                           fmt::format("GeometricTaylor requires a neuron_type with the tuning "
                                       "curve of ReLU, Sigmoid or LIFRate, not {}{}",
                                       type.name(), hint));
  }
  for (const Target& target : problem.targets()) {
    if (target.function && !expand_target(target, problem, max_taylor_degree)) {
      throw target.make_error(
          ErrorCode::unsupported,
          fmt::format("GeometricTaylor requires function to be a polynomial of degree at most {}, "
                      "as an expression or a Polynomial, not '{}'{}",
                      max_taylor_degree, target.function->text(), hint));
    }
  }
  return &problem;
}

/// Returns the integral of the product of `first` and `second`, which must cover the same interval.
double integrate_product(const TaylorSegment& first, const TaylorSegment& second) {
  const auto& a = first.coefficients;
  const auto& b = second.coefficients;
  return 2 * first.half_width *
         (a[0] * b[0] + (a[0] * b[2] + a[1] * b[1] + a[2] * b[0]) / 3 + a[2] * b[2] / 5);
}

class TaylorCurves {
public:
  explicit TaylorCurves(const DecodingProblem& problem)
      : problem_(*require_supported_problem(problem)),
        curves_(problem, GeometricTaylor::about.name),
        is_linear_(as_rate_type(problem.tuning().neuron_type).name() == ReLU::about.name) {}

  Interval get_active_interval(Index neuron) const {
    if (!curves_.is_silent_below_knot()) {
      return {};
    }
    const double start = std::clamp(curves_.get_knot(neuron), -1.0, 1.0);
    return get_sign(neuron) > 0 ? Interval{start, 1} : Interval{-1, -start};
  }

  std::vector<TaylorSegment> compute_segments(Index neuron) const {
    std::vector<TaylorSegment> result;
    fill_segments(neuron, get_active_interval(neuron), result);
    return result;
  }

  void fill_segments(Index neuron, Interval interval, std::vector<TaylorSegment>& segments) const {
    const double width = interval.high - interval.low;
    if (width <= 0) {
      segments.clear();
      return;
    }
    const Index count = std::clamp<Index>(static_cast<Index>(width / segment_width), 1,
                                          is_linear_ ? 1 : max_segments);
    const double half_width = width / static_cast<double>(2 * count);
    segments.resize(count);
    std::array<double, 3 * max_segments> storage;
    const std::span<double> samples(storage.data(), 3 * count);
    for (Index s = 0; s < count; ++s) {
      const double midpoint = interval.low + static_cast<double>(2 * s + 1) * half_width;
      const double step = difference_step * half_width;
      segments[s].center = midpoint;
      segments[s].half_width = half_width;
      samples[3 * s] = midpoint - step;
      samples[3 * s + 1] = midpoint;
      samples[3 * s + 2] = midpoint + step;
    }
    curves_.compute_rates(neuron, samples, samples, get_sign(neuron));
    for (Index s = 0; s < count; ++s) {
      const double* a = &samples[3 * s];
      segments[s].coefficients = {a[1], (a[2] - a[0]) * (0.5 / difference_step),
                                  (a[2] - 2 * a[1] + a[0]) *
                                      (0.5 / (difference_step * difference_step))};
    }
  }

  IntegralSystem integrate(double reg) const {
    const Index n = curves_.size();
    IntegralSystem system(problem_.context(), n, problem_.n_outputs(),
                          reg * curves_.get_peak_rate());
    const Rows gamma = system.gamma.get_view();
    const Rows upsilon = system.upsilon.edit_matrix();
    std::vector<NeuronSegments> neuron_segments(n);
    problem_.pool().for_each(
        n, [&](Index i) { neuron_segments[i] = {i, get_active_interval(i), compute_segments(i)}; });
    problem_.pool().for_each(n, [&](Index i) {
      std::array<std::vector<TaylorSegment>, 2> scratch;
      for (Index j = i; j < n; ++j) {
        const Interval overlap{std::max(neuron_segments[i].active_interval.low,
                                        neuron_segments[j].active_interval.low),
                               std::min(neuron_segments[i].active_interval.high,
                                        neuron_segments[j].active_interval.high)};
        gamma(i, j) =
            compute_mean_product(get_segments_on_interval(overlap, neuron_segments[i], scratch[0]),
                                 get_segments_on_interval(overlap, neuron_segments[j], scratch[1]));
      }
      add_target_products(i, upsilon.slice_cols(i, 1));
    });
    return system;
  }

private:
  /// The segments that cover a neuron's whole active interval.
  struct NeuronSegments {
    Index neuron = 0;
    Interval active_interval{};
    std::vector<TaylorSegment> segments{};
  };

  double get_sign(Index neuron) const { return curves_.get_directions()[neuron]; }

  std::span<const TaylorSegment>
  get_segments_on_interval(Interval interval, const NeuronSegments& neuron_segments,
                           std::vector<TaylorSegment>& scratch) const {
    if (interval.low == neuron_segments.active_interval.low &&
        interval.high == neuron_segments.active_interval.high) {
      return neuron_segments.segments;
    }
    fill_segments(neuron_segments.neuron, interval, scratch);
    return scratch;
  }

  static double compute_mean_product(std::span<const TaylorSegment> first,
                                     std::span<const TaylorSegment> second) {
    double integral = 0;
    for (std::size_t s = 0; s < first.size(); ++s) {
      integral += integrate_product(first[s], second[s]);
    }
    return integral / 2;
  }

  void add_target_products(Index neuron, Rows column) const {
    const QuadratureRule& unit_rule = get_gauss_legendre_rule(max_panel_nodes);
    std::vector<double> points;
    std::vector<double> weighted_rates;
    for (const TaylorSegment& segment : compute_segments(neuron)) {
      for (Index m = 0; m < unit_rule.size(); ++m) {
        const double u = 2 * unit_rule.nodes[m] - 1;
        points.push_back((segment.center + u * segment.half_width) * problem_.tuning().radius);
        weighted_rates.push_back(unit_rule.weights[m] * segment.half_width * segment.evaluate(u));
      }
    }
    if (!points.empty()) {
      const Array values = evaluate_targets(problem_, problem_.targets(), Array(points).matrix());
      add_product(transpose_operand(values), Array(weighted_rates), column, problem_.pool());
    }
  }

  const DecodingProblem& problem_;
  TuningCurves curves_;
  bool is_linear_;
};

Array solve(const GeometricTaylor& solver, DecodingProblem& problem) {
  IntegralSystem system = TaylorCurves(problem).integrate(solver.reg);
  system.solve(problem.pool(), "increase reg, or use Geometric, whose integrals are more accurate");
  return system.upsilon;
}

} // namespace

void GeometricTaylor::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
}

std::shared_ptr<const SolverModel> GeometricTaylor::make() const {
  return make_solver(*this, solve);
}

Integrals GeometricTaylor::integrals(const DecodingProblem& problem) const {
  return TaylorCurves(problem).integrate(reg).to_integrals();
}

std::vector<TaylorSegment> GeometricTaylor::segments(const DecodingProblem& problem, Index neuron) {
  if (neuron < 0 || neuron >= problem.n_neurons()) {
    throw ModelError(
        ErrorCode::index_out_of_range,
        fmt::format("neuron must be from 0 to {}, not {}", problem.n_neurons() - 1, neuron));
  }
  return TaylorCurves(problem).compute_segments(neuron);
}

} // namespace nef
