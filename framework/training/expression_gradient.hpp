#pragma once

#include <nef/program.hpp>

#include <span>
#include <vector>

namespace nef::train {

/// Returns whether the result depends on the input only through piecewise constant operations, such
/// as floor or `<`.
bool is_piecewise_constant(const Program& program);

/// Reverse-mode differentiation of an expression. At a non-differentiable point or a pole, the
/// derivative is one-sided or 0.
class ExpressionGradient {
public:
  ExpressionGradient(Program program, double dt);

  /// Replaces `x` with the gradient of dot(result, `weights`) at `x`.
  void compute_input_gradient(double time, std::span<double> x, std::span<const double> weights);

private:
  void evaluate(Index id, double time, std::span<const double> x);
  void backpropagate(Index id, Index k, double gradient);
  void backpropagate_reduction(Index id, Index k, double gradient);
  void backpropagate_elementwise(Index id, Index k, double gradient);

  Program program_;
  double dt_;
  // Indexed by instruction.
  std::vector<std::vector<double>> values_;
  std::vector<std::vector<double>> gradients_;
};

} // namespace nef::train
