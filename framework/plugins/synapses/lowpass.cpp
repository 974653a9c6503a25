#include <nef/parts/synapses.hpp>

#include <cmath>

namespace nef {
namespace {

class LowpassModel : public SynapseModel {
public:
  explicit LowpassModel(double tau) : tau_(tau) {}

  DiscreteFilter discretise(double dt) const override {
    if (tau_ == 0) {
      return FirstOrder{};
    }
    return FirstOrder{.decay = std::exp(-dt / tau_), .gain = -std::expm1(-dt / tau_)};
  }

private:
  double tau_;
};

} // namespace

void Lowpass::declare(Parameters& parameters) {
  parameters
      .add("tau", tau, "The time constant, in seconds. 0 gives a one-step delay without filtering.")
      .required()
      .at_least(0);
}

std::shared_ptr<const SynapseModel> Lowpass::make() const {
  return std::make_shared<LowpassModel>(tau);
}

Synapse::Synapse(double tau) : Plugin(Lowpass{.tau = tau}) {}

} // namespace nef
