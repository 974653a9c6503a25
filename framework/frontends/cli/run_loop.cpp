#include "framework/frontends/cli/run_loop.hpp"

#include "framework/frontends/cli/progress.hpp"
#include "framework/frontends/cli/signals.hpp"

#include <algorithm>
#include <bit>
#include <thread>

namespace nef::cli {
namespace {

constexpr Index first_chunk_steps = 16;
/// Chunks double until one takes this long, which bounds the latency of Ctrl-C and progress
/// updates.
constexpr double chunk_seconds = 0.05;
/// A chunk records at most this many values, so that they fit in cache. It may record up to
/// `max_chunk_values` if it would otherwise have fewer than `block_steps` steps.
constexpr double cache_value_count = 1 << 17;
constexpr double block_steps = 64;
constexpr double max_chunk_values = 1 << 22;
/// Interval at which a real-time run synchronizes with the wall clock, unless `dt` is longer.
constexpr double sync_interval_seconds = 0.001;

/// Returns the maximum steps per chunk: a power of two, so that chunks align with the engine's
/// blocks.
Index compute_max_chunk_steps(const Simulation& simulation, bool realtime) {
  const Graph& graph = simulation.graph();
  const double timestamps_per_step = static_cast<double>(graph.probes.size()) + 1;
  const double values_per_step = count_recorded_values_per_step(graph) + timestamps_per_step;
  double step_count = std::max({cache_value_count / values_per_step,
                                std::min(block_steps, max_chunk_values / values_per_step), 1.0});
  if (realtime) {
    step_count = std::clamp(sync_interval_seconds / simulation.dt(), 1.0, step_count);
  }
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(step_count)));
}

void wait_until(double seconds, const Stopwatch& wall_clock, const StopRequest& stop_request) {
  while (wall_clock.get_elapsed_seconds() < seconds && !stop_request.is_requested()) {
    std::this_thread::sleep_for(std::chrono::duration<double>(
        std::min(seconds - wall_clock.get_elapsed_seconds(), chunk_seconds)));
  }
}

/// Passes the recorded samples to `sinks`, and clears the probes. Returns the elapsed seconds.
double drain_probes(Simulation& simulation, const ProbeSinks& sinks) {
  const Stopwatch stopwatch;
  for (const auto& sink : sinks) {
    sink->consume_samples(simulation);
  }
  simulation.clear_probes();
  return stopwatch.get_elapsed_seconds();
}

} // namespace

LoopResult run_loop(Simulation& simulation, const LoopOptions& options, const ProbeSinks& sinks,
                    const StopRequest& stop_request) {
  const Index first_step = simulation.steps();
  const Index max_chunk_steps = compute_max_chunk_steps(simulation, options.realtime);
  Index chunk_steps = std::min(first_chunk_steps, max_chunk_steps);
  ProgressBar progress_bar("running", options.step_count);
  LoopResult result;
  const Stopwatch wall_clock;
  while (result.step_count < options.step_count && !result.failure &&
         !stop_request.is_requested()) {
    const Stopwatch chunk_stopwatch;
    try {
      simulation.run_steps(std::min(chunk_steps, options.step_count - result.step_count));
    } catch (...) {
      result.failure = std::current_exception();
    }
    result.step_count = simulation.steps() - first_step;
    if (options.realtime) {
      const double deadline_seconds = static_cast<double>(result.step_count) * simulation.dt();
      wait_until(deadline_seconds, wall_clock, stop_request);
      result.lag_seconds = wall_clock.get_elapsed_seconds() - deadline_seconds;
    }
    result.output_seconds += drain_probes(simulation, sinks);
    if (chunk_steps < max_chunk_steps && chunk_stopwatch.get_elapsed_seconds() < chunk_seconds) {
      chunk_steps *= 2;
    }
    if (options.show_progress) {
      progress_bar.update(result.step_count);
    }
  }
  result.run_seconds = wall_clock.get_elapsed_seconds() - result.output_seconds;
  return result;
}

} // namespace nef::cli
