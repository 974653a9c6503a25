#include <nef/catalogue.hpp>
#include <nef/solvers.hpp>

namespace nef {

void add_solvers(Catalogue& catalogue) {
  catalogue.add<LstsqL2>().add<LstsqL2nz>().add<Lstsq>().add<LstsqNoise>().add<LstsqMultNoise>();
  catalogue.add<LstsqL1>().add<LstsqDrop>();
  catalogue.add<Nnls>().add<NnlsL2>().add<NnlsL2nz>();
  catalogue.add<NoSolver>();
}

} // namespace nef
