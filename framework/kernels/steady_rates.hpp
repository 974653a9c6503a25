#pragma once

#include <nef/thread_pool.hpp>
#include <nef/tuning.hpp>

#include <vector>

namespace nef {

/// Returns the encoders, transposed and divided by the radius (dimensions x neurons). Throws
/// ModelError if `tuning` has no neurons.
Array make_encoder_columns(const Tuning& tuning);

/// Returns `tuning` restricted to the indices in `neurons`, in that order.
Tuning select_tuning_neurons(Tuning tuning, const std::vector<Index>& neurons);

/// Fills `out` (points x neurons) with the steady-state rates, in Hz, of `out.cols` neurons
/// starting at `first_neuron`. `columns` is `make_encoder_columns(tuning)`. Throws ModelError if
/// `points.cols` differs from `tuning.dimensions()`.
void fill_rates(const Tuning& tuning, const Array& columns, ConstRows points, Rows out,
                ThreadPool& pool, Index first_neuron = 0);

} // namespace nef
