#include <nef/catalogue.hpp>
#include <nef/parts/learning_rules.hpp>

namespace nef {

void add_learning_rules(Catalogue& catalogue) {
  catalogue.add<PES>().add<RLS>().add<BCM>().add<Oja>().add<Voja>();
}

} // namespace nef
