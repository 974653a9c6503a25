#pragma once

#include <nef/neuron_type.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace nef {

/// The step size of a central difference, in units of current. The default suits a smooth curve.
struct DifferenceStep {
  double min_step = 0x1p-18;
  double relative_step = 0x1p-18;

  double compute_step(double current) const {
    return std::max(min_step, relative_step * std::abs(current));
  }
};

/// Writes the rates of `model` at `currents` to `out`, and their central-difference derivatives to
/// `slopes`. It computes in double precision for any `T`. All spans must have the same size, and
/// `out` may alias `currents`.
template <class T>
void differentiate(const NeuronModel& model, DifferenceStep spacing, std::span<const T> currents,
                   std::span<T> out, std::span<T> slopes) {
  constexpr std::size_t chunk_size = 256;
  std::array<double, 3 * chunk_size> values;
  for (std::size_t first = 0; first < currents.size(); first += chunk_size) {
    const std::size_t count = std::min(chunk_size, currents.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const double current = currents[first + i];
      values[3 * i] = current - spacing.compute_step(current);
      values[3 * i + 1] = current;
      values[3 * i + 2] = current + spacing.compute_step(current);
    }
    const std::span<double> chunk_values(values.data(), 3 * count);
    model.rates(chunk_values, chunk_values);
    for (std::size_t i = 0; i < count; ++i) {
      const double rate_difference = values[3 * i + 2] - values[3 * i];
      slopes[first + i] =
          static_cast<T>(rate_difference / (2 * spacing.compute_step(currents[first + i])));
      out[first + i] = static_cast<T>(values[3 * i + 1]);
    }
  }
}

} // namespace nef
