#pragma once

#include <nef/decoding_problem.hpp>

namespace nef::geometric {

/// Returns the decoders of `targets` (outputs x neurons), by regularized least squares on 2 to 16
/// times the default number of points. `factor`, the Cholesky factor of the exact system,
/// preconditions conjugate gradients, which stop within a relative error of about `tolerance` of
/// the minimum loss.
Array fit_to_samples(const DecodingProblem& problem, const std::vector<Target>& targets,
                     ConstRows factor, double sigma, double tolerance);

} // namespace nef::geometric
