#include "framework/plugins/distributions/sampling.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace nef {

ShellDistribution::ShellDistribution(bool surface, double min_magnitude)
    : inner_radius_(surface ? 1 : min_magnitude) {
  if (surface && min_magnitude != 0) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("min_magnitude = {} has no effect with surface = true: remove one of the two",
                    min_magnitude),
        "min_magnitude");
  }
}

void ShellDistribution::declare(Parameters& parameters, bool& surface, double& min_magnitude) {
  parameters.add("surface", surface, "Whether to sample unit vectors only.");
  parameters
      .add("min_magnitude", min_magnitude, "The minimum distance of a sample from the origin.")
      .at_least(0)
      .at_most(1);
}

void ShellDistribution::write(Rows samples, std::span<double> values, Random& random) const {
  random.fill_normal(values);
  const auto dimensions = static_cast<double>(samples.cols);
  const double shell_volume_fraction = 1 - std::pow(inner_radius_, dimensions);
  for (Index row = 0; row < samples.rows; ++row) {
    const auto point = samples[row];
    const double norm =
        std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0));
    const double length =
        shell_volume_fraction == 0
            ? 1
            : std::pow(1 - random.uniform() * shell_volume_fraction, 1 / dimensions);
    for (double& value : point) {
      value = norm > 0 ? value / norm * length : length / std::sqrt(dimensions);
    }
  }
}

void UniformHypersphere::declare(Parameters& parameters) {
  ShellDistribution::declare(parameters, surface, min_magnitude);
}

std::shared_ptr<const DistributionModel> UniformHypersphere::make() const {
  return std::make_shared<ShellDistribution>(surface, min_magnitude);
}

} // namespace nef
