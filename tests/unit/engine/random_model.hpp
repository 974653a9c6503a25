#pragma once

#include <nef/model.hpp>

#include <cstdint>
#include <vector>

namespace nef::test {

struct RandomModel {
  Model model;
  /// For every connection without a synapse, pre precedes post in this order.
  std::vector<Endpoint> topological_order;
};

/// `with_extended_features` enables features that the reference interpreter does not support:
/// noise, adaptive and Poisson neurons, and Triangle and Delay synapses.
RandomModel generate_random_model(std::uint64_t seed, bool with_extended_features);

} // namespace nef::test
