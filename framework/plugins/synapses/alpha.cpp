#include <nef/parts/synapses.hpp>

#include <cmath>

namespace nef {
namespace {

class AlphaModel : public SynapseModel {
public:
  explicit AlphaModel(double tau) : tau_(tau) {}

  /// State 0 is the lowpass-filtered input, and state 1 is the output.
  DiscreteFilter discretise(double dt) const override {
    if (!std::isfinite(dt / tau_)) {
      return FirstOrder{};
    }
    const double ratio = dt / tau_;
    const double decay = std::exp(-ratio);
    const double gain = -std::expm1(-ratio);
    const double coupling = decay * ratio;
    return StateSpace{.a = {{decay, 0.0}, {coupling, decay}},
                      .b = {gain, gain - coupling},
                      .c = {coupling, decay},
                      .d = gain - coupling};
  }

private:
  double tau_;
};

} // namespace

void Alpha::declare(Parameters& parameters) {
  parameters
      .add("tau", tau, "The time constant, in seconds. 0 gives a one-step delay without filtering.")
      .required()
      .at_least(0);
}

std::shared_ptr<const SynapseModel> Alpha::make() const {
  return std::make_shared<AlphaModel>(tau);
}

} // namespace nef
