#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/pages/run_page.hpp"
#include "framework/frontends/cli/progress.hpp"
#include "framework/frontends/cli/run_loop.hpp"
#include "framework/frontends/cli/run_outputs.hpp"
#include "framework/frontends/cli/signals.hpp"
#include "framework/frontends/cli/warnings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <fstream>
#include <ranges>

namespace nef::cli {
namespace {

/// Maximum final lag of a real-time run behind the wall clock that causes no warning.
constexpr double max_lag_seconds = 0.1;

/// Validates the output paths, and returns them. Throws ModelError.
std::vector<NamedFile> check_output_paths(const RunOptions& options) {
  check_report_extension(options.report_path);
  std::vector<NamedFile> outputs;
  for (const std::filesystem::path& path : options.output_paths) {
    const std::string extension = get_extension(path);
    if (!is_standard_output(path) && extension != ".csv" && extension != ".npz") {
      throw ModelError(ErrorCode::invalid_output,
                       fmt::format("--out '{}' has an unsupported extension; expected .csv or "
                                   ".npz, or - for standard output",
                                   path.string()));
    }
    outputs.push_back({"--out", path});
  }
  outputs.push_back({"--stats", options.stats_path});
  outputs.push_back({"--report", options.report_path});
  // Only --save may overwrite the input checkpoint.
  for (const NamedFile& output : outputs) {
    reject_overwrite(output, {{"--load", options.load_path}, {"--resume", options.resume_path}});
  }
  if (is_standard_output(options.save_path)) {
    throw ModelError(ErrorCode::invalid_output, "--save must be a file, not standard output");
  }
  outputs.push_back({"--save", options.save_path});
  check_outputs(outputs, {{"the model file", options.model.file}});
  return outputs;
}

Simulation build_simulation(const RunOptions& options, const Network& model) {
  return make_checked_simulation(model, {.precision = options.precision,
                                         .threads = options.thread_count,
                                         .seed = options.model.seed,
                                         .neurons = options.model.neuron_mode,
                                         .load = options.load_path,
                                         .resume = options.resume_path});
}

bool should_print_summary(const RunOptions& options) {
  return options.output_paths.empty() && !is_standard_output(options.stats_path) &&
         !is_standard_output(options.report_path);
}

std::vector<Diagnostic> collect_pre_run_warnings(const RunOptions& options,
                                                 const Simulation& simulation) {
  std::vector<Diagnostic> warnings;
  // A checkpoint's weights may be learned or trained, and so no longer approximate their functions.
  if (options.load_path.empty() && options.resume_path.empty()) {
    ThreadPool pool(options.thread_count);
    warnings = collect_decoding_warnings(simulation.built(), pool);
  }
  if (options.model.neuron_mode == NeuronMode::direct) {
    warnings.append_range(collect_direct_mode_warnings(simulation.graph()));
  }
  if (!options.output_paths.empty() && get_recorded_probes(simulation).empty()) {
    warnings.push_back({.message = "the model has no probes, so --out contains no samples"});
  }
  return warnings;
}

std::vector<Diagnostic> collect_post_run_warnings(const Simulation& simulation,
                                                  const LoopResult& result) {
  std::vector<Diagnostic> warnings = collect_radius_warnings(simulation);
  if (result.lag_seconds > max_lag_seconds) {
    warnings.push_back(
        {.message =
             fmt::format("the model is too slow for --realtime, and ended {} behind the wall clock",
                         format_seconds(result.lag_seconds))});
  }
  return warnings;
}

/// Returns the error that ended the run early, or null if all `step_count` steps completed.
std::exception_ptr get_termination_error(const Simulation& simulation, const LoopResult& result,
                                         Index step_count) {
  if (result.failure || result.step_count == step_count) {
    return result.failure;
  }
  return std::make_exception_ptr(
      Error(ErrorCode::interrupted, fmt::format("interrupted at t = {:g}", simulation.time())));
}

Diagnostic to_diagnostic(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const ModelError& error) {
    return error.faults().front();
  } catch (const Error& error) {
    return {.code = error.code(), .message = error.what()};
  } catch (const std::exception& error) {
    return {.message = error.what()};
  }
}

std::string format_timing(const Simulation& simulation, double build_seconds,
                          const LoopResult& result) {
  const double simulated_seconds = static_cast<double>(result.step_count) * simulation.dt();
  const double realtime_factor = simulated_seconds / result.run_seconds;
  const std::string factor_text = realtime_factor >= 1000 && realtime_factor < 1e15
                                      ? format_integer(std::llround(realtime_factor))
                                      : fmt::format("{:.4g}", realtime_factor);
  const std::string speed_text =
      result.step_count == 0 ? "" : fmt::format(", {} times real time", factor_text);
  return fmt::format("Built {} in {}.\nRan {:g} s ({}) in {}{}.\n",
                     describe_size(simulation.graph()), format_seconds(build_seconds),
                     simulated_seconds, format_count(result.step_count, "step"),
                     format_seconds(result.run_seconds), speed_text);
}

/// Returns the peak resident set size. VmHWM is reset by exec, whereas getrusage's ru_maxrss
/// includes the parent's peak.
Index read_peak_memory_bytes() {
  std::ifstream status_file("/proc/self/status");
  Index kibibytes = 0;
  for (std::string token; status_file >> token;) {
    if (token == "VmHWM:") {
      status_file >> kibibytes;
    }
  }
  return kibibytes * 1024;
}

std::string format_stats_json(const Simulation& simulation, double build_seconds,
                              const LoopResult& result, bool completed) {
  return fmt::format(R"({{
  "neurons": {},
  "seed": {},
  "steps": {},
  "completed": {},
  "build_seconds": {},
  "run_seconds": {},
  "output_seconds": {},
  "peak_memory_bytes": {}
}}
)",
                     simulation.graph().n_neurons(), simulation.built().seed, result.step_count,
                     completed, build_seconds, result.run_seconds, result.output_seconds,
                     read_peak_memory_bytes());
}

