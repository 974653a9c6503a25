#pragma once

#include <nef/function.hpp>

#include <vector>

namespace nef {

/// A function with one polynomial per output, which the geometric solvers integrate exactly.
///
///     Polynomial::of_coefficients({0, 0, -1, -1, 1})     // x^4 - x^3 - x^2
///     Polynomial::of_terms({{2, {0, 1}}, {-1, {}}})      // 2 x[0] x[1] - 1
class Polynomial final : public FunctionSource {
public:
  /// The product of `coefficient` and x[i] for each index i in `factors`, which may repeat.
  struct Term {
    double coefficient = 0;
    std::vector<Index> factors{};
  };
  using Sum = std::vector<Term>;

  /// Returns a polynomial with one sum per output. Throws ModelError if `outputs` is empty, a
  /// coefficient is not finite, or a factor is negative.
  static Polynomial of_outputs(std::vector<Sum> outputs) { return Polynomial(std::move(outputs)); }
  /// Returns a polynomial with one output, the sum of `terms`. Throws like `of_outputs`.
  static Polynomial of_terms(const Sum& terms) { return Polynomial(std::vector<Sum>(1, terms)); }
  /// Returns a polynomial in x[0] with one output. `coefficients` start at the constant term.
  /// Throws like `of_outputs`.
  static Polynomial of_coefficients(const std::vector<double>& coefficients);

  const std::vector<Sum>& outputs() const { return outputs_; }

  Index size_out(Index size_in) const override;
  std::unique_ptr<Evaluator> bind(Index size_in, Index output_size, double dt) const override;
  bool pure() const override { return true; }
  bool uses_time() const override { return false; }
  bool uses_input() const override { return true; }
  std::string text() const override;
  std::string key() const override { return "polynomial " + text(); }

private:
  explicit Polynomial(std::vector<Sum> outputs);

  std::vector<Sum> outputs_;
};

} // namespace nef
