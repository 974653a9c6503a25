#include <nef/catalogue.hpp>
#include <nef/networks.hpp>

namespace nef {

void add_networks(Catalogue& catalogue) {
  catalogue.add<EnsembleArray>().add<Product>().add<CircularConvolution>();
  catalogue.add<Integrator>().add<Oscillator>().add<LinearSystem>().add<LegendreMemory>();
  catalogue.add<BasalGanglia>().add<Thalamus>().add<AssociativeMemory>().add<InputGatedMemory>();
}

} // namespace nef
