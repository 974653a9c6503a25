#include "framework/plugins/synapses/discretize.hpp"

#include <nef/error.hpp>
#include <nef/parts/synapses.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

constexpr Index max_order = 256;

/// Coefficients in order of descending power.
using Polynomial = std::vector<double>;

bool is_zero(double value) { return value == 0; }

Polynomial strip_leading_zeros(const Array& coefficients, const char* key) {
  if (coefficients.rank() > 1 || coefficients.size() == 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} must be a list of coefficients, highest power first, not {}",
                                 key, format_shape(coefficients.shape())),
                     key);
  }
  const auto values = coefficients.values();
  return {std::ranges::find_if_not(values, is_zero), values.end()};
}

/// A proper transfer function: both polynomials have the same length, and `den` starts with 1.
struct TransferFunction {
  Polynomial num;
  Polynomial den;

  explicit TransferFunction(const LinearFilter& filter)
      : num(strip_leading_zeros(filter.num, "num")), den(strip_leading_zeros(filter.den, "den")) {
    if (den.empty()) {
      throw ModelError(ErrorCode::invalid_value, "den must have at least one nonzero coefficient",
                       "den");
    }
    if (num.size() > den.size()) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("the filter is improper: num has degree {}, so den must have "
                                   "degree at least {}, not {}",
                                   num.size() - 1, num.size() - 1, den.size() - 1),
                       "num");
    }
    num.insert(num.begin(), den.size() - num.size(), 0.0);
    const double leading = den.front();
    for (Polynomial* polynomial : {&num, &den}) {
      for (double& coefficient : *polynomial) {
        coefficient /= leading;
        if (!std::isfinite(coefficient)) {
          throw ModelError(ErrorCode::not_finite,
                           fmt::format("the leading coefficient of den, {}, is too small: "
                                       "normalizing the other coefficients overflows",
                                       leading),
                           "den");
        }
      }
    }
  }

  Index get_order() const { return std::ssize(den) - 1; }
  bool has_feedback() const { return !std::all_of(den.begin() + 1, den.end(), is_zero); }
};

/// Returns the power of two that balances the norms of row and column `state` of `a`, or 1 if they
/// are already balanced.
double compute_balancing_factor(Rows a, Index state) {
  double row = 0;
  double column = 0;
  for (Index other = 0; other < a.rows; ++other) {
    row += other == state ? 0 : std::abs(a(state, other));
    column += other == state ? 0 : std::abs(a(other, state));
  }
  if (row == 0 || column == 0) {
    return 1;
  }
  const double factor = std::exp2(std::round((std::log2(row) - std::log2(column)) / 2));
  return column * factor + row / factor < 0.95 * (column + row) ? factor : 1;
}

/// Rescales the states (Parlett and Reinsch). A high-order filter's coefficients span tens of
/// orders of magnitude, so rounding error would otherwise dominate the matrix exponential.
void balance(SystemMatrices& system) {
  const Rows a = system.a.edit_matrix();
  const Rows c = system.c.edit_matrix();
  double input_scale = 1; // Only state 0 has input. Its scale is folded into c, so b stays 1.
  for (bool changed = true; changed;) {
    changed = false;
    for (Index state = 0; state < a.rows; ++state) {
      const double factor = compute_balancing_factor(a, state);
      for (Index other = 0; other < a.rows; ++other) {
        a(state, other) /= factor;
        a(other, state) *= factor;
      }
      c(0, state) *= factor;
      input_scale /= state == 0 ? factor : 1;
      changed = changed || factor != 1;
    }
  }
  for (double& weight : c[0]) {
    weight *= input_scale;
  }
}

SystemMatrices make_companion_form(const TransferFunction& function) {
  const Index order = function.get_order();
  SystemMatrices system{.a = Array::zeros({order, order}),
                        .b = Array::zeros({order, 1}),
                        .c = Array::zeros({1, order}),
                        .d = Array::filled({1, 1}, function.num[0])};
  const Rows a = system.a.edit_matrix();
  system.b.edit()[0] = 1;
  for (Index state = 0; state < order; ++state) {
    a(0, state) = -function.den[state + 1];
    system.c.edit()[state] = function.num[state + 1] - function.num[0] * function.den[state + 1];
    if (state > 0) {
      a(state, state - 1) = 1;
    }
  }
  return system;
}

/// Converts a discrete `system` to a filter. As in Nengo, a filter without feedthrough computes its
/// output from the updated state.
DiscreteFilter to_discrete_filter(const SystemMatrices& system) {
  const Index order = system.a.rows();
  StateSpace filter{system.a, system.b.reshape({order}), system.c.reshape({order}), system.d[0]};
  if (filter.d != 0) {
    return filter;
  }
  if (order == 1) {
    return FirstOrder{.decay = system.a[0], .gain = system.c[0] * system.b[0]};
  }
  std::vector<double> advanced_c(order);
  for (Index row = 0; row < order; ++row) {
    filter.d += system.c[row] * system.b[row];
    for (Index col = 0; col < order; ++col) {
      advanced_c[col] += system.c[row] * system.a(row, col);
    }
  }
  filter.c = std::move(advanced_c);
  return filter;
}

class LinearFilterModel : public SynapseModel {
public:
  explicit LinearFilterModel(const LinearFilter& filter)
      : function_(filter), is_analog_(filter.analog), method_(filter.method) {
    if (!is_fir() && function_.get_order() > max_order) {
      throw ModelError(
          ErrorCode::limit_exceeded,
          fmt::format("den must have degree at most {}, not {}", max_order, function_.get_order()),
          "den");
    }
  }

  DiscreteFilter discretise(double dt) const override {
    if (function_.get_order() == 0) {
      return FirstOrder{.gain = function_.num[0]};
    }
    if (is_fir()) {
      const auto first = function_.num.begin() + (function_.num[0] == 0 ? 1 : 0);
      return Taps{.weights = {first, function_.num.end()}};
    }
    SystemMatrices system = make_companion_form(function_);
    if (!is_analog_) {
      return to_discrete_filter(system);
    }
    balance(system);
    if (method_ == "zoh") {
      return to_discrete_filter(discretize_zero_order_hold(system, dt));
    }
    return to_discrete_filter(discretize_bilinear(system, dt,
                                                  method_ == "euler"      ? 0
                                                  : method_ == "bilinear" ? 0.5
                                                                          : 1));
  }

private:
  bool is_fir() const { return !is_analog_ && !function_.has_feedback(); }

  TransferFunction function_;
  bool is_analog_;
  std::string method_;
};

} // namespace

void LinearFilter::declare(Parameters& parameters) {
  parameters.add("num", num, "Numerator coefficients, highest power first.").required();
  parameters.add("den", den, "Denominator coefficients, highest power first.").required();
  parameters.add(
      "analog", analog,
      "Whether the polynomials are in s (continuous time) rather than z (discrete time).");
  parameters.add("method", method, "The discretization method for an analog filter.")
      .one_of({"zoh", "bilinear", "euler", "backward_diff"});
}

std::shared_ptr<const SynapseModel> LinearFilter::make() const {
  return std::make_shared<LinearFilterModel>(*this);
}

} // namespace nef
