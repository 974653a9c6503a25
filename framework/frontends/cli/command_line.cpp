// Parses the arguments into the structs of commands.hpp. No other file depends on CLI11.
#include <nef/cli.hpp>

#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/signals.hpp"
#include "framework/io/model/schema.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <charconv>
#include <memory>

namespace nef::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr Index max_threads = 1024;

using StringRef = const std::string&;

/// Adds an option that takes one argument, and calls `handler` for each occurrence.
CLI::Option* add_option(CLI::App& command, StringRef name, StringRef value_name, StringRef help,
                        const std::function<void(StringRef)>& handler) {
  return command.add_option(name, help)->type_name(value_name)->each(handler);
}

/// Parses a number in [`min_value`, `max_value`], or throws CLI::ValidationError. CLI11's own
/// conversions parse 010 as octal, accept nan, and depend on the locale.
template <class Number>
Number parse_number(StringRef text, Number min_value,
                    Number max_value = std::numeric_limits<Number>::max()) {
  Number value{};
  const char* const text_end = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), text_end, value);
  if (error != std::errc() || end != text_end || !(value >= min_value && value <= max_value)) {
    const bool has_upper_bound = max_value < std::numeric_limits<Number>::max();
    throw CLI::ValidationError(
        std::string("expected ") + (std::is_integral_v<Number> ? "an integer" : "a number") +
        (has_upper_bound ? " from " : " of at least ") +
        std::to_string(static_cast<Index>(min_value)) +
        (has_upper_bound ? " to " + std::to_string(static_cast<Index>(max_value)) : "") +
        ", not '" + text + "'");
  }
  return value;
}

template <class Value>
void add_choice_option(CLI::App& command, StringRef name, Value& value,
                       const std::vector<std::pair<std::string, Value>>& choices, StringRef help) {
  std::string choice_list;
  for (const auto& choice : choices) {
    choice_list += (choice_list.empty() ? "" : "|") + choice.first;
  }
  add_option(command, name, choice_list, help, [&value, choices, choice_list](StringRef token) {
    const auto found = std::find_if(choices.begin(), choices.end(),
                                    [&](const auto& choice) { return choice.first == token; });
    if (found == choices.end()) {
      throw CLI::ValidationError("expected " + choice_list + ", not '" + token + "'");
    }
    value = found->second;
  });
}

std::filesystem::path parse_path(StringRef text) {
  if (text.empty()) {
    throw CLI::ValidationError("the path is empty");
  }
  return text;
}

CLI::Option* add_path_option(CLI::App& command, StringRef name, StringRef value_name,
                             std::filesystem::path& path, StringRef help) {
  return add_option(command, name, value_name, help,
                    [&path](StringRef text) { path = parse_path(text); });
}

void add_model_options(CLI::App& command, ModelArguments& model) {
  add_path_option(command, "MODEL", "FILE.yaml", model.file, "The model file")->required();
  add_option(command, "--set", "NAME=VALUE", "Override one of the model's params (repeatable)",
             [&model](StringRef text) { model.assignments.push_back(text); })
      ->take_all();
  add_option(command, "--seed", "N", "Override the model's seed",
             [&model](StringRef text) { model.seed = parse_number<Index>(text, 0); });
}

void add_time_option(CLI::App& command, std::optional<double>& time) {
  add_option(command, "--time", "SECONDS", "Override the model's simulated time",
             [&time](StringRef text) { time = parse_number(text, 0.0); });
}

void add_neuron_mode_option(CLI::App& command, ModelArguments& model) {
  add_choice_option(command, "--neurons", model.neuron_mode,
                    {{"rate", NeuronMode::rate}, {"direct", NeuronMode::direct}},
                    "Simulate without spikes (rate) or without neurons (direct), for debugging");
}

void add_precision_option(CLI::App& command, Precision& precision) {
  add_choice_option(command, "--precision", precision,
                    {{"single", Precision::single}, {"double", Precision::full}},
                    "Floating-point precision of neurons and large matrices (default: single)");
}

