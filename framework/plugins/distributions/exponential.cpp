#include "framework/plugins/distributions/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {

void Exponential::declare(Parameters& parameters) {
  parameters.add("scale", scale, "The mean distance above shift.").required().above(0);
  parameters.add("shift", shift, "The minimum value.");
  parameters
      .add("high", high, "The exclusive upper bound. Larger samples are clamped to just below it.")
      .allow_infinite();
}

std::shared_ptr<const DistributionModel> Exponential::make() const {
  if (high <= shift) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("high must be above shift = {}, not {}", shift, high), "high");
  }
  return make_quantile_distribution(
      [type = *this, max_value = std::nextafter(high, shift)](double u) {
        return std::min(type.shift - type.scale * std::log(1 - u), max_value);
      });
}

} // namespace nef
