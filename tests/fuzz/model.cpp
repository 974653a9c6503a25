// Reads a model file and, if it is small, builds and steps it.

#include "tests/fuzz/fuzz.hpp"

#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <algorithm>
#include <cmath>

void nef::fuzz::run_fuzz_target(std::string_view bytes) {
  constexpr double max_model_bytes = 150e3;
  static const Catalogue catalogue = standard_catalogue();
  // The input can reference the array files in this path's directory.
  const Network model = parse_model(bytes, "tests/unit/io/arrays/files/model.yaml", catalogue);
  validate(*model.graph());
  if (estimate_bytes(*model.graph(), Precision::single) > max_model_bytes) {
    return;
  }
  Simulation simulation(model, {.threads = 1});
  simulation.run_steps(3);
  for (Index id = 0; id < std::ssize(simulation.graph().probes); ++id) {
    assert_invariant(std::ranges::all_of(simulation.latest(simulation.probe(id)),
                                         [](double value) { return std::isfinite(value); }),
                     "probe values are finite after a successful run");
  }
}
