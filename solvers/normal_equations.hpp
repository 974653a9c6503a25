#pragma once

#include "framework/kernels/scratch_matrix.hpp"
#include "solvers/rate_summary.hpp"

#include <nef/decoding_problem.hpp>

#include <functional>

namespace nef {

/// The normal equations for the least-squares fit of activities A to targets Y.
struct NormalEquations {
  ScratchMatrix gram;     ///< The upper triangle of A' A.
  Array right_hand_sides; ///< Y' A, outputs x neurons.
  RateSummary rates;
};

/// Builds the equations for `targets` (points x outputs). Computes the activities in blocks,
/// without storing the full matrix. Throws ModelError if no neuron fires at any point.
NormalEquations build_normal_equations(DecodingProblem& problem, const Array& targets);

/// Adds `ridge` to the diagonal of the Gram matrix.
void add_ridge(Rows gram, double ridge);

/// Solves `gram` x = b in place for each row b of `right_hand_sides`, and overwrites `gram` with
/// its Cholesky factor. A variable with a zero diagonal element, such as a silent neuron's decoder,
/// is zero in the result. Throws ModelError, with a message that ends in `hint`, if the remaining
/// system is singular.
void solve_gram(Rows gram, Rows right_hand_sides, ThreadPool& pool, std::string_view hint);

/// Computes decoders from A' A, or from A A' if that is smaller. `invert(gram, right_hand_sides)`
/// must multiply each row of `right_hand_sides` in place by an inverse of `gram`, which may be
/// regularized or truncated.
Array solve_with_smaller_gram(DecodingProblem& problem, ConstRows activities,
                              const std::function<void(Rows gram, Rows right_hand_sides)>& invert);

} // namespace nef
