#include "framework/plugins/synapses/steps.hpp"

#include <nef/parts/synapses.hpp>

#include <algorithm>

namespace nef {
namespace {

class DelayModel : public SynapseModel {
public:
  explicit DelayModel(double delay) : delay_(delay) {}

  /// Subtracts one step from the lag, because the connection already delays by one step.
  DiscreteFilter discretise(double dt) const override {
    return Taps{.lag = std::max<Index>(compute_history_steps(delay_, dt, "delay") - 1, 0),
                .weights = {1}};
  }

private:
  double delay_;
};

} // namespace

void Delay::declare(Parameters& parameters) {
  parameters.add("delay", delay, "The total delay, in seconds.").required().at_least(0);
}

std::shared_ptr<const SynapseModel> Delay::make() const {
  return std::make_shared<DelayModel>(delay);
}

} // namespace nef
