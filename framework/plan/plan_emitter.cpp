#include "framework/plan/plan_emitter.hpp"

#include <algorithm>

namespace nef {
namespace {

/// The maximum weight count at which terms of a sum are cheaper than a separate operation.
constexpr Index max_inlined_weights = 16;
/// A matrix is also inlined as terms if at most 1 / `sparse_ratio` of its entries are nonzero.
constexpr Index sparse_ratio = 64;

} // namespace

SignalSlice PlanEmitter::add_signal(Index size) {
  plan_.signals.push_back({.size = size, .owner = owner_});
  return {.signal = std::ssize(plan_.signals) - 1, .size = size};
}

SignalSlice PlanEmitter::add_constant(const Array& values) {
  const SignalSlice slice = add_signal(values.size());
  plan_.signals.back().constant = values;
  return slice;
}

SignalSlice PlanEmitter::emit_sum(LinearCombination value) {
  const SignalSlice out = add_signal(value.size);
  if (!value.terms.empty()) {
    add(SumOp{std::move(value.terms), out.signal});
  }
  return out;
}

SignalSlice PlanEmitter::make_contiguous(LinearCombination value) {
  value.sort_and_merge_terms();
  if (value.terms.size() == 1 && value.terms[0].source.size == value.size &&
      value.terms[0].scale == 1) {
    return value.terms[0].source;
  }
  return emit_sum(std::move(value));
}

LinearCombination PlanEmitter::merge_overlapping_terms(LinearCombination value) {
  return value.sort_and_merge_terms() ? value
                                      : LinearCombination::from_slice(emit_sum(std::move(value)));
}

LinearCombination PlanEmitter::apply_weights(const LinearCombination& value, const Array& weights) {
  if (value.terms.empty()) {
    return {weights.rank() == 0 ? value.size : weights.rows()};
  }
  if (weights.rank() == 0) {
    return value.scale_by(weights[0]);
  }
  const SignalSlice in = make_contiguous(value);
  return weights.rank() == 1 ? multiply_by_diagonal(in, weights) : multiply_by_matrix(in, weights);
}

LinearCombination PlanEmitter::multiply_by_diagonal(const SignalSlice& in, const Array& diagonal) {
  if (std::ranges::count(diagonal.values(), diagonal[0]) == in.size) {
    return LinearCombination::from_slice(in).scale_by(diagonal[0]);
  }
  LinearCombination result{in.size};
  if (in.size <= max_inlined_weights) {
    for (Index i = 0; i < in.size; ++i) {
      result.terms.push_back({i, in.get_subslice(i, 1), diagonal[i]});
    }
    return result;
  }
  const SignalSlice out = add_signal(in.size);
  add(ScaleOp{in, out.signal, diagonal});
  return LinearCombination::from_slice(out);
}

LinearCombination PlanEmitter::multiply_by_matrix(const SignalSlice& in, const Array& matrix) {
  const std::pair key{matrix.values().data(), matrix.rows()};
  if (const auto found = fixed_matrices_.find(key); found != fixed_matrices_.end()) {
    return LinearCombination::from_slice(emit_matrix_product(in, found->second));
  }
  const Index nonzero_count = matrix.size() - std::ranges::count(matrix.values(), 0.0);
  if (nonzero_count > std::max(max_inlined_weights, matrix.size() / sparse_ratio)) {
    fixed_matrices_[key] = std::ssize(plan_.matrices);
    plan_.matrices.push_back({.values = matrix});
    return LinearCombination::from_slice(emit_matrix_product(in, fixed_matrices_[key]));
  }
  const ConstRows weights = matrix.matrix();
  LinearCombination result{weights.rows};
  for (Index row = 0; row < weights.rows; ++row) {
    for (Index col = 0; col < weights.cols; ++col) {
      if (weights(row, col) != 0) {
        result.terms.push_back({row, in.get_subslice(col, 1), weights(row, col)});
      }
    }
  }
  return result;
}

Index PlanEmitter::add_plastic_matrix(const Array& values, std::string parameter_name) {
  plan_.matrices.push_back(
      {.values = values, .is_plastic = true, .parameter_name = std::move(parameter_name)});
  return std::ssize(plan_.matrices) - 1;
}

SignalSlice PlanEmitter::emit_matrix_product(const SignalSlice& in, Index matrix) {
  const SignalSlice out = add_signal(plan_.matrices[matrix].values.rows());
  plan_.matrices[matrix].has_sparse_input |= plan_.signals[in.signal].is_sparse;
  add(MatrixOp{in, out.signal, matrix});
  return out;
}

SignalSlice PlanEmitter::add_filter_signal(Index size, std::string state_name) {
  const SignalSlice out = add_signal(size);
  plan_.signals.back().state_name = std::move(state_name);
  return out;
}

void PlanEmitter::emit_filter(const SignalSlice& out, const LinearCombination& input,
                              const Synapse& synapse) {
  auto found = filters_.find(synapse.key());
  if (found == filters_.end()) {
    found = filters_.emplace(synapse.key(), synapse->discretise(dt_)).first;
  }
  const auto* first_order = std::get_if<FirstOrder>(&found->second);
  if (first_order == nullptr) {
    add(FilterOp{make_contiguous(input), out.signal, found->second});
    return;
  }
  LinearCombination sum = input.scale_by(first_order->gain);
  sum.sort_and_merge_terms();
  if (first_order->decay != 0) {
    sum.terms.push_back({0, out.to_delayed(), first_order->decay});
  }
  add(SumOp{std::move(sum.terms), out.signal});
}

SignalSlice PlanEmitter::apply_synapse(const LinearCombination& input, const Synapse& synapse,
                                       std::string state_name) {
  if (!synapse) {
    return make_contiguous(input);
  }
  const SignalSlice out = add_filter_signal(input.size, std::move(state_name));
  emit_filter(out, input, synapse);
  return out;
}

} // namespace nef
