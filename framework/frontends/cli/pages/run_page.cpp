#include "framework/frontends/cli/pages/run_page.hpp"

#include "framework/builder/decoding_jobs.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/pages/model_diagram.hpp"

#include <nef/decoding_problem.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace nef::cli {
namespace {

constexpr std::size_t max_probes = 48;
/// Each probe has `fine_span_count` time spans if there are at most this many probes, and
/// `coarse_span_count` otherwise.
constexpr std::size_t max_fine_probes = 12;
constexpr Index fine_span_count = 2048;
constexpr Index coarse_span_count = 512;
constexpr std::size_t max_panels = 6;
constexpr Index max_curves = 30;
constexpr Index curve_point_count = 161;
constexpr std::size_t max_error_rows = 1000;

void add_weights(Report& report, const Simulation& simulation) {
  const Graph& graph = simulation.graph();
  std::vector<Heatmap> heatmaps;
  for (Index id = 0; id < std::ssize(graph.connections) && heatmaps.size() < max_panels; ++id) {
    if (!graph.connections[id].is_plastic()) {
      continue;
    }
    const Array weights =
        simulation.weights(Endpoint{.kind = Kind::connection, .id = id, .model = graph.identity});
    if (weights.is_finite()) {
      heatmaps.emplace_back(make_matrix_heatmap(graph.connections[id].path, weights.matrix()));
    }
  }
  if (!heatmaps.empty()) {
    report.section("Weights at the end of the run")
        .text("Rows are outputs, and columns are inputs.")
        .heatmaps(heatmaps);
  }
}

Series compute_tuning_curve(const Tuning& tuning, Index neuron) {
  double sum_of_squares = 0;
  for (const double value : tuning.encoders.matrix()[neuron]) {
    sum_of_squares += value * value;
  }
  const double encoder =
      tuning.dimensions() == 1 ? tuning.encoders[neuron] : std::sqrt(sum_of_squares);
  Series curve;
  for (Index point = 0; point < curve_point_count; ++point) {
    const double x = 2 * static_cast<double>(point) / (curve_point_count - 1) - 1;
    curve.x.push_back(x * tuning.radius);
    curve.y.push_back(
        tuning.neuron_type->rate(tuning.gain[neuron] * encoder * x + tuning.bias[neuron]));
  }
  return curve;
}

Plot make_tuning_plot(const std::string& path, const Tuning& tuning) {
  // The curve includes the neuron type's amplitude, and `max_rates` do not. The tolerance is for
  // types that reach `max_rates` only approximately.
  const double max_output = tuning.neuron_type->rate(tuning.gain[0] + tuning.bias[0]);
  const bool is_scaled = std::abs(max_output - tuning.max_rates[0]) > 0.05 * std::abs(max_output);
  Plot plot{.title = path,
            .x = {.label = tuning.dimensions() == 1 ? "x" : "x along each neuron's encoder"},
            .y = {.label = is_scaled ? "Rate × amplitude" : "Rate", .unit = "Hz"},
            .height = panel_height};
  const Index stride = compute_group_size(tuning.n_neurons(), max_curves);
  for (Index neuron = 0; neuron < tuning.n_neurons(); neuron += stride) {
    plot.series.push_back(compute_tuning_curve(tuning, neuron));
  }
  return plot;
}

/// Adds the tuning curves of one ensemble per entry of the model file.
void add_tuning(Report& report, const BuiltModel& model) {
  const std::vector<EnsembleData>& ensembles = model.graph->ensembles;
  std::set<const Origin*> plotted_origins;
  std::vector<Plot> plots;
  for (std::size_t id = 0; id < ensembles.size() && plots.size() < max_panels; ++id) {
    if (!ensembles[id].direct && plotted_origins.insert(ensembles[id].origin.get()).second) {
      plots.emplace_back(make_tuning_plot(ensembles[id].path, model.ensembles[id]));
    }
  }
  if (plots.empty()) {
    return;
  }
  report.section("Tuning curves")
      .text(fmt::format("Tuning curves of up to {} neurons from {} of {}.", max_curves,
                        plots.size(), format_count(std::ssize(ensembles), "ensemble")))
      .plots(plots);
}

struct ErrorRow {
  double relative_error = 0;
  std::vector<std::string> cells{};
};

std::vector<ErrorRow> collect_error_rows(const BuiltModel& model, Index thread_count) {
  ThreadPool pool(thread_count);
  const DecodingErrors errors = compute_held_out_errors(model, pool);
  std::vector<ErrorRow> rows;
  const auto add_error_row = [&](std::string name, DecoderConsumer consumer,
                                 const DecodingError& error) {
    const DecodingJob job = make_decoding_job(*model.graph, consumer);
    rows.push_back({error.get_relative_error(),
                    {std::move(name), std::string(job.solver.name()),
                     job.has_listed_points() ? "training" : "held-out",
                     fmt::format("{:#.3g}", error.rmse), fmt::format("{:#.3g}", error.target_rms),
                     fmt::format("{:.2f}%", 100 * error.get_relative_error())}});
  };
  for (std::size_t id = 0; id < errors.connections.size(); ++id) {
    const ConnectionData& connection = model.graph->connections[id];
    if (const auto& error = errors.connections[id]) {
      add_error_row(connection.path, {Kind::connection, static_cast<Index>(id)}, *error);
    }
  }
  for (std::size_t id = 0; id < errors.probes.size(); ++id) {
    const ProbeData& probe = model.graph->probes[id];
    if (const auto& error = errors.probes[id]) {
      add_error_row(probe.path + " (probe)", {Kind::probe, static_cast<Index>(id)}, *error);
    }
  }
  return rows;
}

void add_decoding_errors(Report& report, const BuiltModel& model, Index thread_count) {
  std::vector<ErrorRow> rows = collect_error_rows(model, thread_count);
  if (rows.empty()) {
    return;
  }
  std::stable_sort(rows.begin(), rows.end(), [](const ErrorRow& a, const ErrorRow& b) {
    return a.relative_error > b.relative_error;
  });
  report.section("Decoding error")
      .text("Errors are computed from steady-state rates, without spike noise, and sorted in "
            "descending order. Held-out points were not used by the solver; with explicit "
            "evaluation points, none are held out. Plastic weights are excluded.");
  TextTable table{"lllrrr",
                  {{"Connection", "Solver", "Points", "RMS error", "RMS of function", "Relative"}}};
  for (std::size_t row = 0; row < std::min(rows.size(), max_error_rows); ++row) {
    table.rows.push_back(std::move(rows[row].cells));
  }
  report.table(table);
  if (rows.size() > max_error_rows) {
    report.text(fmt::format("The other {} errors are no larger than the last one listed.",
                            format_integer(static_cast<Index>(rows.size() - max_error_rows))));
  }
}

} // namespace

