#include "framework/plugins/synapses/steps.hpp"

#include <nef/parts/synapses.hpp>

namespace nef {
namespace {

class TriangleModel : public SynapseModel {
public:
  explicit TriangleModel(double length) : length_(length) {}

  DiscreteFilter discretise(double dt) const override {
    const Index count = compute_history_steps(length_, dt, "t") + 1;
    const double total = static_cast<double>(count * (count + 1)) / 2;
    Taps taps;
    for (Index height = count; height > 0; --height) {
      taps.weights.push_back(static_cast<double>(height) / total);
    }
    return taps;
  }

private:
  double length_;
};

} // namespace

void Triangle::declare(Parameters& parameters) {
  parameters.add("t", t, "The length of the window, in seconds.").required().at_least(0);
}

std::shared_ptr<const SynapseModel> Triangle::make() const {
  return std::make_shared<TriangleModel>(t);
}

} // namespace nef
