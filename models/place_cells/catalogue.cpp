#include <nef/catalogue.hpp>
#include <nef/place_cells.hpp>

namespace nef {

void add_place_cell_processes(Catalogue& catalogue) { catalogue.add<Agent>().add<PlaceCode>(); }

} // namespace nef
