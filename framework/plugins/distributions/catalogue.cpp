#include <nef/catalogue.hpp>
#include <nef/parts/distributions.hpp>

namespace nef {

void add_distributions(Catalogue& catalogue) {
  catalogue.add<Uniform>()
      .add<Gaussian>()
      .add<Exponential>()
      .add<Choice>()
      .add<Samples>()
      .add<PDF>()
      .add<UniformHypersphere>()
      .add<ScatteredHypersphere>()
      .add<CosineSimilarity>()
      .add<SubvectorLength>()
      .add<ActiveFraction>();
}

} // namespace nef
