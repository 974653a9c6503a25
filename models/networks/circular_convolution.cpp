#include "models/networks/network_helpers.hpp"

#include <array>
#include <cmath>
#include <numbers>

// A spectrum holds the real parts of bins 0 to d / 2 of the DFT, then their imaginary parts.
namespace nef {
namespace {

Index count_frequency_bins(Index dimensions) { return dimensions / 2 + 1; }

Array make_fourier_matrix(Index dimensions, bool conjugate) {
  const Index bin_count = count_frequency_bins(dimensions);
  Array matrix = Array::zeros({2 * bin_count, dimensions});
  const Rows rows = matrix.edit_matrix();
  for (Index bin = 0; bin < bin_count; ++bin) {
    for (Index i = 0; i < dimensions; ++i) {
      const double angle = 2 * std::numbers::pi * (bin * i % dimensions) / dimensions;
      rows(bin, i) = std::cos(angle);
      rows(bin_count + bin, i) = conjugate ? std::sin(angle) : -std::sin(angle);
    }
  }
  return matrix;
}

Array make_inverse_fourier_matrix(Index dimensions) {
  Array matrix = make_fourier_matrix(dimensions, false);
  const Rows rows = matrix.edit_matrix();
  for (Index row = 0; row < rows.rows; ++row) {
    const Index bin = row % count_frequency_bins(dimensions);
    // Every bin except DC and Nyquist also represents its complex conjugate.
    const double multiplicity = 2 * bin % dimensions == 0 ? 1 : 2;
    for (double& value : rows[row]) {
      value *= multiplicity / dimensions;
    }
  }
  return matrix.transpose();
}

/// One of the four real products in a complex product. `a`, `b` and `result` each select the real
/// (`re`) or imaginary (`im`) half of a spectrum.
struct ComplexProductTerm {
  Index a;
  Index b;
  Index result;
  double sign;
};
constexpr Index re = 0;
constexpr Index im = 1;
constexpr std::array<ComplexProductTerm, 4> complex_product_terms{
    {{re, re, re, 1}, {im, im, re, -1}, {re, im, im, 1}, {im, re, im, 1}}};

void build_circular_convolution(const CircularConvolution& type, Network& network) {
  const Index size = type.dimensions;
  const Index bin_count = count_frequency_bins(size);
  const Node a = network.passthrough("spectrum_a", 2 * bin_count);
  const Node b = network.passthrough("spectrum_b", 2 * bin_count);
  const Node result = network.passthrough("spectrum", 2 * bin_count);
  add_connection(network, network.passthrough("input_a", size), a,
                 make_fourier_matrix(size, type.invert_a));
  add_connection(network, network.passthrough("input_b", size), b,
                 make_fourier_matrix(size, type.invert_b));
  add_connection(network, result, network.passthrough("output", size),
                 make_inverse_fourier_matrix(size));

  const Network product = network.network(
      "product", Product{.n_neurons = type.n_neurons,
                         .dimensions = std::ssize(complex_product_terms) * bin_count,
                         .input_magnitude = 2 * type.input_magnitude});
  const auto slice_block = [bin_count](const Endpoint& endpoint, Index block_index) {
    return endpoint.range(block_index * bin_count, (block_index + 1) * bin_count);
  };
  for (Index i = 0; i < std::ssize(complex_product_terms); ++i) {
    add_connection(network, slice_block(a, complex_product_terms[i].a),
                   slice_block(product["input_a"], i));
    add_connection(network, slice_block(b, complex_product_terms[i].b),
                   slice_block(product["input_b"], i));
    add_connection(network, slice_block(product["output"], i),
                   slice_block(result, complex_product_terms[i].result),
                   complex_product_terms[i].sign);
  }
}

} // namespace

void CircularConvolution::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons,
                "The number of neurons per scalar product. There are about 2 d products.");
  declare_count(parameters, "dimensions", dimensions, "The size d of each vector.")
      .at_most(max_matrix_dimension)
      .set_objects_per_unit(12);
  parameters.add("invert_a", invert_a, "Use the approximate inverse of a, to unbind it.");
  parameters.add("invert_b", invert_b, "Use the approximate inverse of b, to unbind it.");
  parameters.add("input_magnitude", input_magnitude, "The expected norm of the input vectors.")
      .above(0);
}

std::shared_ptr<const NetworkModel> CircularConvolution::make() const {
  return make_network_model(std::bind_front(build_circular_convolution, *this));
}

} // namespace nef
