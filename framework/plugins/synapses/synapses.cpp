#include <nef/catalogue.hpp>
#include <nef/parts/synapses.hpp>

namespace nef {

void add_synapses(Catalogue& catalogue) {
  catalogue.add<Lowpass>().add<Alpha>().add<Triangle>().add<LinearFilter>().add<Delay>();
}

} // namespace nef
