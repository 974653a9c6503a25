#include "framework/plugins/distributions/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {

void Uniform::declare(Parameters& parameters) {
  parameters.add("low", low, "The inclusive lower bound.").required();
  parameters.add("high", high, "The exclusive upper bound.").required();
  parameters.add("integer", integer, "Whether to sample integers only.");
}

std::shared_ptr<const DistributionModel> Uniform::make() const {
  if (high < low) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("high must be at least low = {}, not {}", low, high), "high");
  }
  if (!integer) {
    // Clamp the result: rounding could otherwise produce `high`, and an intercept of 1 is invalid.
    const auto quantile = [min_value = low, range = high - low,
                           max_value = std::nextafter(high, low)](double u) {
      return std::min(min_value + u * range, max_value);
    };
    return make_quantile_distribution(quantile, low == -1 && high == 1);
  }
  const double first = std::ceil(low);
  const double count = std::ceil(high) - first;
  if (count < 1) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format(
            "the range from low = {} to high = {} (exclusive) contains no integer: increase high",
            low, high),
        "high");
  }
  return make_quantile_distribution(
      [first, count](double u) { return first + std::floor(u * count); });
}

} // namespace nef
