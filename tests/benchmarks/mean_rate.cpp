// Prints the mean firing rate of all of a model's neurons, as JSON.
//   mean_rate MODEL SECONDS [NAME=VALUE...]     SECONDS = 0 selects the model's `time`.
#include "framework/frontends/cli/model_arguments.hpp"

#include <nef/model.hpp>

#include <cstdio>
#include <numeric>

namespace {

double measure_mean_rate(nef::Network model, double seconds) {
  const std::shared_ptr<const nef::Graph> graph = model.graph();
  std::vector<nef::Probe> probes;
  for (const nef::EnsembleData& ensemble : graph->ensembles) {
    if (!ensemble.direct) {
      probes.push_back(model.probe("", model[ensemble.path].neurons(), {.synapse = nef::none}));
    }
  }
  nef::Simulation simulation(model, {.record = false});
  const nef::Index step_count =
      simulation.convert_to_steps(seconds > 0 ? seconds : graph->settings.time);
  double rate_sum = 0;
  while (simulation.steps() < step_count) {
    simulation.step();
    for (const nef::Probe& probe : probes) {
      const std::span<const double> outputs = simulation.latest(probe);
      rate_sum = std::accumulate(outputs.begin(), outputs.end(), rate_sum);
    }
  }
  return rate_sum / static_cast<double>(step_count * graph->n_neurons());
}

} // namespace

int main(int argc, char** argv) try {
  if (argc < 3) {
    throw nef::Error(nef::ErrorCode::syntax, "usage: mean_rate MODEL SECONDS [NAME=VALUE...]");
  }
  const nef::Network model = nef::cli::load_model(
      {.file = argv[1], .assignments = {argv + 3, argv + argc}}, nef::standard_catalogue());
  std::printf("{\"mean_rate\": %g}\n", measure_mean_rate(model, std::stod(argv[2])));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
