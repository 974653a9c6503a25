#include <nef/catalogue.hpp>
#include <nef/geometric.hpp>

#include "framework/kernels/matrix_product.hpp"
#include "framework/kernels/vector_loops.hpp"
#include "solvers/geometric/collinear_group.hpp"
#include "solvers/geometric/gamma.hpp"
#include "solvers/geometric/integral_system.hpp"
#include "solvers/geometric/sampled_fit.hpp"
#include "solvers/geometric/upsilon.hpp"
#include "solvers/sampled_solver.hpp"

#include <algorithm>
#include <iterator>

namespace nef {
namespace {

using namespace geometric;

/// Maximum panel widths in one dimension, in radians. A non-polynomial function may be
/// discontinuous or oscillate anywhere, so it needs thousands of nodes.
constexpr double polynomial_panel_width = 0.1;
constexpr double general_panel_width = 0.002;

/// A problem's targets, partitioned by whether they can be integrated exactly.
struct ClassifiedTargets {
  std::vector<Target> exact{};
  std::vector<Expansion> polynomials{}; ///< One for each output of `exact`.
  std::vector<Target> general{};

  explicit ClassifiedTargets(const DecodingProblem& problem) {
    for (const Target& target : problem.targets()) {
      if (auto outputs = expand_target(target, problem, max_exact_degree)) {
        exact.push_back(target);
        std::move(outputs->begin(), outputs->end(), std::back_inserter(polynomials));
      } else {
        general.push_back(target);
      }
    }
  }
};

/// Returns gamma and upsilon in the member order of `group`. `values` (nodes x outputs) holds the
/// targets at the group's quadrature nodes.
IntegralSystem integrate_members(const CollinearGroup& group, Array values,
                                 const SolveContext& context) {
  ThreadPool& pool = *context.pool;
  IntegralSystem system(context, std::ssize(group.get_members()), values.cols(), 0);
  group.for_each_block(pool, [&](const CollinearGroup::Block& block) {
    const Rows weighted = values.edit_matrix().slice_rows(block.first, block.rates.cols);
    for (Index m = 0; m < weighted.rows; ++m) {
      vectors::scale(block.root_weights[m], weighted[m].data(), weighted.cols);
    }
    const Index first = block.first_active;
    const Index count = block.n_active;
    if (count > 0) {
      const MatrixOperand rates = transpose_operand(block.rates.slice_rows(first, count));
      add_gram(rates, system.gamma.get_view().slice_rows(first, count).slice_cols(first, count),
               pool);
      add_product(transpose_operand(weighted), rates,
                  system.upsilon.edit_matrix().slice_cols(first, count), pool);
    }
  });
  return system;
}

/// Computes the integrals and decoders for one DecodingProblem.
class GeometricIntegrator {
public:
  GeometricIntegrator(const Geometric& settings, const DecodingProblem& problem)
      : problem_(problem), tolerance_(settings.tolerance), curves_(problem, Geometric::about.name),
        sigma_(settings.reg * curves_.get_peak_rate()), targets_(problem) {}

  Array solve_decoders() const {
    Array decoders = Array::zeros({problem_.n_outputs(), curves_.size()});
    if (problem_.dimensions() == 1) {
      solve_on_line(targets_.exact, polynomial_panel_width, decoders);
      solve_on_line(targets_.general, general_panel_width, decoders);
      return decoders;
    }
    IntegralSystem system = integrate_over_ball();
    system.solve(problem_.pool(), "increase reg");
    scatter_decoders(system.upsilon, targets_.exact, decoders);
    if (!targets_.general.empty()) {
      scatter_decoders(
          fit_to_samples(problem_, targets_.general, system.gamma.get_view(), sigma_, tolerance_),
          targets_.general, decoders);
    }
    return decoders;
  }

