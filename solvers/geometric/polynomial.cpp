#include <nef/error.hpp>
#include <nef/polynomial.hpp>

#include <fmt/core.h>

#include <cmath>

namespace nef {
namespace {

class PolynomialEvaluator final : public Evaluator {
public:
  explicit PolynomialEvaluator(std::vector<Polynomial::Sum> outputs)
      : outputs_(std::move(outputs)) {}

  void evaluate(std::span<const double> /*times*/, ConstRows x, Rows y) override {
    for (Index row = 0; row < y.rows; ++row) {
      for (Index output = 0; output < y.cols; ++output) {
        y(row, output) = evaluate_sum(outputs_[output], x[row]);
      }
    }
  }

private:
  static double evaluate_sum(const Polynomial::Sum& sum, std::span<const double> x) {
    double total = 0;
    for (const Polynomial::Term& term : sum) {
      double product = term.coefficient;
      for (const Index factor : term.factors) {
        product *= x[factor];
      }
      total += product;
    }
    return total;
  }

  std::vector<Polynomial::Sum> outputs_;
};

void check_term(const Polynomial::Term& term) {
  if (!std::isfinite(term.coefficient)) {
    throw ModelError(
        ErrorCode::not_finite,
        fmt::format("a polynomial's coefficients must be finite, not {}", term.coefficient),
        "function");
  }
  for (const Index factor : term.factors) {
    if (factor < 0) {
      throw ModelError(
          ErrorCode::index_out_of_range,
          fmt::format("a polynomial's factors must be non-negative indices into x, not {}", factor),
          "function");
    }
  }
}

std::string format_sum(const Polynomial::Sum& sum) {
  std::string text;
  for (const Polynomial::Term& term : sum) {
    text += fmt::format("{}{}", text.empty() ? "" : " + ", term.coefficient);
    for (const Index factor : term.factors) {
      text += fmt::format("*x[{}]", factor);
    }
  }
  return text.empty() ? "0" : text;
}

} // namespace

Polynomial::Polynomial(std::vector<Sum> outputs) : outputs_(std::move(outputs)) {
  if (outputs_.empty()) {
    throw ModelError(ErrorCode::missing_value, "a polynomial needs at least one output",
                     "function");
  }
  for (const Sum& sum : outputs_) {
    for (const Term& term : sum) {
      check_term(term);
    }
  }
}

Polynomial Polynomial::of_coefficients(const std::vector<double>& coefficients) {
  std::vector<Sum> outputs(1);
  for (std::size_t power = 0; power < coefficients.size(); ++power) {
    if (coefficients[power] != 0) {
      outputs[0].push_back({coefficients[power], std::vector<Index>(power, 0)});
    }
  }
  return Polynomial(std::move(outputs));
}

Index Polynomial::size_out(Index size_in) const {
  for (const Sum& sum : outputs_) {
    for (const Term& term : sum) {
      for (const Index factor : term.factors) {
        if (factor >= size_in) {
          throw ModelError(
              ErrorCode::index_out_of_range,
              fmt::format("the polynomial uses x[{}], but x has size {}", factor, size_in),
              "function");
        }
      }
    }
  }
  return std::ssize(outputs_);
}

std::unique_ptr<Evaluator> Polynomial::bind(Index size_in, Index output_size, double /*dt*/) const {
  if (size_out(size_in) != output_size) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("the polynomial has {} outputs, expected {}", outputs_.size(), output_size),
        "function");
  }
  return std::make_unique<PolynomialEvaluator>(outputs_);
}

std::string Polynomial::text() const {
  std::string text;
  for (const Sum& sum : outputs_) {
    text += (text.empty() ? "" : ", ") + format_sum(sum);
  }
  return outputs_.size() == 1 ? text : "[" + text + "]";
}

} // namespace nef
