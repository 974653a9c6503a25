#include "framework/plugins/distributions/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

namespace nef {

Array InPlaceDistribution::sample(const Draw& draw, Random random) const {
  Array samples = Array::zeros({draw.count, draw.width});
  write(samples.edit_matrix(), samples.edit(), random);
  return samples;
}

void InPlaceDistribution::fill(std::span<double> values, Random random) const {
  write({values.data(), 1, std::ssize(values), std::ssize(values)}, values, random);
}

std::vector<double> compute_cdf(const Array& weights, Index count, std::string_view key) {
  const auto make_error = [key](ErrorCode code, const std::string& requirement) {
    return ModelError(code, fmt::format("{} must {}", key, requirement), std::string(key));
  };
  if (weights.rank() > 1 || weights.size() != count) {
    throw make_error(ErrorCode::shape_mismatch,
                     fmt::format("be {}, one for each choice, not {}", format_shape({count}),
                                 format_shape(weights.shape())));
  }
  const auto values = weights.values();
  if (const double min_weight = *std::min_element(values.begin(), values.end()); min_weight < 0) {
    throw make_error(ErrorCode::invalid_value, fmt::format("be at least 0, not {}", min_weight));
  }
  std::vector<double> cdf(values.size());
  std::partial_sum(values.begin(), values.end(), cdf.begin());
  const double total = cdf.back();
  if (total == 0 || !std::isfinite(total)) {
    throw make_error(ErrorCode::invalid_value,
                     fmt::format("have a finite sum above 0, not {}", total));
  }
  for (double& probability : cdf) {
    probability /= total;
  }
  return cdf;
}

} // namespace nef
