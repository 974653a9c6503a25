#include <nef/catalogue.hpp>
#include <nef/parts/transforms.hpp>

namespace nef {

void add_transforms(Catalogue& catalogue) {
  catalogue.add<Dense>().add<Sparse>().add<Convolution>().add<ConvolutionTranspose>();
}

} // namespace nef
