#include "framework/plugins/distributions/sampling.hpp"

#include "framework/core/interpolate.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {

void PDF::declare(Parameters& parameters) {
  parameters.add("x", x, "The points at which p is defined, in ascending order.").required();
  parameters.add("p", p, "Each point's relative probability.").required();
}

std::shared_ptr<const DistributionModel> PDF::make() const {
  if (x.rank() != 1 || x.size() == 0 || !std::is_sorted(x.values().begin(), x.values().end())) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("x ({}) must be a non-empty list of numbers in ascending order",
                                 format_shape(x.shape())),
                     "x");
  }
  // Half of each point's probability lies on either side of it.
  std::vector<double> midpoint_cdf = compute_cdf(p, x.size(), "p");
  double previous_probability = 0;
  for (double& probability : midpoint_cdf) {
    probability = (std::exchange(previous_probability, probability) + probability) / 2;
  }
  return make_quantile_distribution([points = x, cdf = std::move(midpoint_cdf)](double u) {
    return interpolate(u, cdf, points.values());
  });
}

} // namespace nef
