#pragma once

#include "framework/kernels/scratch_matrix.hpp"

#include <nef/decoding_problem.hpp>
#include <nef/geometric.hpp>

#include <string_view>

// The linear system of the Geometric and GeometricTaylor solvers.
namespace nef::geometric {

/// Returns the values of `targets` at `points`, concatenated into a points x outputs matrix.
Array evaluate_targets(const DecodingProblem& problem, const std::vector<Target>& targets,
                       ConstRows points);

/// The solvers' internal form of Integrals.
struct IntegralSystem {
  ScratchMatrix gamma; ///< Only the upper triangle is valid.
  Array upsilon;
  double sigma;

  IntegralSystem(const SolveContext& context, Index n_neurons, Index output_count, double noise)
      : gamma(ScratchMatrix::make_upper_triangular(context, n_neurons)),
        upsilon(Array::zeros({output_count, n_neurons})), sigma(noise) {}

  /// Overwrites `gamma` with the Cholesky factor of gamma + sigma^2 I, and `upsilon` with the
  /// decoders. Throws ModelError if the diagonal is not finite, or, with a message that ends in
  /// `hint`, if the factorization fails.
  void solve(ThreadPool& pool, std::string_view hint);
  Integrals to_integrals() const;
};

} // namespace nef::geometric
