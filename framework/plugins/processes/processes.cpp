#include <nef/catalogue.hpp>
#include <nef/parts/processes.hpp>

namespace nef {

void add_processes(Catalogue& catalogue) {
  catalogue.add<WhiteSignal>().add<WhiteNoise>().add<FilteredNoise>().add<BrownNoise>();
  catalogue.add<Piecewise>().add<PresentInput>().add<Playback>().add<External>();
}

} // namespace nef
