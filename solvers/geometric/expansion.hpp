#pragma once

#include <nef/decoding_problem.hpp>

#include <map>
#include <optional>
#include <vector>

namespace nef::geometric {

/// Indices into x, in ascending order. Each is repeated as many times as its exponent.
using Monomial = std::vector<Index>;
/// A polynomial, as the coefficient of each monomial.
using Expansion = std::map<Monomial, double>;

/// Returns each output of `target` as a polynomial in the coordinates of the unit ball, with the
/// slice and radius applied. Returns nullopt if the function is not recognized as a polynomial, its
/// degree exceeds `max_degree`, or the expansion exceeds `max_term_operations`.
std::optional<std::vector<Expansion>>
expand_target(const Target& target, const DecodingProblem& problem, Index max_degree);

} // namespace nef::geometric
