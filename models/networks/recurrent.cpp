#include "models/networks/network_helpers.hpp"

// Networks that consist of one recurrently connected ensemble.
namespace nef {
namespace {

template <class Type>
std::shared_ptr<const NetworkModel> make_recurrent_network(const Type& type, Index dimensions,
                                                           double input_gain,
                                                           const Transform& feedback) {
  return make_network_model([=](Network& network) {
    const Ensemble state = network.ensemble("ensemble", type.n_neurons, dimensions, type.ensemble);
    add_connection(network, network.passthrough("input", dimensions), state, input_gain);
    add_connection(network, state, state, feedback, type.recurrent_tau);
    network.port("output", state);
  });
}

void declare_tau(Parameters& parameters, double& recurrent_tau) {
  parameters
      .add("recurrent_tau", recurrent_tau,
           "The time constant of the recurrent synapse, in seconds.")
      .required()
      .above(0);
}

} // namespace

void Integrator::declare(Parameters& parameters) {
  declare_tau(parameters, recurrent_tau);
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons.");
  declare_count(parameters, "dimensions", dimensions, "The size of the input.");
  declare_ensemble(parameters, ensemble);
}

std::shared_ptr<const NetworkModel> Integrator::make() const {
  return make_recurrent_network(*this, dimensions, recurrent_tau, {});
}

void Oscillator::declare(Parameters& parameters) {
  declare_tau(parameters, recurrent_tau);
  parameters.add("frequency", frequency, "The angular frequency, in radians per second.")
      .required();
  declare_count(parameters, "n_neurons", n_neurons, "The number of neurons.");
  declare_ensemble(parameters, ensemble);
}

std::shared_ptr<const NetworkModel> Oscillator::make() const {
  const double rotation = frequency * recurrent_tau;
  return make_recurrent_network(*this, 2, 1, {{1.0, -rotation}, {rotation, 1.0}});
}

} // namespace nef