void add_threads_option(CLI::App& command, Index& thread_count) {
  add_option(command, "--threads", "N",
             "Number of threads, which does not affect results (default: all processors)",
             [&thread_count](StringRef text) {
               thread_count = parse_number<Index>(text, 0, max_threads);
             });
}

/// Registers `action` as the callback of `command`. Returns the options that `action` receives, for
/// the argument handlers to populate.
template <class Options>
Options& bind_action(CLI::App& command, void (*action)(const Options&, const Catalogue&),
                     const Catalogue& catalogue) {
  const auto options = std::make_shared<Options>();
  command.callback([options, action, &catalogue] { action(*options, catalogue); });
  return *options;
}

void add_run_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command = *app.add_subcommand("run", "Build a model and run it");
  RunOptions& options = bind_action(command, execute_run_command, catalogue);
  add_model_options(command, options.model);
  add_time_option(command, options.time);
  add_option(command, "--out", "FILE.csv|FILE.npz|-",
             "Write the probe samples; - is CSV on standard output (repeatable)",
             [&options](StringRef text) { options.output_paths.push_back(parse_path(text)); })
      ->take_all();
  add_path_option(command, "--stats", "FILE.json", options.stats_path, "Write sizes and timings");
  add_path_option(command, "--report", "FILE.html", options.report_path,
                  "Write an HTML report with the model graph and plots");
  add_path_option(command, "--save", "FILE.npz", options.save_path,
                  "Write a checkpoint when the run ends");
  CLI::Option* load_option =
      add_path_option(command, "--load", "FILE.npz", options.load_path,
                      "Start at t = 0 with a checkpoint's weights and tuning");
  add_path_option(command, "--resume", "FILE.npz", options.resume_path,
                  "Resume exactly from a checkpoint, for another --time seconds")
      ->excludes(load_option);
  add_precision_option(command, options.precision);
  add_threads_option(command, options.thread_count);
  add_neuron_mode_option(command, options.model);
  command.add_flag_callback(
      "--realtime", [&options] { options.realtime = true; },
      "Synchronize the simulation with the wall clock");
  command.footer(R"(Without --out, a summary of the build and of each probe is printed.
Ctrl-C ends a run early, and still writes its outputs.

Examples:
  nefsim run model.yaml --report run.html
  nefsim run model.yaml --time 10 --out probes.npz
  nefsim run model.yaml --set n=500 --seed 3 --out - | head
  nefsim run model.yaml --time 60 --save learned.npz
  nefsim run model.yaml --load learned.npz --out test.csv)");
}

void add_sweep_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command = *app.add_subcommand("sweep", "Run a model over a grid of params and seeds");
  SweepOptions& options = bind_action(command, execute_sweep_command, catalogue);
  add_model_options(command, options.model);
  command.get_option("--set")
      ->type_name("NAME=VALUE,...")
      ->description("Values of one swept param (repeatable)");
  add_option(command, "--seeds", "N",
             "Number of consecutive seeds, starting at the model's seed (default: 1)",
             [&options](StringRef text) { options.seed_count = parse_number<Index>(text, 1); });
  add_time_option(command, options.time);
  add_option(command, "--settle", "SECONDS",
             "Exclude this initial time of each run from the statistics",
             [&options](StringRef text) { options.settling_time = parse_number(text, 0.0); });
  add_path_option(command, "--out", "DIRECTORY", options.output_path,
                  "Output directory (default: MODEL-sweep)");
  add_choice_option(command, "--format", options.format,
                    {{"npz", "npz"}, {"csv", "csv"}, {"none", "none"}},
                    "File format of each run's probe samples (default: npz)");
  add_path_option(command, "--report", "FILE.html", options.report_path,
                  "Write an HTML report with plots");
  command.add_flag_callback(
      "--retry-failed", [&options] { options.retry_failed = true; }, "Retry the failed runs");
  add_precision_option(command, options.precision);
  add_threads_option(command, options.thread_count);
  add_neuron_mode_option(command, options.model);
  command.footer(R"(The same command resumes an interrupted sweep.

Examples:
  nefsim sweep model.yaml --set n=50,100,200 --seeds 20 --report sweep.html
  nefsim sweep model.yaml --set 'w=[1, 0],[0, 1]' --set tau=0.01,0.1 --out results
  mpirun -n 64 nefsim sweep model.yaml --set n=50,100,200 --seeds 1000)");
}