/// Returns false if CSV rows go to the terminal, where they would interleave with the progress bar.
bool can_show_progress(const RunOptions& options) {
  return isatty(STDOUT_FILENO) == 0 ||
         std::none_of(options.output_paths.begin(), options.output_paths.end(), is_standard_output);
}

/// Calls `write`, and appends any FileError to `errors`, so that the other results are written.
template <class Write> void try_write(std::vector<std::exception_ptr>& errors, const Write& write) {
  try {
    write();
  } catch (const FileError&) {
    errors.push_back(std::current_exception());
  }
}

/// Prints all but the first of `errors`, and throws the first, which determines the exit status.
void report_errors(const std::vector<std::exception_ptr>& errors) {
  for (const std::exception_ptr& error : errors | std::views::drop(1)) {
    print_error(to_diagnostic(error));
  }
  if (!errors.empty()) {
    std::rethrow_exception(errors.front());
  }
}

} // namespace

void execute_run_command(const RunOptions& options, const Catalogue& catalogue) {
  const std::vector<NamedFile> outputs = check_output_paths(options);
  const Stopwatch build_stopwatch;
  Simulation simulation = build_simulation(
      options, load_model(options.model, catalogue, outputs,
                          options.load_path.empty() ? options.resume_path : options.load_path));
  const double build_seconds = build_stopwatch.get_elapsed_seconds();
  const Index step_count =
      simulation.convert_to_steps(options.time.value_or(simulation.graph().settings.time));
  std::vector<Diagnostic> warnings = collect_pre_run_warnings(options, simulation);
  std::ranges::for_each(warnings, print_warning);

  const StopRequest stop_request;
  ProbeSinks sinks;
  const RunOutputs probe_outputs(options, simulation, step_count, sinks);
  ProbeSink* summary_sink = should_print_summary(options)
                                ? sinks.emplace_back(make_summary_sink(simulation)).get()
                                : nullptr;
  RunPage* page = nullptr;
  if (!options.report_path.empty()) {
    auto owned_page = std::make_unique<RunPage>(options, simulation);
    page = owned_page.get();
    sinks.push_back(std::move(owned_page));
  }
  const LoopResult result = run_loop(simulation,
                                     {.step_count = step_count,
                                      .realtime = options.realtime,
                                      .show_progress = can_show_progress(options)},
                                     sinks, stop_request);
  const std::exception_ptr failure = get_termination_error(simulation, result, step_count);
  const std::vector<Diagnostic> post_run_warnings = collect_post_run_warnings(simulation, result);
  const std::string timing_text = format_timing(simulation, build_seconds, result);

  std::vector<std::exception_ptr> errors(failure ? 1 : 0, failure);
  // Write files before printing, because the terminal may be closed, and samples before the
  // checkpoint, which must not be ahead of them. A run that fails before its first step overwrites
  // neither the samples nor the checkpoint.
  const bool has_result = result.step_count > 0 || !failure;
  if (has_result && probe_outputs.commit(errors) && !options.save_path.empty() && !result.failure) {
    try_write(errors, [&] { probe_outputs.save_checkpoint(); });
  }
  if (page != nullptr) {
    warnings.append_range(post_run_warnings);
    if (failure) {
      warnings.insert(warnings.begin(), to_diagnostic(failure));
    }
    page->set_summary(timing_text, warnings);
    try_write(errors, [&] { page->finish(); });
  }
  if (!options.stats_path.empty()) {
    const std::string stats = format_stats_json(simulation, build_seconds, result, !failure);
    try_write(errors, [&] { write_text(options.stats_path, stats); });
  }
  if (summary_sink != nullptr) {
    try_write(errors, [&] {
      print(timing_text);
      summary_sink->finish();
    });
  }
  std::ranges::for_each(post_run_warnings, print_warning);
  report_errors(errors);
  if (page != nullptr && summary_sink != nullptr) {
    print(fmt::format("\nTo see the plots, open {}\n", options.report_path.string()));
  }
}

} // namespace nef::cli
