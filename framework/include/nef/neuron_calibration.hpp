#pragma once

#include <nef/error.hpp>
#include <nef/neuron_type.hpp>

#include <functional>
#include <span>
#include <string_view>

namespace nef {

/// Computes the gains and biases at which each neuron's current is `onset` at its intercept, and
/// `inverse_rate(max_rate)` at an input of 1. `inverse_rate` maps a rate in Hz to a current. A
/// curve that keeps decreasing below `onset` may provide `subthreshold_inverse_rate`, which allows
/// intercepts above 1. Throws ModelError if the spans differ in size, a value is out of range, or a
/// gain is not positive and finite.
GainBias calibrate(std::span<const double> max_rates, std::span<const double> intercepts,
                   double onset, const std::function<double(double)>& inverse_rate,
                   const std::function<double(double)>& subthreshold_inverse_rate = {});

/// Computes the inverse of `calibrate`. The max rates are the rates of `model` divided by
/// `amplitude`. `gain` and `bias` must have the same size.
RatesIntercepts invert_calibration(const NeuronModel& model, std::span<const double> gain,
                                   std::span<const double> bias, double onset,
                                   double amplitude = 1);

/// Returns the error for a max rate of `rate` Hz that violates a bound of `limit` Hz. `comparison`
/// is the required relation, such as "below", and `reason` explains the bound.
ModelError make_unreachable_rate_error(double rate, std::string_view comparison, double limit,
                                       std::string_view reason);

} // namespace nef