  IntegralSystem integrate_full_system() const {
    const bool all_exact = targets_.general.empty();
    if (problem_.dimensions() == 1) {
      return integrate_over_line(problem_.targets(),
                                 all_exact ? polynomial_panel_width : general_panel_width);
    }
    if (!all_exact) {
      throw targets_.general.front().make_error(
          ErrorCode::unsupported,
          "function must be a polynomial to have an exact upsilon in more than one dimension; "
          "dimensions = " +
              std::to_string(problem_.dimensions()),
          "function");
    }
    return integrate_over_ball();
  }

private:
  double get_absolute_tolerance() const { return tolerance_ * sigma_ * sigma_; }

  IntegralSystem integrate_over_ball() const {
    IntegralSystem system(problem_.context(), curves_.size(), std::ssize(targets_.polynomials),
                          sigma_);
    const Series series = integrate_gamma(curves_, get_absolute_tolerance(),
                                          system.gamma.get_view(), problem_.pool());
    integrate_upsilon(curves_, series, targets_.polynomials, system.upsilon.edit_matrix(),
                      problem_.pool());
    return system;
  }

  /// Uses the same quadrature rule for gamma and upsilon, so that its errors cancel in the
  /// decoders.
  IntegralSystem integrate_over_line(const std::vector<Target>& targets, double panel_width) const {
    std::vector<CollinearGroup::Member> members(curves_.size());
    for (Index i = 0; i < curves_.size(); ++i) {
      members[i] = {i, curves_.get_directions()[i]};
    }
    const CollinearGroup group(curves_, std::move(members), get_absolute_tolerance(), panel_width);
    Array points = group.get_rule().nodes;
    for (double& point : points.edit()) {
      point *= problem_.tuning().radius;
    }
    Array values = evaluate_targets(problem_, targets, points.matrix());
    const IntegralSystem sorted = integrate_members(group, std::move(values), problem_.context());
    IntegralSystem system(problem_.context(), curves_.size(), sorted.upsilon.rows(), sigma_);
    group.scatter_products(sorted.gamma.get_view(), system.gamma.get_view());
    const Rows upsilon = system.upsilon.edit_matrix();
    for (Index output = 0; output < upsilon.rows; ++output) {
      for (Index i = 0; i < upsilon.cols; ++i) {
        upsilon(output, group.get_members()[i].neuron) = sorted.upsilon(output, i);
      }
    }
    return system;
  }

  void solve_on_line(const std::vector<Target>& targets, double panel_width,
                     Array& decoders) const {
    if (!targets.empty()) {
      IntegralSystem system = integrate_over_line(targets, panel_width);
      system.solve(problem_.pool(), "increase reg");
      scatter_decoders(system.upsilon, targets, decoders);
    }
  }

  /// Copies consecutive rows of `solved` to each target's rows of `decoders`.
  static void scatter_decoders(const Array& solved, const std::vector<Target>& targets,
                               Array& decoders) {
    const Index n = decoders.cols();
    auto next = solved.values().begin();
    for (const Target& target : targets) {
      std::copy_n(next, target.size * n, decoders.edit().begin() + target.first_output * n);
      next += target.size * n;
    }
  }

  const DecodingProblem& problem_;
  double tolerance_;
  TuningCurves curves_;
  double sigma_;
  ClassifiedTargets targets_;
};

Array solve(const Geometric& solver, DecodingProblem& problem) {
  return GeometricIntegrator(solver, problem).solve_decoders();
}

} // namespace

void Geometric::declare(Parameters& parameters) {
  declare_weights(parameters, weights);
  declare_reg(parameters, reg);
  parameters
      .add("tolerance", tolerance,
           "The maximum error of each integral, as a fraction of the noise variance.")
      .at_least(min_tolerance)
      .at_most(0.1);
}

std::shared_ptr<const SolverModel> Geometric::make() const { return make_solver(*this, solve); }

Integrals Geometric::integrals(const DecodingProblem& problem) const {
  Geometric validated_copy = *this;
  Parameters::from_object(validated_copy).check();
  return GeometricIntegrator(*this, problem).integrate_full_system().to_integrals();
}

void add_geometric_solvers(Catalogue& catalogue) {
  catalogue.add<Geometric>().add<GeometricTaylor>();
}

} // namespace nef
