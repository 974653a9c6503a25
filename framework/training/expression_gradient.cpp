#include "framework/training/expression_gradient.hpp"

#include "framework/expression/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace nef::train {
namespace {

/// Returns whether `op` propagates a gradient to the operand at `operand_index`.
bool is_differentiable_operand(Op op, std::size_t operand_index) {
  constexpr std::array piecewise_constant_ops{
      Op::index, Op::argmin,    Op::argmax, Op::floor_divide, Op::less,  Op::equal, Op::less_equal,
      Op::sign,  Op::not_equal, Op::floor,  Op::ceil,         Op::round, Op::trunc};
  return std::ranges::count(piecewise_constant_ops, op) == 0 &&
         !(op == Op::select && operand_index == 0) && !(op == Op::lookup && operand_index == 1);
}

/// Computes dy/da for y = op(a).
double compute_unary_derivative(Op op, double a, double y) {
  switch (op) {
  case Op::negate:
    return -1;
  case Op::abs:
    return a == 0 ? 0 : std::copysign(1.0, a);
  case Op::sqrt:
    return 0.5 / y;
  case Op::exp:
    return y;
  case Op::expm1:
    return y + 1;
  case Op::log:
    return 1 / a;
  case Op::log1p:
    return 1 / (1 + a);
  case Op::log2:
    return std::numbers::log2e / a;
  case Op::log10:
    return std::numbers::log10e / a;
  case Op::sin:
    return std::cos(a);
  case Op::cos:
    return -std::sin(a);
  case Op::tan:
    return 1 + y * y;
  case Op::arcsin:
    return 1 / std::sqrt(1 - a * a);
  case Op::arccos:
    return -1 / std::sqrt(1 - a * a);
  case Op::arctan:
    return 1 / (1 + a * a);
  case Op::sinh:
    return std::cosh(a);
  case Op::cosh:
    return std::sinh(a);
  case Op::tanh:
    return 1 - y * y;
  default:
    return 0;
  }
}

/// Computes the partial derivative of the result `y` of `op` with respect to each operand. `a` is
/// the first operand and `b` is the last.
std::array<double, 3> compute_partial_derivatives(Op op, double a, double b, double y) {
  switch (op) {
  case Op::select:
    return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
  case Op::add:
    return {1, 1};
  case Op::subtract:
    return {1, -1};
  case Op::multiply:
    return {b, a};
  case Op::divide:
    return {1 / b, -y / b};
  case Op::modulo:
    return {1, std::round((y - a) / b)};
  case Op::power:
    return {b * std::pow(a, b - 1), y * std::log(a)};
  case Op::minimum:
  case Op::maximum:
    return {y == a ? 1.0 : 0.0, y == a ? 0.0 : 1.0};
  case Op::arctan2:
    return {b / (a * a + b * b), -a / (a * a + b * b)};
  case Op::hypot:
    return {a / y, b / y};
  default:
    return {compute_unary_derivative(op, a, y)};
  }
}

/// Returns element `k` of `values`, broadcasting a vector of size 1.
double& get_broadcast_element(std::vector<double>& values, Index k) {
  return values[values.size() == 1 ? 0 : k];
}

} // namespace

bool is_piecewise_constant(const Program& program) {
  std::vector<bool> is_differentiable;
  for (const Instruction& instruction : program.instructions) {
    bool depends_on_input = instruction.op == Op::input;
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      depends_on_input = depends_on_input || (is_differentiable[instruction.operands[i]] &&
                                              is_differentiable_operand(instruction.op, i));
    }
    is_differentiable.push_back(depends_on_input);
  }
  return !is_differentiable.back();
}

ExpressionGradient::ExpressionGradient(Program program, double dt)
    : program_(std::move(program)), dt_(dt) {
  for (const Instruction& instruction : program_.instructions) {
    std::ranges::copy(instruction.values.values(), values_.emplace_back(instruction.size).begin());
    gradients_.emplace_back(instruction.size);
  }
}

