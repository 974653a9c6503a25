#pragma once

#include <nef/built_model.hpp>
#include <nef/decoding_problem.hpp>

namespace nef {

/// Returns the weights of the connection's transform. Random weights are sampled from the
/// connection's random stream for `seed`.
Array sample_transform(const ConnectionData& connection, Index seed);

/// Applies `transform`, a scalar, diagonal or matrix from Transform::weights, to each column of
/// `matrix`.
Array apply_transform(const Array& transform, const Array& matrix, ThreadPool& pool);

/// Computes the currents into post's neurons that a full-weights connection produces for each
/// column of `values` (function_size x n). The result is post's n_neurons x n.
Array compute_post_currents(const BuiltModel& model, Index connection, const Array& values,
                            ThreadPool& pool);

/// Replaces the connection's decoders and transform by one weight matrix, of shape
/// ConnectionData::weight_shape.
void combine_weight_factors(BuiltModel& model, Index connection, ThreadPool& pool);

/// Returns the problem whose solution is the full weight matrix of `connection`. It has the
/// evaluation points of `problem`, and its targets are the currents into post's neurons.
DecodingProblem make_weight_problem(const BuiltModel& model, Index connection,
                                    DecodingProblem& problem);

} // namespace nef
