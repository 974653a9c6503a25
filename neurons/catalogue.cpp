#include <nef/catalogue.hpp>
#include <nef/neurons.hpp>

namespace nef {

void add_neuron_types(Catalogue& catalogue) {
  catalogue.add<LIF>()
      .add<LIFRate>()
      .add<AdaptiveLIF>()
      .add<AdaptiveLIFRate>()
      .add<RectifiedLinear>()
      .add<SpikingRectifiedLinear>()
      .add<LeakyReLU>()
      .add<Sigmoid>()
      .add<Tanh>()
      .add<Izhikevich>()
      .add<RegularSpiking>()
      .add<PoissonSpiking>()
      .add<StochasticSpiking>()
      .add<Direct>();
}

} // namespace nef
