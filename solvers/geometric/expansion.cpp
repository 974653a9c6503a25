#include "solvers/geometric/expansion.hpp"

#include <nef/expression.hpp>
#include <nef/polynomial.hpp>

#include <algorithm>
#include <cmath>

namespace nef::geometric {
namespace {

constexpr Index max_term_operations = 4'000'000;

using Expansions = std::vector<Expansion>;

Expansion make_constant(double value) { return value == 0 ? Expansion() : Expansion{{{}, value}}; }

std::optional<double> get_constant_value(const Expansion& p) {
  if (p.empty()) {
    return 0.0;
  }
  return p.size() == 1 && p.begin()->first.empty() ? std::optional(p.begin()->second)
                                                   : std::nullopt;
}

/// Evaluates a function symbolically, on polynomials. Results are invalid if has_failed() is true.
class Expander {
public:
  Expander(Expansions input, double dt, Index max_degree)
      : input_(std::move(input)), dt_(dt), max_degree_(max_degree) {}

  bool has_failed() const { return remaining_operations_ < 0; }

  Expansions run(const Polynomial& polynomial) {
    Expansions outputs;
    for (const Polynomial::Sum& sum : polynomial.outputs()) {
      Expansion& output = outputs.emplace_back();
      for (const Polynomial::Term& term : sum) {
        Expansion monomial = make_constant(1);
        for (const Index factor : term.factors) {
          monomial = multiply(monomial, input_[factor]);
        }
        add_product_terms(output, monomial, make_constant(term.coefficient));
      }
    }
    return outputs;
  }

  Expansions run(const Program& program) {
    for (const Instruction& instruction : program.instructions) {
      Expansions result;
      for (Index k = 0; k < instruction.size && --remaining_operations_ >= 0; ++k) {
        result.push_back(expand_element(instruction, k));
      }
      if (has_failed()) {
        return {};
      }
      results_.push_back(std::move(result));
    }
    return std::move(results_.back());
  }

private:
  Expansion mark_failed() {
    remaining_operations_ = -1;
    return {};
  }

  /// Computes total += a * b.
  void add_product_terms(Expansion& total, const Expansion& a, const Expansion& b) {
    remaining_operations_ -= std::ssize(a) * std::ssize(b);
    if (has_failed()) {
      return;
    }
    Monomial merged;
    for (const auto& [left, left_coefficient] : a) {
      for (const auto& [right, right_coefficient] : b) {
        merged.resize(left.size() + right.size());
        std::merge(left.begin(), left.end(), right.begin(), right.end(), merged.begin());
        const double sum = total[merged] += left_coefficient * right_coefficient;
        if (std::ssize(merged) > max_degree_ || !std::isfinite(sum)) {
          mark_failed();
          return;
        }
      }
    }
  }

  Expansion multiply(const Expansion& a, const Expansion& b) {
    Expansion product;
    add_product_terms(product, a, b);
    return product;
  }

  Expansion copy(const Expansion& p) { return multiply(p, make_constant(1)); }

  Expansion add_scaled(const Expansion& a, double scale, const Expansion& b) {
    Expansion sum = copy(a);
    add_product_terms(sum, b, make_constant(scale));
    return sum;
  }

  Expansion divide(const Expansion& a, const Expansion& b) {
    const double divisor = get_constant_value(b).value_or(0);
    return divisor == 0 ? mark_failed() : multiply(a, make_constant(1 / divisor));
  }

  Expansion raise_to_power(const Expansion& base, const Expansion& exponent) {
    const double count = get_constant_value(exponent).value_or(-1);
    if (count < 0 || count > static_cast<double>(max_degree_) || count != std::floor(count)) {
      return mark_failed();
    }
    Expansion result = make_constant(1);
    for (Index k = 0; k < static_cast<Index>(count); ++k) {
      result = multiply(result, base);
    }
    return result;
  }

