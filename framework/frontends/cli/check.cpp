#include "framework/builder/error_collection.hpp"
#include "framework/core/memory.hpp"
#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/pages/model_diagram.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/runtime/memory_estimate.hpp"

#include <nef/decoding_problem.hpp>
#include <nef/training.hpp>

#include <fmt/core.h>

#include <cmath>

namespace nef::cli {
namespace {

/// Samples every ensemble's tuning, and throws ModelError if it is invalid. Unreachable `max_rates`
/// are detected only by sampling, which is far cheaper than solving for decoders.
void check_tuning(const Graph& graph) {
  ThreadPool pool;
  for_each_collecting_errors(pool, std::ssize(graph.ensembles), [&](Index id) {
    const EnsembleData& ensemble = graph.ensembles[id];
    ensemble.with_error_context([&] { sample_tuning(ensemble, graph.settings.seed); });
  });
}

} // namespace

void execute_check_command(const CheckOptions& options, const Catalogue& catalogue) {
  const std::shared_ptr<const Graph> graph = load_model(options.model, catalogue).graph();
  validate(*graph);
  if (graph->settings.train) {
    validate(*graph->settings.train, *graph);
  }
  check_probe_names(*graph);
  if (options.print_dot) {
    print(make_model_diagram(*graph).to_dot());
    return;
  }
  const Graph effective_graph = with_neuron_mode(*graph, options.model.neuron_mode);
  require_memory(effective_graph, options.precision);
  const double memory_bytes = estimate_bytes(effective_graph, options.precision);
  check_tuning(*graph);

  const Settings& settings = graph->settings;
  const double step_count = std::nearbyint(settings.time / settings.dt);
  const double recorded_bytes =
      step_count * count_recorded_values_per_step(*graph) * sizeof(double);
  print(fmt::format("{} is valid\n", options.model.file.string()));
  print(format_table(
      {{"size", describe_size(*graph)},
       {"run",
        fmt::format("{:g} s in {:.0f} steps of {:g} s", settings.time, step_count, settings.dt)},
       {"memory", fmt::format("about {} to build and run", format_bytes(memory_bytes))},
       {"output", fmt::format("{} of samples", format_bytes(recorded_bytes))}},
      "ll", "  "));
}

} // namespace nef::cli
