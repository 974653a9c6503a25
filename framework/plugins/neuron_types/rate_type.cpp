#include <nef/delegating_neuron_model.hpp>

namespace nef {
namespace {

struct SteadyRate {
  static constexpr About about{"SteadyRate", "The rate curve of a spiking type."};
  NeuronType spiking_type{};

  void declare(Parameters& parameters) {
    parameters.add("spiking_type", spiking_type, "The spiking type that provides the rate curve.")
        .required();
  }
  std::shared_ptr<const NeuronModel> make() const {
    return std::make_shared<DelegatingNeuronModel>(spiking_type);
  }
};

} // namespace

NeuronType as_rate_type(const NeuronType& type) {
  if (!type || !type->spiking()) {
    return type;
  }
  const NeuronType declared_rate_type = type->rate_type();
  return declared_rate_type ? declared_rate_type : SteadyRate{type};
}

} // namespace nef
