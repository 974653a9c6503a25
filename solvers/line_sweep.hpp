#pragma once

#include <nef/tuning.hpp>

#include <vector>

// In one dimension, a neuron with a threshold fires on one side of its intercept. Sort the points
// in ascending order, and sort the neurons by the sign of their slope (negative first), then by the
// position of their intercept. The active neurons then form a sliding window that covers about half
// of the list. The ordering affects only speed, because each window is computed from the input
// currents.
namespace nef {

bool can_sweep(const Tuning& tuning);

/// Returns the row indices of `points`, in approximately ascending order of value.
std::vector<Index> sort_points_for_sweep(const Array& points);
std::vector<Index> sort_neurons_for_sweep(const Tuning& tuning);

struct NeuronWindow {
  Index first = 0;
  Index count = 0;
};

/// Returns the smallest contiguous range that contains every neuron that fires at any of `points`.
NeuronWindow find_firing_window(const Tuning& tuning, ConstRows points);

} // namespace nef
