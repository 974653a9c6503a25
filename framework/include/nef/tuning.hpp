#pragma once

#include <nef/array.hpp>
#include <nef/neuron_type.hpp>

namespace nef {

/// The built parameters of an ensemble. Each vector has one element per neuron. The arrays of a
/// Direct ensemble are unset.
struct Tuning {
  NeuronType neuron_type{};
  double radius = 1;
  Array encoders{}; ///< neurons x dimensions; unit rows unless normalize_encoders is false.
  Array gain{};
  Array bias{};
  Array max_rates{};  ///< The rates at the radius, in Hz.
  Array intercepts{}; ///< The firing thresholds, as fractions of the radius.

  Index n_neurons() const { return encoders.rows(); }
  Index dimensions() const { return encoders.cols(); }
  /// Returns `encoders * gain / radius`, neurons x dimensions.
  Array compute_scaled_encoders() const;
  /// Returns the n x neurons steady-state rates, in Hz, at `points` (n x dimensions). The points
  /// are in the units of the represented vector, not normalized by the radius.
  Array rates(const Array& points) const;
};

} // namespace nef
