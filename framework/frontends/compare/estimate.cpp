#include <nef/compare.hpp>

#include <boost/math/distributions/students_t.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nef {

Estimate Estimate::from_samples(std::span<const double> samples) {
  if (samples.empty()) {
    throw ModelError(ErrorCode::missing_value,
                     "samples is empty; an estimate requires at least one sample");
  }
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() == 1) {
    return {mean};
  }
  double sum_of_squares = 0;
  for (const double sample : samples) {
    sum_of_squares += (sample - mean) * (sample - mean);
  }
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  return {mean, t * std::sqrt(sum_of_squares / (count - 1) / count)};
}

std::string Estimate::to_string() const {
  // Three significant digits of the mean.
  const double magnitude = std::isnormal(mean) ? std::floor(std::log10(std::abs(mean))) : 0;
  const auto format_number = [&](double value) {
    return magnitude < -4
               ? fmt::format("{:.2e}", value)
               : fmt::format("{:.{}f}", value, std::max(0, 2 - static_cast<int>(magnitude)));
  };
  return margin ? format_number(mean) + " ± " + format_number(*margin) : format_number(mean);
}

} // namespace nef
