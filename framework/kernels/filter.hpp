#pragma once

#include <nef/synapse.hpp>

#include <span>

namespace nef {

Index get_filter_state_size(const DiscreteFilter& filter, Index channel_count);

/// Filters `in` (steps x channels) into `out`; row 0 is step `first_step`. `state` has
/// `get_filter_state_size(filter, in.cols)` elements and is initially zero. `out` may alias `in`.
void run_filter(const DiscreteFilter& filter, Index first_step, ConstRows in, Rows out,
                std::span<double> state);

} // namespace nef