  /// Returns element `k` of an operand. A scalar operand is broadcast.
  const Expansion& get_operand(const Instruction& instruction, Index operand_index, Index k) const {
    const Expansions& values = results_[instruction.operands[operand_index]];
    return values[values.size() == 1 ? 0 : k];
  }

  Expansion expand_concatenation(const Instruction& instruction, Index k) {
    auto operand = instruction.operands.begin();
    for (; k >= std::ssize(results_[*operand]); ++operand) {
      k -= std::ssize(results_[*operand]);
    }
    return copy(results_[*operand][k]);
  }

  Expansion expand_reduction(const Instruction& instruction, Index k) {
    Expansion result = make_constant(instruction.op == Op::sum ? 0 : 1);
    for (Index i = k * instruction.length; i < (k + 1) * instruction.length; ++i) {
      if (instruction.op == Op::sum) {
        add_product_terms(result, get_operand(instruction, 0, i), make_constant(1));
      } else {
        result = multiply(result, get_operand(instruction, 0, i));
      }
    }
    return result;
  }

  Expansion expand_matmul(const Instruction& instruction, Index k) {
    const Index column_count = std::ssize(results_[instruction.operands[1]]) / instruction.length;
    Expansion sum;
    for (Index i = 0; i < instruction.length; ++i) {
      add_product_terms(sum, get_operand(instruction, 0, k / column_count * instruction.length + i),
                        get_operand(instruction, 1, i * column_count + k % column_count));
    }
    return sum;
  }

  Expansion expand_element(const Instruction& instruction, Index k) {
    const auto a = [&]() -> const Expansion& { return get_operand(instruction, 0, k); };
    const auto b = [&]() -> const Expansion& { return get_operand(instruction, 1, k); };
    switch (instruction.op) {
    case Op::constant:
      return make_constant(instruction.values[k]);
    case Op::input:
      return input_[k];
    case Op::dt:
      return make_constant(dt_);
    case Op::gather:
      return copy(get_operand(instruction, 0, instruction.positions[k]));
    case Op::concatenate:
      return expand_concatenation(instruction, k);
    case Op::sum:
    case Op::product:
      return expand_reduction(instruction, k);
    case Op::matmul:
      return expand_matmul(instruction, k);
    case Op::add:
      return add_scaled(a(), 1, b());
    case Op::subtract:
      return add_scaled(a(), -1, b());
    case Op::negate:
      return multiply(a(), make_constant(-1));
    case Op::multiply:
      return multiply(a(), b());
    case Op::divide:
      return divide(a(), b());
    case Op::power:
      return raise_to_power(a(), b());
    default:
      return mark_failed();
    }
  }

  Expansions input_;
  double dt_;
  Index max_degree_;
  Index remaining_operations_ = max_term_operations;
  std::vector<Expansions> results_;
};

} // namespace

std::optional<Expansions> expand_target(const Target& target, const DecodingProblem& problem,
                                        Index max_degree) {
  const Index size_in = target.selection.size();
  Expansions input;
  for (Index k = 0; k < size_in; ++k) {
    input.push_back({{Monomial{target.selection[k]}, problem.tuning().radius}});
  }
  if (!target.function) {
    return input;
  }
  Expander expander(std::move(input), problem.dt(), max_degree);
  Expansions outputs;
  if (const auto* polynomial = target.function.as<Polynomial>()) {
    outputs = expander.run(*polynomial);
  } else if (const auto* expression = target.function.as<Expression>()) {
    outputs = expander.run(expression->compile(size_in));
  }
  // add_product_terms() does not check a non-finite constant that is output without arithmetic.
  const bool is_finite = std::all_of(outputs.begin(), outputs.end(), [](const Expansion& output) {
    return std::isfinite(get_constant_value(output).value_or(0));
  });
  if (outputs.empty() || expander.has_failed() || !is_finite) {
    return std::nullopt;
  }
  return outputs;
}

} // namespace nef::geometric
