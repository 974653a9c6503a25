#pragma once

#include "framework/frontends/cli/probe_sink.hpp"

#include <exception>

namespace nef::cli {

using ProbeSinks = std::vector<std::unique_ptr<ProbeSink>>;

class StopRequest;

struct LoopOptions {
  Index step_count = 0;
  bool realtime = false;
  bool show_progress = true;
};

struct LoopResult {
  Index step_count = 0;         ///< Steps completed before the run ended or failed.
  double run_seconds = 0;       ///< Time in stepping, recording and real-time waits.
  double output_seconds = 0;    ///< Time spent in the sinks.
  double lag_seconds = 0;       ///< Final lag of a real-time run behind the wall clock.
  std::exception_ptr failure{}; ///< A step's exception. The sinks have all earlier samples.
};

/// Runs `simulation` in chunks, and drains the probes into `sinks` after each, to bound memory use.
LoopResult run_loop(Simulation& simulation, const LoopOptions& options, const ProbeSinks& sinks,
                    const StopRequest& stop_request);

} // namespace nef::cli