void add_train_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command =
      *app.add_subcommand("train", "Train a model, as configured by its train section");
  TrainOptions& options = bind_action(command, execute_train_command, catalogue);
  add_model_options(command, options.model);
  add_option(command, "--trials", "N", "Override the model's total number of training trials",
             [&options](StringRef text) { options.trial_count = parse_number<Index>(text, 0); });
  CLI::Option* save_option =
      add_path_option(command, "--save", "FILE.npz", options.save_path,
                      "Write a checkpoint periodically, at the end and on Ctrl-C");
  add_option(command, "--save-every", "SECONDS", "Interval between checkpoints (default: 10)",
             [&options](StringRef text) { options.save_interval = parse_number(text, 0.0); })
      ->needs(save_option);
  add_path_option(command, "--weights", "FILE.npz", options.weights_path,
                  "Write the final weights without the optimizer state, for --load only");
  add_path_option(command, "--stats", "FILE.json", options.stats_path,
                  "Write timings and the final loss");
  add_path_option(command, "--report", "FILE.html", options.report_path,
                  "Write an HTML report with the loss curve");
  CLI::Option* load_option =
      add_path_option(command, "--load", "FILE.npz", options.load_path,
                      "Start a new training run from a checkpoint's weights");
  add_path_option(command, "--resume", "FILE.npz", options.resume_path,
                  "Resume training exactly from a checkpoint")
      ->excludes(load_option);
  add_precision_option(command, options.precision);
  add_threads_option(command, options.thread_count);
  command.footer(R"(Examples:
  nefsim train model.yaml --save trained.npz
  nefsim train model.yaml --resume trained.npz --save trained.npz
  nefsim train model.yaml --load trained.npz --trials 0
  nefsim run model.yaml --load trained.npz --out test.csv)");
}

void add_check_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command =
      *app.add_subcommand("check", "Validate a model and print its size, without building it");
  CheckOptions& options = bind_action(command, execute_check_command, catalogue);
  add_model_options(command, options.model);
  add_precision_option(command, options.precision);
  add_neuron_mode_option(command, options.model);
  command.add_flag_callback(
      "--dot", [&options] { options.print_dot = true; },
      "Print the model's graph in Graphviz DOT format instead of its size");
  command.footer(R"(Examples:
  nefsim check model.yaml --set n=100000
  nefsim check model.yaml --dot | dot -Tsvg > model.svg)");
}

void add_compare_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command = *app.add_subcommand(
      "compare", "Measure the error and time of solvers on each decoded connection and probe");
  CompareArguments& options = bind_action(command, execute_compare_command, catalogue);
  add_model_options(command, options.model);
  add_option(command, "--solvers", "SOLVER,...",
             "Solvers to compare, with optional parameters (default: LstsqL2,Geometric)",
             [&options](StringRef text) { options.solvers.push_back(text); })
      ->take_all();
  add_option(command, "--seeds", "N",
             "Number of consecutive seeds, starting at the model's seed (default: 20)",
             [&options](StringRef text) { options.seed_count = parse_number<Index>(text, 1); });
  add_path_option(command, "--out", "FILE.csv|-", options.output_path,
                  "Write the table; - is standard output");
  add_path_option(command, "--report", "FILE.html", options.report_path,
                  "Write an HTML report with plots");
  add_threads_option(command, options.thread_count);
  command.footer(
      R"help(For each seed, all solvers use the same neurons. The lowest error with spikes wins.

Examples:
  nefsim compare model.yaml --solvers LstsqL2,Geometric --seeds 100 --report solvers.html
  nefsim compare model.yaml --solvers 'Geometric(reg=0.1),Geometric(reg=0.01)'
  nefsim compare model.yaml --solvers 'LstsqL2,{type: LstsqDrop, drop: 0.5}' --out table.csv)help");
}

