#include <nef/neuron_calibration.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace nef {

GainBias calibrate(std::span<const double> max_rates, std::span<const double> intercepts,
                   double onset, const std::function<double(double)>& inverse_rate,
                   const std::function<double(double)>& subthreshold_inverse_rate) {
  if (max_rates.size() != intercepts.size()) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("intercepts has size {}, expected the size of max_rates, {}",
                                 intercepts.size(), max_rates.size()),
                     "intercepts");
  }
  GainBias result{std::vector<double>(max_rates.size()), std::vector<double>(max_rates.size())};
  for (std::size_t i = 0; i < max_rates.size(); ++i) {
    const bool is_subthreshold = intercepts[i] > 1 && subthreshold_inverse_rate;
    if (!(intercepts[i] < 1 || is_subthreshold)) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("intercepts must be below 1, not {:g}: a neuron must start "
                                   "firing before it reaches its maximum rate at input 1",
                                   intercepts[i]),
                       "intercepts");
    }
    if (!(max_rates[i] > 0)) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("max_rates must be above 0, not {:g}", max_rates[i]),
                       "max_rates");
    }
    const double current =
        (is_subthreshold ? subthreshold_inverse_rate : inverse_rate)(max_rates[i]);
    const double gain = (current - onset) / (1 - intercepts[i]);
    if (!(gain > 0 && std::isfinite(gain))) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("max_rates contains {:g} Hz, which is too {} for this neuron type",
                      max_rates[i], gain > 0 ? "high" : "low"),
          "max_rates");
    }
    result.gain[i] = gain;
    result.bias[i] = onset - gain * intercepts[i];
  }
  return result;
}

RatesIntercepts invert_calibration(const NeuronModel& model, std::span<const double> gain,
                                   std::span<const double> bias, double onset, double amplitude) {
  RatesIntercepts result{std::vector<double>(gain.size()), std::vector<double>(gain.size())};
  for (std::size_t i = 0; i < gain.size(); ++i) {
    result.max_rates[i] = gain[i] + bias[i];
    // With zero gain and `bias` equal to `onset`, the current never exceeds the threshold.
    const bool never_fires = gain[i] == 0 && bias[i] == onset;
    result.intercepts[i] =
        never_fires ? std::numeric_limits<double>::infinity() : (onset - bias[i]) / gain[i];
  }
  model.rates(result.max_rates, result.max_rates);
  for (double& rate : result.max_rates) {
    rate /= amplitude;
  }
  return result;
}

ModelError make_unreachable_rate_error(double rate, std::string_view comparison, double limit,
                                       std::string_view reason) {
  return ModelError(
      ErrorCode::invalid_value,
      fmt::format("max_rates must be {} {:g} Hz, not {:g}: {}", comparison, limit, rate, reason),
      "max_rates");
}

} // namespace nef
