#pragma once

#include "framework/builder/spike_noise.hpp"

#include <nef/decoding_problem.hpp>

namespace nef {

/// Computes the error of `decoders` (outputs x neurons) with spike noise, for a constant input at
/// each point of `problem`. Neurons spike independently, so the mean squared error is
/// E[(D mean - f)^2] + sum_i D_i^2 E[variance_i].
DecodingError compute_spiking_error(DecodingProblem& problem, const Array& decoders,
                                    SpikeNoise& noise);

} // namespace nef
