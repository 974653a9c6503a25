#include "models/networks/network_helpers.hpp"

#include <algorithm>
#include <numbers>

namespace nef {
namespace {

/// Computes a b = (p^2 - q^2) / 2, where p = (a + b) / sqrt(2) and q = (a - b) / sqrt(2) (Gosmann,
/// 2015).
void build_product(const Product& product, Network& network) {
  using std::numbers::sqrt2;
  const Node a = network.passthrough("input_a", product.dimensions);
  const Node b = network.passthrough("input_b", product.dimensions);
  const Node output = network.passthrough("output", product.dimensions);
  const EnsembleArray squaring_array{.n_neurons = std::max<Index>(product.n_neurons / 2, 1),
                                     .n_ensembles = product.dimensions,
                                     .ensemble = {.radius = sqrt2 * product.input_magnitude}};
  const Function square = "x**2";
  for (const auto& [name, sign] : {std::pair{"sq1", 1.0}, {"sq2", -1.0}}) {
    EnsembleGroup group(network.network(name), squaring_array);
    add_connection(network, a, group.get_input(), 1 / sqrt2);
    add_connection(network, b, group.get_input(), sign / sqrt2);
    add_connection(network, group.add_decoded_output("square", square), output, sign / 2);
  }
}

} // namespace

void Product::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons per dimension.");
  declare_count(parameters, "dimensions", dimensions, "The size of each vector.")
      .at_most(max_ensembles)
      .set_objects_per_unit(6);
  parameters
      .add("input_magnitude", input_magnitude,
           "The maximum expected magnitude of an input element.")
      .above(0);
}

std::shared_ptr<const NetworkModel> Product::make() const {
  return make_network_model(std::bind_front(build_product, *this));
}

} // namespace nef
