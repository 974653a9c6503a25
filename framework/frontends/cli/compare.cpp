#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/progress.hpp"
#include "framework/frontends/cli/split_list.hpp"
#include "framework/runtime/memory_estimate.hpp"

#include <nef/compare.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace nef::cli {
namespace {

/// Converts "Name(key=value, ...)" to a YAML map. Returns any other `text` unchanged.
std::string convert_to_yaml(const std::string& text) {
  const std::size_t parenthesis_offset = text.find('(');
  if (parenthesis_offset == std::string::npos || !text.ends_with(')')) {
    return text;
  }
  std::string yaml = "{type: " + text.substr(0, parenthesis_offset);
  for (const std::string& argument :
       split_list(text.substr(parenthesis_offset + 1, text.size() - parenthesis_offset - 2))) {
    const std::size_t equals_offset = argument.find('=');
    if (equals_offset != std::string::npos) {
      yaml += fmt::format(", {}: {}", argument.substr(0, equals_offset),
                          convert_to_yaml(argument.substr(equals_offset + 1)));
    } else if (!argument.empty()) {
      throw ModelError(ErrorCode::syntax,
                       fmt::format("expected a parameter as NAME=VALUE, not '{}'", argument));
    }
  }
  return yaml + "}";
}

SolverCandidate parse_candidate(const std::string& text, const Catalogue& catalogue) {
  if (text.empty()) {
    throw ModelError(ErrorCode::missing_value,
                     "--solvers has an empty entry; expected a list such as LstsqL2,Geometric");
  }
  try {
    return {text, Solver(parse_plugin(convert_to_yaml(text), Family::solver, catalogue))};
  } catch (const ModelError& error) {
    throw ModelError(error.code(),
                     fmt::format("--solvers {}: {}", text, error.faults().front().message));
  }
}

std::vector<SolverCandidate> parse_candidates(const std::vector<std::string>& lists,
                                              const Catalogue& catalogue) {
  std::vector<SolverCandidate> candidates;
  for (const std::string& list :
       lists.empty() ? std::vector<std::string>{"LstsqL2,Geometric"} : lists) {
    for (const std::string& text : split_list(list)) {
      candidates.push_back(parse_candidate(text, catalogue));
    }
  }
  return candidates;
}

struct Metric {
  std::string_view name;
  std::vector<double> Score::* values;
};
constexpr std::array metrics{Metric{"training_rmse", &Score::training_rmse},
                             Metric{"training_percent", &Score::training_error},
                             Metric{"held_out_rmse", &Score::held_out_rmse},
                             Metric{"held_out_percent", &Score::held_out_error},
                             Metric{"milliseconds", &Score::milliseconds}};
/// These are the last columns, so that the others keep their indices.
constexpr std::array spiking_metrics{Metric{"spiking_rmse", &Score::spiking_rmse},
                                     Metric{"spiking_percent", &Score::spiking_error}};

/// Formats the mean of `values` and the bounds of its 95% confidence interval as three CSV cells.
std::string format_estimate_cells(const std::vector<double>& values) {
  if (values.empty()) {
    return ",,,";
  }
  const auto [mean, margin] = Estimate::from_samples(values);
  return margin ? fmt::format(",{},{},{}", mean, mean - *margin, mean + *margin)
                : fmt::format(",{},,", mean);
}

std::string format_csv_headers(std::span<const Metric> columns) {
  std::string headers;
  for (const Metric& metric : columns) {
    headers += fmt::format(",{0},{0}_low,{0}_high", metric.name);
  }
  return headers;
}

std::string format_csv_values(std::span<const Metric> columns, const Score& score) {
  std::string cells;
  for (const Metric& metric : columns) {
    cells += format_estimate_cells(score.*metric.values);
  }
  return cells;
}

std::string format_comparison_csv(const Comparison& comparison) {
  std::string csv = fmt::format("kind,name,solver,seeds{},share_won,refusal{}\n",
                                format_csv_headers(metrics), format_csv_headers(spiking_metrics));
  for (const TargetComparison& target_comparison : comparison.targets) {
    for (const Score& score : target_comparison.scores) {
      csv +=
          fmt::format("{},{},{},{}", target_comparison.kind == Kind::probe ? "probe" : "connection",
                      escape_csv_cell(target_comparison.path), escape_csv_cell(score.solver),
                      score.milliseconds.size());
      csv += format_csv_values(metrics, score);
      csv += score.error ? ",," + escape_csv_cell(score.error->message)
                         : fmt::format(",{},", score.win_fraction);
      csv += format_csv_values(spiking_metrics, score) + "\n";
    }
  }
  return csv;
}

/// Validates the output paths, and returns them. Throws ModelError.
std::vector<NamedFile> check_output_paths(const CompareArguments& options) {
  check_report_extension(options.report_path);
  if (!options.output_path.empty() && !is_standard_output(options.output_path) &&
      get_extension(options.output_path) != ".csv") {
    throw ModelError(
        ErrorCode::invalid_output,
        fmt::format("--out must end in .csv, or be -, not '{}'", options.output_path.string()));
  }
  std::vector<NamedFile> outputs{{"--out", options.output_path}, {"--report", options.report_path}};
  check_outputs(outputs, {{"the model file", options.model.file}});
  return outputs;
}

Comparison run_comparison(const CompareArguments& options, const Catalogue& catalogue) {
  const std::vector<NamedFile> outputs = check_output_paths(options);
  std::vector<SolverCandidate> candidates = parse_candidates(options.solvers, catalogue);
  const std::shared_ptr<const Graph> graph = load_model(options.model, catalogue, outputs).graph();
  require_memory(*graph, Precision::single);
  // Params that hold distributions are sampled during parsing, so the model is reloaded per seed.
  const auto load_with_seed = [&](Index seed) {
    ModelArguments arguments = options.model;
    arguments.seed = seed;
    return load_model(arguments, catalogue);
  };
  ProgressBar progress_bar("comparing", options.seed_count);
  return compare_solvers(load_with_seed, graph->settings.seed,
                         {.solvers = std::move(candidates),
                          .seeds = options.seed_count,
                          .threads = options.thread_count,
                          .progress = [&progress_bar](Index completed_count) {
                            progress_bar.update(completed_count);
                          }});
}

} // namespace

void execute_compare_command(const CompareArguments& options, const Catalogue& catalogue) {
  const Comparison comparison = run_comparison(options, catalogue);
  for (const TargetComparison& target_comparison : comparison.targets) {
    for (const Score& score : target_comparison.scores) {
      if (score.error) {
        print_warning(*score.error);
      }
    }
  }
  const std::string seed_count_text = format_count(options.seed_count, "seed");
  if (!options.output_path.empty()) {
    write_text(options.output_path, format_comparison_csv(comparison));
  }
  if (!options.report_path.empty()) {
    Report report(fmt::format("Solvers on {}, over {}", options.model.file.filename().string(),
                              seed_count_text));
    comparison.add_to(report);
    write_text(options.report_path, report.html());
  }
  if (!is_standard_output(options.output_path) && !is_standard_output(options.report_path)) {
    print(fmt::format(
        "Means over {}, with 95% confidence intervals. Error is RMSE divided by the target's RMS.\n"
        "The lowest error with spikes, filtered by the connection's or probe's synapse, wins.\n{}",
        seed_count_text, comparison.table().text()));
  }
}

} // namespace nef::cli
