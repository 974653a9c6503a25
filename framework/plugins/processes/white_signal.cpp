#include "framework/core/size_limit.hpp"
#include "framework/plugins/processes/band_limited.hpp"
#include "framework/plugins/processes/seed.hpp"

#include <nef/error.hpp>
#include <nef/parts/processes.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nef {
namespace {

constexpr double max_period_steps = 1e9;
constexpr Index max_stored_values = scale_size_limit(Index{1} << 28); // 2 GB
constexpr double rounding_margin = 1 + 1e-12;

/// The discretization of one period for a given dt.
struct PeriodLayout {
  Index step_count; ///< Steps per period, rounded up to an even number.
  Index harmonic_count;

  PeriodLayout(const WhiteSignal& signal, double dt)
      : step_count(2 * static_cast<Index>(std::ceil(signal.period / dt / 2 / rounding_margin))),
        harmonic_count(
            std::clamp<Index>(static_cast<Index>(signal.high * step_count * dt * rounding_margin),
                              1, step_count / 2)) {}

  double get_phase(Index step) const { return static_cast<double>(step % step_count) / step_count; }
};

/// Generates the signals that `random` determines, with signal i advanced by `shifts[i]` steps.
BandLimitedSignals generate_signals(const PeriodLayout& layout, double rms, const Random& random,
                                    const std::vector<Index>& shifts) {
  const double standard_deviation = rms / (2 * std::sqrt(layout.harmonic_count));
  const auto fill_spectrum = [&](Index signal, std::span<std::complex<double>> harmonics) {
    random.child(signal).fill_normal(
        {reinterpret_cast<double*>(harmonics.data()), 2 * harmonics.size()});
    // The Nyquist term is real, and has no conjugate term.
    if (2 * layout.harmonic_count == layout.step_count) {
      harmonics.back() = harmonics.back().real() / 2;
    }
    for (Index j = 1; j <= layout.harmonic_count; ++j) {
      const double phase_shift = layout.get_phase(j * shifts[signal]);
      harmonics[j - 1] *= std::polar(standard_deviation, 2 * std::numbers::pi * phase_shift);
    }
  };
  return {layout.harmonic_count, std::ssize(shifts), fill_spectrum};
}

/// Returns, for each signal, the shift in steps that moves the sample nearest `target` to step 1.
std::vector<Index> find_shifts_to_target(double target, const BandLimitedSignals& signals,
                                         const PeriodLayout& layout, Index signal_count) {
  std::vector<Index> shifts(signal_count);
  std::vector<double> values(signal_count);
  std::vector<double> min_distances(signal_count, std::numeric_limits<double>::infinity());
  for (Index shift = 0; shift < layout.step_count; ++shift) {
    signals.evaluate(layout.get_phase(shift + 1), values);
    for (Index signal = 0; signal < signal_count; ++signal) {
      const double distance = std::abs(values[signal] - target);
      if (distance < min_distances[signal]) {
        min_distances[signal] = distance;
        shifts[signal] = shift;
      }
    }
  }
  return shifts;
}

class WhiteSignalRunner : public ProcessRunner {
public:
  WhiteSignalRunner(const PeriodLayout& layout, BandLimitedSignals signals)
      : layout_(layout), signals_(std::move(signals)) {}

  void run(const ProcessSteps& steps) override {
    for (Index row = 0; row < steps.output.rows; ++row) {
      signals_.evaluate(layout_.get_phase(steps.first_step + row), steps.output[row]);
    }
  }

private:
  PeriodLayout layout_;
  BandLimitedSignals signals_;
};

class WhiteSignalModel : public ProcessModel {
public:
  explicit WhiteSignalModel(const WhiteSignal& signal) : signal_(signal) {
    if (signal.high * signal.period * rounding_margin < 1) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("high must be at least 1 / period = {} Hz, not {}: increase high or period",
                      1 / signal.period, signal.high),
          "high");
    }
  }

  void check(double dt) const override {
    if (2 * signal_.high * dt > rounding_margin) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("high must be at most 1 / (2 dt) = {} Hz, not {}: decrease high or dt",
                      0.5 / dt, signal_.high),
          "high");
    }
    if (signal_.period / dt > max_period_steps) {
      throw ModelError(ErrorCode::limit_exceeded,
                       fmt::format("period must be at most {:g} steps, not {} s at dt = {}",
                                   max_period_steps, signal_.period, dt),
                       "period");
    }
    check_memory(PeriodLayout(signal_, dt), 1);
  }

  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    check(context.dt);
    const PeriodLayout layout(signal_, context.dt);
    check_memory(layout, context.size_out);
    const Random random = make_random_stream(context, signal_.seed);
    std::vector<Index> shifts(context.size_out);
    if (signal_.y0) {
      shifts =
          find_shifts_to_target(*signal_.y0, generate_signals(layout, signal_.rms, random, shifts),
                                layout, context.size_out);
    }
    return std::make_unique<WhiteSignalRunner>(
        layout, generate_signals(layout, signal_.rms, random, shifts));
  }

private:
  static void check_memory(const PeriodLayout& layout, Index signal_count) {
    if (signal_count >
        max_stored_values / BandLimitedSignals::compute_grid_size(layout.harmonic_count)) {
      throw ModelError(
          ErrorCode::limit_exceeded,
          fmt::format("{} frequencies in {} dimensions exceed the memory limit of 2 GB: decrease "
                      "period or high, or use FilteredNoise",
                      layout.harmonic_count, signal_count),
          "period");
    }
  }

  WhiteSignal signal_;
};

} // namespace

void WhiteSignal::declare(Parameters& parameters) {
  parameters.add("period", period, "The period of the signal, in seconds.").required().above(0);
  parameters.add("high", high, "The cutoff frequency, in Hz.").required().above(0);
  parameters.add("rms", rms, "The expected root mean square of each dimension.").at_least(0);
  parameters.add("y0", y0,
                 "The target initial value. Each dimension starts at its sample nearest to y0.");
  declare_seed(parameters, seed);
}

std::shared_ptr<const ProcessModel> WhiteSignal::make() const {
  return std::make_shared<WhiteSignalModel>(*this);
}

} // namespace nef