RunPage::RunPage(const RunOptions& options, const Simulation& simulation)
    : options_(options), simulation_(simulation) {
  const std::vector<RecordedProbe> recorded_probes = get_recorded_probes(simulation);
  const Index span_count =
      recorded_probes.size() <= max_fine_probes ? fine_span_count : coarse_span_count;
  for (const RecordedProbe& probe :
       std::span(recorded_probes).first(std::min(recorded_probes.size(), max_probes))) {
    probes_.emplace_back(simulation, probe, span_count);
  }
  omitted_probe_count_ = std::ssize(recorded_probes) - std::ssize(probes_);
}

void RunPage::set_summary(std::string summary, std::vector<Diagnostic> warnings) {
  summary_ = std::move(summary);
  warnings_ = std::move(warnings);
}

void RunPage::consume_samples(const Simulation& /*simulation*/) {
  for (ProbeFigures& probe : probes_) {
    probe.consume_samples();
  }
}

void RunPage::finish() {
  Report report(options_.model.file.filename().string());
  std::string settings = fmt::format("Seed {}", simulation_.built().seed);
  for (const std::string& assignment : options_.model.assignments) {
    settings += ", " + assignment;
  }
  report.text(summary_ + settings + ".");
  for (const Diagnostic& warning : warnings_) {
    report.warning(warning.to_string());
  }
  report.diagram(make_model_diagram(simulation_.graph(), max_page_boxes));
  add_probes(report);
  add_weights(report, simulation_);
  add_tuning(report, simulation_.built());
  add_decoding_errors(report, simulation_.built(), options_.thread_count);
  write_text(options_.report_path, report.html());
}

void RunPage::add_probes(Report& report) const {
  report.section("Probes").text(
      probes_.empty() ? "The model records no probes."
                      : "Drag across a plot to zoom in, and double-click to zoom out.");
  for (const ProbeFigures& probe : probes_) {
    probe.add_to(report);
  }
  if (omitted_probe_count_ > 0) {
    report.text(fmt::format("Not shown: {}; --out writes all probes.",
                            format_count(omitted_probe_count_, "more probe")));
  }
}

} // namespace nef::cli