void ExpressionGradient::compute_input_gradient(double time, std::span<double> x,
                                                std::span<const double> weights) {
  for (Index id = 0; id < std::ssize(values_); ++id) {
    evaluate(id, time, x);
    std::ranges::fill(gradients_[id], 0.0);
  }
  std::ranges::copy(weights, gradients_.back().begin());
  std::ranges::fill(x, 0.0);
  for (Index id = std::ssize(values_) - 1; id >= 0; --id) {
    const Instruction& instruction = program_.instructions[id];
    for (Index k = 0; k < instruction.size; ++k) {
      // Skip zero gradients, so that a NaN in an untaken branch does not reach the result.
      const double gradient = gradients_[id][k];
      if (instruction.op == Op::input) {
        x[k] += gradient;
      } else if (gradient != 0 && !instruction.operands.empty()) {
        backpropagate(id, k, gradient);
      }
    }
  }
}

void ExpressionGradient::evaluate(Index id, double time, std::span<const double> x) {
  const Instruction& instruction = program_.instructions[id];
  std::vector<double>& result = values_[id];
  if (instruction.op == Op::input) {
    std::ranges::copy(x, result.begin());
  } else if (instruction.op == Op::time || instruction.op == Op::dt) {
    result[0] = instruction.op == Op::time ? time : dt_;
  } else if (instruction.op == Op::concatenate) {
    auto end = result.begin();
    for (const Index operand : instruction.operands) {
      end = std::ranges::copy(values_[operand], end).out;
    }
  } else if (instruction.op != Op::constant) {
    expression::KernelCall call{&instruction, result.data(), instruction.size};
    std::ranges::transform(instruction.operands, call.operands.begin(), [&](Index operand) {
      return expression::Operand::make_varying(values_[operand].data(),
                                               std::ssize(values_[operand]), 1);
    });
    expression::select_kernel(instruction.op, instruction.size == 1)(call);
  }
}

void ExpressionGradient::backpropagate(Index id, Index k, double gradient) {
  const Instruction& instruction = program_.instructions[id];
  const Index a = instruction.operands.front();
  const Index b = instruction.operands.back();
  switch (instruction.op) {
  case Op::gather:
    gradients_[a][instruction.positions[k]] += gradient;
    break;
  case Op::lookup:
    gradients_[a][instruction.positions[k] +
                  static_cast<Index>(get_broadcast_element(values_[b], k))] += gradient;
    break;
  case Op::concatenate: {
    auto operand = instruction.operands.begin();
    for (; k >= std::ssize(values_[*operand]); ++operand) {
      k -= std::ssize(values_[*operand]);
    }
    gradients_[*operand][k] += gradient;
    break;
  }
  case Op::matmul: {
    const Index col_count = std::ssize(values_[b]) / instruction.length;
    for (Index i = 0; i < instruction.length; ++i) {
      const Index a_index = k / col_count * instruction.length + i;
      const Index b_index = i * col_count + k % col_count;
      gradients_[a][a_index] += gradient * values_[b][b_index];
      gradients_[b][b_index] += gradient * values_[a][a_index];
    }
    break;
  }
  case Op::sum:
  case Op::product:
  case Op::reduce_min:
  case Op::reduce_max:
    backpropagate_reduction(id, k, gradient);
    break;
  default:
    backpropagate_elementwise(id, k, gradient);
  }
}

void ExpressionGradient::backpropagate_reduction(Index id, Index k, double gradient) {
  const Instruction& instruction = program_.instructions[id];
  const Index length = instruction.length;
  const double* reduced_values = values_[instruction.operands[0]].data() + k * length;
  double* gradients = gradients_[instruction.operands[0]].data() + k * length;
  if (instruction.op == Op::reduce_min || instruction.op == Op::reduce_max) {
    gradients[std::find(reduced_values, reduced_values + length - 1, values_[id][k]) -
              reduced_values] += gradient;
    return;
  }
  for (Index i = 0; i < length; ++i) {
    double cofactor = 1;
    for (Index j = 0; instruction.op == Op::product && j < length; ++j) {
      cofactor *= j == i ? 1 : reduced_values[j];
    }
    gradients[i] += gradient * cofactor;
  }
}

void ExpressionGradient::backpropagate_elementwise(Index id, Index k, double gradient) {
  const Instruction& instruction = program_.instructions[id];
  const std::vector<Index>& operands = instruction.operands;
  const std::array derivatives = compute_partial_derivatives(
      instruction.op, get_broadcast_element(values_[operands.front()], k),
      get_broadcast_element(values_[operands.back()], k), values_[id][k]);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_differentiable_operand(instruction.op, i) && std::isfinite(derivatives[i])) {
      get_broadcast_element(gradients_[operands[i]], k) += gradient * derivatives[i];
    }
  }
}

} // namespace nef::train
