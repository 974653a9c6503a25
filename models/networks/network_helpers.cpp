#include "models/networks/network_helpers.hpp"

#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

class CallbackNetworkModel : public NetworkModel {
public:
  explicit CallbackNetworkModel(std::function<void(Network&)> build) : build_(std::move(build)) {}

  void build(Network& network) const override { build_(network); }

private:
  std::function<void(Network&)> build_;
};

} // namespace

std::shared_ptr<const NetworkModel> make_network_model(std::function<void(Network&)> build) {
  return std::make_shared<CallbackNetworkModel>(std::move(build));
}

Parameter& declare_count(Parameters& parameters, std::string_view name, Index& count,
                         std::string_view help) {
  return parameters.add(name, count, help).required().at_least(1);
}

void declare_ensemble(Parameters& parameters, EnsembleOptions& ensemble) {
  for (const Parameter& parameter : Parameters::from_object(ensemble)) {
    if (parameter.name != "seed" && parameter.name != "label") {
      parameters.add(parameter.name, ensemble.label, parameter.help) = parameter;
    }
  }
}

void add_connection(Network& network, const Endpoint& pre, const Endpoint& post,
                    const Transform& transform, const Synapse& synapse) {
  network.connect(pre, post, {.transform = transform, .synapse = synapse});
}

Node add_sum_node(Network& network, const Endpoint& pre, Index size) {
  Node total = network.passthrough("total", 1);
  add_connection(network, pre, total, Array::filled({1, size}, 1));
  return total;
}

/// Subtracts the sum and adds each element back. The cost is linear in `size`; a weight matrix
/// would be quadratic.
void add_mutual_inhibition(Network& network, const Endpoint& pre, const Endpoint& post, Index size,
                           double strength, const Synapse& synapse) {
  add_connection(network, add_sum_node(network, pre, size), post, -strength, synapse);
  add_connection(network, pre, post, strength, synapse);
}

EnsembleGroup::EnsembleGroup(Network network, const EnsembleArray& array)
    : network_(std::move(network)), dimensions_(array.ens_dimensions),
      input_(network_.passthrough("input", count_elements({array.n_ensembles, dimensions_}))) {
  EnsembleOptions options = array.ensemble;
  for (Index i = 0; i < array.n_ensembles; ++i) {
    if (array.ensemble.seed) { // A shared seed would make the ensembles identical.
      options.seed = Random(*array.ensemble.seed).child(i).below(Index{1} << 53);
    }
    ensembles_.push_back(network_.ensemble("", array.n_neurons, dimensions_, options));
    add_connection(network_, input_.range(i * dimensions_, (i + 1) * dimensions_),
                   ensembles_.back());
  }
}

Node EnsembleGroup::add_decoded_output(std::string_view name, const Function& function,
                                       const Solver& solver) {
  const Index size = function ? function->size_out(dimensions_) : dimensions_;
  Node port = network_.passthrough(name, size * std::ssize(ensembles_));
  for (Index i = 0; i < std::ssize(ensembles_); ++i) {
    network_.connect(ensembles_[i], port.range(i * size, (i + 1) * size),
                     {.function = function, .synapse = none, .solver = solver});
  }
  return port;
}

EnsembleOptions make_positive_encoder_options(const Distribution& intercepts) {
  return {.encoders = Choice{.options = Array::filled({1, 1}, 1)}, .intercepts = intercepts};
}

Function make_threshold_function(double threshold) {
  return fmt::format("x * (x > {})", threshold);
}

} // namespace nef
