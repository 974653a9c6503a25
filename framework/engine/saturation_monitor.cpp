#include "framework/engine/saturation_monitor.hpp"

namespace nef {
namespace {

/// Steps between samples. A prime avoids aliasing with common signal periods.
constexpr Index saturation_sample_period = 13;
/// Saturation threshold as a multiple of the radius. Spike noise alone takes a vector of norm
/// `radius` slightly beyond the radius.
constexpr double saturation_margin = 1.1;

} // namespace

SaturationMonitor::SaturationMonitor(const Plan& plan) : saturated_counts_(plan.tunings.size()) {
  for (const Operation& operation : plan.operations) {
    const auto* neurons = operation.as<NeuronOp>();
    if (neurons != nullptr && neurons->represented_input) {
      const double limit = saturation_margin * plan.tunings[operation.owner.id].radius;
      monitored_ensembles_.push_back(
          {FrameSlice(plan, neurons->represented_input), limit * limit, operation.owner.id});
    }
  }
}

void SaturationMonitor::sample_inputs(const StepBlock& steps) {
  for (Index row = round_up(steps.first, saturation_sample_period) - steps.first; row < steps.count;
       row += saturation_sample_period) {
    ++sample_count_;
    for (const MonitoredEnsemble& monitored : monitored_ensembles_) {
      double squared_norm = 0;
      for (const double value : monitored.input.get_rows(steps)[row]) {
        squared_norm += value * value;
      }
      saturated_counts_[monitored.ensemble] += squared_norm > monitored.squared_limit ? 1 : 0;
    }
  }
}

double SaturationMonitor::get_saturated_fraction(Index ensemble) const {
  return static_cast<double>(saturated_counts_[ensemble]) /
         static_cast<double>(std::max<Index>(sample_count_, 1));
}

} // namespace nef