void add_list_command(CLI::App& app, const Catalogue& catalogue) {
  CLI::App& command =
      *app.add_subcommand("list", "List the types available to a model, and their parameters");
  ListOptions& options = bind_action(command, execute_list_command, catalogue);
  add_option(command, "NAME", "TYPE|FAMILY",
             "Show only this type or family, with parameter details",
             [&options](StringRef text) { options.name = text; });
  command.add_flag_callback(
      "--markdown", [&options] { options.markdown = true; }, "Print a reference page in Markdown");
  command.footer("Examples:\n  nefsim list\n  nefsim list LIF\n  nefsim list solvers");
}

void add_schema_command(CLI::App& app, const Catalogue& catalogue) {
  app.add_subcommand("schema", "Print a JSON Schema of model files, for editors")
      ->callback([&catalogue] { print(generate_model_schema(catalogue)); })
      ->footer("Example:\n  nefsim schema > nefsim.schema.json");
}

/// Throws ModelError if `token` is neither an option nor a command. CLI11 would report a misspelled
/// command only as a missing one.
void reject_unknown_command(const CLI::App& app, StringRef token) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  if (!token.starts_with('-') && !std::ranges::contains(names, token)) {
    throw ModelError(ErrorCode::unknown_name,
                     "unknown command '" + token + "'; " +
                         (token.ends_with(".yaml") ? "to run a model, use: nefsim run " + token
                                                   : format_suggestion(token, names)));
  }
}

void parse_and_run(int argc, const char* const* argv, const Catalogue& catalogue) {
  CLI::App app("Builds and runs Neural Engineering Framework models.", "nefsim");
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", "nefsim " NEFSIM_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  add_run_command(app, catalogue);
  add_sweep_command(app, catalogue);
  add_train_command(app, catalogue);
  add_check_command(app, catalogue);
  add_compare_command(app, catalogue);
  add_list_command(app, catalogue);
  add_schema_command(app, catalogue);
  app.footer(R"(Use `nefsim COMMAND --help` for a command's options and examples.
Exit status: 0 on success, 2 for an invalid model or invalid arguments, 1 otherwise.)");

  if (argc < 2) {
    throw ModelError(ErrorCode::missing_value, "a command is required\n\n" + app.help());
  }
  reject_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    print(version.what() + std::string("\n"));
  } catch (const CLI::Success&) {
    print(app.help());
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : argv[1] + std::string(" ");
    throw ModelError(ErrorCode::syntax, error.what() + ("; see nefsim " + command + "--help"));
  }
}

} // namespace
} // namespace nef::cli

int nef::run_command_line(int argc, const char* const* argv, const Catalogue& catalogue) {
  const cli::WriteSignalGuard write_signal_guard;
  try {
    cli::parse_and_run(argc, argv, catalogue);
    return 0;
  } catch (const ModelError& error) {
    for (const Diagnostic& diagnostic : error.faults()) {
      cli::print_error(diagnostic);
    }
    return cli::exit_bad_input;
  } catch (const std::bad_alloc&) {
    cli::print_error({.code = ErrorCode::insufficient_memory, .message = "out of memory"});
  } catch (const Error& error) {
    cli::print_error({.code = error.code(), .message = error.what()});
  } catch (const std::exception& error) {
    cli::print_error({.message = error.what()});
  }
  return cli::exit_failure;
}
