#pragma once

#include "framework/plan/linear_combination.hpp"
#include "framework/plan/plan.hpp"

#include <map>

namespace nef {

/// Adds signals and operations to a plan. Emits an operation only if a LinearCombination cannot
/// represent the result.
class PlanEmitter {
public:
  PlanEmitter(Plan& plan, double dt) : plan_(plan), dt_(dt) {}

  /// Sets the owner of the signals and operations that are added afterwards.
  void set_owner(Owner owner) { owner_ = owner; }

  SignalSlice add_signal(Index size);
  SignalSlice add_constant(const Array& values);
  template <class Op> Index add(Op op) {
    plan_.operations.push_back({owner_, std::move(op)});
    return std::ssize(plan_.operations) - 1;
  }

  /// Returns `value` as one slice, emitting a SumOp if necessary.
  SignalSlice make_contiguous(LinearCombination value);
  /// Returns `value` with sorted, non-overlapping terms, emitting a SumOp if necessary. This keeps
  /// the term count from growing along a chain of passthroughs.
  LinearCombination merge_overlapping_terms(LinearCombination value);

  /// Multiplies `value` by `weights`, a scalar, diagonal or matrix from Transform::weights.
  LinearCombination apply_weights(const LinearCombination& value, const Array& weights);
  Index add_plastic_matrix(const Array& values, std::string parameter_name);
  SignalSlice emit_matrix_product(const SignalSlice& in, Index matrix);

  /// Adds a filter's output signal, which can be referenced before emit_filter defines its input.
  SignalSlice add_filter_signal(Index size, std::string state_name);
  /// Emits the operation that writes the undelayed response of `synapse` to `input` into `out`.
  void emit_filter(const SignalSlice& out, const LinearCombination& input, const Synapse& synapse);
  /// Calls add_filter_signal and emit_filter, and returns the output. Returns `input` as one slice
  /// if `synapse` is none.
  SignalSlice apply_synapse(const LinearCombination& input, const Synapse& synapse,
                            std::string state_name);

private:
  SignalSlice emit_sum(LinearCombination value);
  LinearCombination multiply_by_diagonal(const SignalSlice& in, const Array& diagonal);
  LinearCombination multiply_by_matrix(const SignalSlice& in, const Array& matrix);

  Plan& plan_;
  double dt_;
  Owner owner_;
  std::map<std::string, DiscreteFilter> filters_;
  std::map<std::pair<const double*, Index>, Index> fixed_matrices_;
};

} // namespace nef
