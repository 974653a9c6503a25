#pragma once

#include <nef/decoding_problem.hpp>
#include <nef/solver.hpp>

#include <memory>

namespace nef {

/// How a solver computes the weight matrix when `weights` is true.
enum class FullWeights { from_decoders, solved_directly };

/// Adapts a parameter struct, which must have a `weights` member, and a solve function to
/// SolverModel.
template <class Type> class SampledSolver : public SolverModel {
public:
  using Solve = Array (*)(const Type&, DecodingProblem&);

  SampledSolver(Type type, Solve function, FullWeights full_weights)
      : type_(std::move(type)), solve_(function), full_weights_(full_weights) {}

  Array solve(DecodingProblem& problem) const override { return solve_(type_, problem); }
  bool full_weights() const override { return type_.weights; }
  bool compositional() const override { return full_weights_ == FullWeights::from_decoders; }

private:
  Type type_;
  Solve solve_;
  FullWeights full_weights_;
};

template <class Type>
std::shared_ptr<const SolverModel>
make_solver(const Type& type, typename SampledSolver<Type>::Solve solve,
            FullWeights full_weights = FullWeights::from_decoders) {
  return std::make_shared<const SampledSolver<Type>>(type, solve, full_weights);
}

inline void declare_weights(Parameters& parameters, bool& weights) {
  parameters.add("weights", weights,
                 "Whether to store full neuron-to-neuron weights instead of decoders.");
}

inline void declare_reg(Parameters& parameters, double& reg) {
  parameters
      .add("reg", reg, "The regularization: the assumed noise, as a fraction of the maximum rate.")
      .at_least(0);
}

} // namespace nef
