#include "framework/frontends/cli/pages/training_page.hpp"

#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/pages/model_diagram.hpp"
#include "framework/frontends/cli/pages/probe_figures.hpp"

namespace nef::cli {
namespace {

constexpr std::size_t max_matrices = 6;

Plot make_loss_plot(const Trainer& trainer, const std::optional<Evaluation>& evaluation) {
  Plot plot{.title = "Loss with " + std::string(trainer.training().optimizer.name()),
            .x = {.label = "Trials"},
            .y = {.label = "Mean squared error", .log = true},
            .series = {{.name = "training"}}};
  for (const LossPoint& point : trainer.history()) {
    plot.series[0].x.push_back(static_cast<double>(point.trials));
    plot.series[0].y.push_back(point.loss);
  }
  if (evaluation) {
    plot.series.push_back({.name = evaluation->is_held_out() ? "test" : "evaluation",
                           .x = {static_cast<double>(trainer.trials())},
                           .y = {evaluation->loss},
                           .stroke = Stroke::line_and_markers});
  }
  return plot;
}

void add_parameters(Report& report, const Trainer& trainer) {
  std::vector<Heatmap> heatmaps;
  for (const auto& [name, values] : trainer.parameters()) {
    if (heatmaps.size() < max_matrices) {
      heatmaps.emplace_back(make_matrix_heatmap(name, values.matrix()));
    }
  }
  if (!heatmaps.empty()) {
    report.section("Trained parameters").heatmaps(heatmaps);
  }
}

} // namespace

void write_training_page(const TrainOptions& options, const Trainer& trainer,
                         const std::string& status_message,
                         const std::optional<Evaluation>& evaluation) {
  if (options.report_path.empty()) {
    return;
  }
  Report report("Training " + options.model.file.filename().string());
  if (evaluation) {
    report.text(status_message);
  } else {
    report.warning(status_message);
  }
  for (const Diagnostic& warning : trainer.list_warnings()) {
    report.warning(warning.to_string());
  }
  report.diagram(make_model_diagram(trainer.graph(), max_page_boxes));
  report.plots({make_loss_plot(trainer, evaluation)});
  if (evaluation) {
    add_parameters(report, trainer);
  }
  write_text(options.report_path, report.html());
}

} // namespace nef::cli
