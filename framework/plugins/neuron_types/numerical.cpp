// Default implementations of NeuronModel's methods, computed numerically from `rate`.
#include <nef/finite_differences.hpp>
#include <nef/neuron_calibration.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace nef {
namespace {

constexpr std::size_t chunk_size = 256;
/// The range of current magnitudes that a search covers, doubling at each iteration.
constexpr double min_search_current = 0x1p-10;
constexpr double max_search_current = 0x1p40;

struct Bracket {
  double low = 0;
  double high = 0;
};

/// Narrows `bracket` to the current at which `predicate` becomes true.
template <class Predicate> Bracket bisect(Bracket bracket, const Predicate& predicate) {
  for (int iteration = 0; iteration < 64; ++iteration) {
    const double midpoint = (bracket.low + bracket.high) / 2;
    if (midpoint == bracket.low || midpoint == bracket.high) {
      break;
    }
    (predicate(midpoint) ? bracket.high : bracket.low) = midpoint;
  }
  return bracket;
}

/// Brackets the first current above `start` at which `predicate` is true, if there is one.
template <class Predicate>
std::optional<Bracket> find_bracket_above(double start, const Predicate& predicate) {
  double low = start;
  for (double distance = min_search_current; distance <= max_search_current; distance *= 2) {
    if (predicate(start + distance)) {
      return bisect({low, start + distance}, predicate);
    }
    low = start + distance;
  }
  return std::nullopt;
}

/// Returns the highest current among 0, -1, -2, -4, ... at and below which the rate is zero, if
/// any.
std::optional<double> find_silent_current(const NeuronModel& model) {
  std::optional<double> silent_current;
  for (double current = -max_search_current; model.rate(current) == 0;) {
    silent_current = current;
    if (current == 0) {
      break;
    }
    current = current == -1 ? 0 : current / 2;
  }
  return silent_current;
}

/// Distinguishes a true threshold from a smooth tail that underflows to zero. Past a true
/// threshold, the rate is already significant at 1/8 of the distance from `onset` to the current
/// for 1 Hz.
bool has_sharp_threshold(const NeuronModel& model, const Bracket& onset) {
  const auto firing_bracket =
      find_bracket_above(onset.low, [&](double current) { return model.rate(current) >= 1; });
  const double onset_width = firing_bracket ? firing_bracket->high - onset.low : 1;
  return model.rate(onset.high + onset_width / 8) > 1e-6 * model.rate(onset.low + onset_width);
}

double find_current_for_rate(const NeuronModel& model, double onset, double rate) {
  double peak_rate = model.rate(onset);
  if (std::isnan(peak_rate)) {
    throw ModelError(ErrorCode::not_finite,
                     fmt::format("the neuron type's rate at current {:g} is NaN: return 0 for "
                                 "currents at which the neuron does not fire",
                                 onset),
                     "neuron_type");
  }
  if (rate <= peak_rate) {
    throw make_unreachable_rate_error(rate, "above", peak_rate,
                                      "the limit is the rate at the neuron's intercept");
  }
  const auto bracket = find_bracket_above(onset, [&](double current) {
    const double sampled_rate = model.rate(current);
    peak_rate = std::max(peak_rate, sampled_rate);
    return sampled_rate >= rate;
  });
  if (!bracket || (rate == peak_rate && !(model.rate(2 * bracket->high - onset) > rate))) {
    throw make_unreachable_rate_error(rate, "below", peak_rate,
                                      "the limit is the maximum rate of this neuron type");
  }
  if (bracket->low == onset) {
    throw make_unreachable_rate_error(rate, "above", model.rate(bracket->high),
                                      "the limit is the minimum nonzero rate of this neuron type");
  }
  return bracket->high;
}

class SteadyStateDynamics final : public NeuronDynamics {
public:
  explicit SteadyStateDynamics(const NeuronModel& model) : model_(model) {}

  void step(const NeuronTile<double>& tile) const override {
    const auto size = static_cast<std::size_t>(tile.size);
    model_.rates({tile.current, size}, {tile.output, size});
  }

  void step(const NeuronTile<float>& tile) const override {
    const auto size = static_cast<std::size_t>(tile.size);
    std::array<double, chunk_size> values;
    for (std::size_t first = 0; first < size; first += chunk_size) {
      const std::span<double> chunk_values(values.data(), std::min(chunk_size, size - first));
      std::copy_n(tile.current + first, chunk_values.size(), chunk_values.begin());
      model_.rates(chunk_values, chunk_values);
      std::copy(chunk_values.begin(), chunk_values.end(), tile.output + first);
    }
  }

private:
  const NeuronModel& model_;
};

} // namespace

void NeuronModel::rates(std::span<const double> currents, std::span<double> out) const {
  std::transform(currents.begin(), currents.end(), out.begin(),
                 [this](double current) { return rate(current); });
}

std::optional<double> NeuronModel::threshold() const {
  const std::optional<double> silent_current = find_silent_current(*this);
  if (!silent_current) {
    return std::nullopt;
  }
  const auto onset =
      find_bracket_above(*silent_current, [this](double current) { return rate(current) != 0; });
  if (!onset || !has_sharp_threshold(*this, *onset)) {
    return std::nullopt;
  }
  return onset->low;
}

GainBias NeuronModel::gain_bias(std::span<const double> max_rates,
                                std::span<const double> intercepts) const {
  const double onset = threshold().value_or(0);
  return calibrate(max_rates, intercepts, onset,
                   [&](double max_rate) { return find_current_for_rate(*this, onset, max_rate); });
}

RatesIntercepts NeuronModel::rates_intercepts(std::span<const double> gain,
                                              std::span<const double> bias) const {
  return invert_calibration(*this, gain, bias, threshold().value_or(0));
}

std::unique_ptr<NeuronDynamics> NeuronModel::dynamics(const NeuronContext& /*context*/) const {
  return std::make_unique<SteadyStateDynamics>(*this);
}

void NeuronModel::rates_and_slopes(std::span<const float> currents, std::span<float> out,
                                   std::span<float> slopes) const {
  differentiate(*this, DifferenceStep{}, currents, out, slopes);
}

void NeuronModel::rates_and_slopes(std::span<const double> currents, std::span<double> out,
                                   std::span<double> slopes) const {
  differentiate(*this, DifferenceStep{}, currents, out, slopes);
}

} // namespace nef
