#include <nef/catalogue.hpp>
#include <nef/parts/optimizers.hpp>

namespace nef {

void add_optimizers(Catalogue& catalogue) { catalogue.add<Adam>().add<SGD>().add<SOAP>(); }

} // namespace nef
