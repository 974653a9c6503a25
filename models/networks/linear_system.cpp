#include "framework/plugins/synapses/discretize.hpp"
#include "models/networks/network_helpers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef {
namespace {

constexpr Index max_order = 1024;

/// Returns `array` as a `rows` x `cols` matrix. Accepts a vector if `rows` or `cols` is 1. Throws
/// ModelError for any other shape.
Array reshape_to_matrix(const Array& array, Index rows, Index cols, const char* key) {
  const bool is_vector =
      array.rank() < 2 && std::min(rows, cols) == 1 && array.size() == rows * cols;
  if (array.size() == 0 || (!is_vector && array.shape() != Shape{rows, cols})) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} must be a {} x {} matrix, not {}", key,
                                 std::max<Index>(rows, 1), std::max<Index>(cols, 1),
                                 format_shape(array.shape())),
                     key);
  }
  return array.reshape({rows, cols});
}

SystemMatrices make_system_matrices(const LinearSystem& system) {
  const Index order = system.A.rows();
  if (order > max_order) {
    throw ModelError(ErrorCode::limit_exceeded,
                     fmt::format("A must have at most {} rows, not {}", max_order, order), "A");
  }
  SystemMatrices matrices{.a = reshape_to_matrix(system.A, order, order, "A")};
  if (order % system.ens_dimensions != 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("ens_dimensions must divide the {} state variables, but is {}",
                                 order, system.ens_dimensions),
                     "ens_dimensions");
  }
  const Index input_count = system.B.rank() == 2 ? system.B.cols() : 1;
  matrices.b = reshape_to_matrix(system.B, order, input_count, "B");
  matrices.c =
      system.C.has_value()
          ? reshape_to_matrix(system.C, system.C.rank() == 2 ? system.C.rows() : 1, order, "C")
          : Array::identity(order);
  if (system.D.has_value()) {
    matrices.d = reshape_to_matrix(system.D, matrices.c.rows(), input_count, "D");
  }
  return matrices;
}

/// Returns the a and b for which the input v = a x + b u to a Lowpass synapse, x[k+1] = decay x[k]
/// + gain v[k], reproduces the zero-order-hold discretization of `system`.
SystemMatrices map_to_lowpass(const SystemMatrices& system, double tau, double dt) {
  const auto lowpass = std::get<FirstOrder>(Synapse(tau)->discretise(dt));
  SystemMatrices mapped = discretize_zero_order_hold(system, dt);
  const Rows a = mapped.a.edit_matrix();
  for (Index i = 0; i < a.rows; ++i) {
    a(i, i) -= lowpass.decay;
  }
  for (Array* matrix : {&mapped.a, &mapped.b}) {
    for (double& value : matrix->edit()) {
      value /= lowpass.gain;
    }
  }
  return mapped;
}

void build_linear_system(const LinearSystem& type, const SystemMatrices& system, Network& network) {
  const SystemMatrices mapped = map_to_lowpass(system, type.tau, network.lock_dt());
  EnsembleGroup group(network.network("x"), {.n_neurons = type.n_neurons,
                                             .n_ensembles = system.a.rows() / type.ens_dimensions,
                                             .ens_dimensions = type.ens_dimensions,
                                             .ensemble = type.ensemble});
  const Node input = network.passthrough("input", system.b.cols());
  const Node state = group.add_decoded_output();
  const Node output = network.passthrough("output", system.c.rows());
  add_connection(network, input, group.get_input(), mapped.b, type.tau);
  add_connection(network, state, group.get_input(), mapped.a, type.tau);
  add_connection(network, state, output, system.c);
  // Omit a zero D: a feedthrough without a synapse would make any feedback around the system an
  // algebraic loop.
  if (std::ranges::any_of(system.d.values(), [](double value) { return value != 0; })) {
    add_connection(network, input, output, system.d);
  }
  network.port("state", state);
}

/// Returns a delays x `order` matrix of the shifted Legendre polynomials at each delay / `theta`.
Array make_readout_matrix(const Array& delays, double theta, Index order) {
  if (delays.rank() > 1 || delays.size() == 0) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("delays must be a number or a list, not {}", format_shape(delays.shape())),
        "delays");
  }
  Array matrix = Array::zeros({delays.size(), order});
  const Rows rows = matrix.edit_matrix();
  for (Index row = 0; row < rows.rows; ++row) {
    if (delays[row] < 0 || delays[row] > theta) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("delays must be from 0 to theta = {}, not {}", theta, delays[row]), "delays");
    }
    const double x = 2 * delays[row] / theta - 1;
    rows(row, 0) = 1;
    for (Index n = 1; n < order; ++n) {
      const double previous_value = n > 1 ? rows(row, n - 2) : 0;
      rows(row, n) = ((2 * n - 1) * x * rows(row, n - 1) - (n - 1) * previous_value) / n;
    }
  }
  return matrix;
}

template <class Type> void declare_neurons(Parameters& parameters, Type& type) {
  parameters.add("tau", type.tau, "The time constant of the synapses, in seconds.").at_least(0);
  parameters
      .add("ens_dimensions", type.ens_dimensions, "The number of state variables per ensemble.")
      .at_least(1);
  declare_ensemble(parameters, type.ensemble);
}

} // namespace

void LinearSystem::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons per ensemble.");
  parameters.add("A", A, "The state matrix, states x states.").required();
  parameters.add("B", B, "The input matrix, states x inputs.").required();
  parameters.add("C", C, "The output matrix, outputs x states. Defaults to the identity.");
  parameters.add("D", D, "The feedthrough matrix, outputs x inputs. Defaults to zero.");
  declare_neurons(parameters, *this);
}

std::shared_ptr<const NetworkModel> LinearSystem::make() const {
  return make_network_model(
      std::bind_front(build_linear_system, *this, make_system_matrices(*this)));
}

void LegendreMemory::declare(Parameters& parameters) {
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons per ensemble.");
  declare_count(parameters, "order", order, "The number of state variables.").at_most(max_order);
  parameters.add("theta", theta, "The length of the window, in seconds.").required().above(0);
  parameters.add("delays", delays, "The delay of each output, in seconds. Defaults to theta.");
  declare_neurons(parameters, *this);
}

std::shared_ptr<const NetworkModel> LegendreMemory::make() const {
  Array a = Array::zeros({order, order});
  Array b = Array::zeros({order});
  const Rows rows = a.edit_matrix();
  for (Index i = 0; i < order; ++i) {
    const double scale = (2 * i + 1) / theta;
    b.edit()[i] = i % 2 == 0 ? scale : -scale;
    for (Index j = 0; j < order; ++j) {
      rows(i, j) = j < i && (i - j) % 2 == 1 ? scale : -scale;
    }
  }
  return LinearSystem{.n_neurons = n_neurons,
                      .A = a,
                      .B = b,
                      .C = make_readout_matrix(delays.has_value() ? delays : theta, theta, order),
                      .tau = tau,
                      .ens_dimensions = ens_dimensions,
                      .ensemble = ensemble}
      .make();
}

} // namespace nef
