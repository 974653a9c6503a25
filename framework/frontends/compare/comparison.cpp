#include <nef/compare.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

/// Limits the load time of the report. The table always lists every target.
constexpr std::size_t max_plotted_targets = 24;

std::string format_target_title(const TargetComparison& target_comparison) {
  return target_comparison.kind == Kind::probe ? "probe " + target_comparison.path
                                               : target_comparison.path;
}

bool has_held_out_points(const Score& score) { return !score.held_out_error.empty(); }

/// Plots each solver's `metric` values, in ascending order, against the percentile of seeds.
Plot make_distribution_plot(const TargetComparison& target_comparison,
                            std::vector<double> Score::* metric, std::string title, Axis axis) {
  Plot plot{
      std::move(title), {.label = "Percentile of seeds", .min = 0, .max = 100}, std::move(axis)};
  for (Index solver_index = 0; solver_index < std::ssize(target_comparison.scores);
       ++solver_index) {
    const Score& score = target_comparison.scores[solver_index];
    Series series{.name = score.solver, .y = score.*metric, .color = solver_index};
    std::sort(series.y.begin(), series.y.end());
    const auto count = static_cast<double>(series.y.size());
    for (std::size_t rank = 0; rank < series.y.size(); ++rank) {
      series.x.push_back(100 * (static_cast<double>(rank) + 0.5) / count);
    }
    series.stroke = count <= 25 ? Stroke::line_and_markers : Stroke::line;
    if (!score.error) {
      plot.series.push_back(std::move(series));
    }
  }
  return plot;
}

void add_target_section(const TargetComparison& target_comparison, Report& report) {
  report.section(format_target_title(target_comparison))
      .text("Decodes " + target_comparison.description + ".");
  for (const Score& score : target_comparison.scores) {
    if (score.error) {
      report.text(
          fmt::format("{} rejected the decoding problem: {}.", score.solver, score.error->message));
    }
  }
  const Axis error_axis{.label = "Error", .unit = "%"};
  std::vector plots{
      make_distribution_plot(target_comparison, &Score::spiking_error, "With spikes", error_axis)};
  if (std::ranges::any_of(target_comparison.scores, has_held_out_points)) {
    plots.push_back(make_distribution_plot(target_comparison, &Score::held_out_error,
                                           "Held-out points, without spikes", error_axis));
  }
  plots.push_back(make_distribution_plot(target_comparison, &Score::training_error,
                                         "Training points, without spikes", error_axis));
  plots.push_back(make_distribution_plot(target_comparison, &Score::milliseconds, "Time to solve",
                                         {.label = "Time", .unit = "ms", .log = true}));
  report.plots(plots);
}

} // namespace

TextTable Comparison::table() const {
  TextTable table{"llrrrrr",
                  {{"decoding", "solver", "training error (%)", "held-out error (%)",
                    "with spikes (%)", "time (ms)", "won"}}};
  for (const TargetComparison& target_comparison : targets) {
    for (const Score& score : target_comparison.scores) {
      auto& row = table.rows.emplace_back();
      row = {&score == &target_comparison.scores.front() ? format_target_title(target_comparison)
                                                         : "",
             score.solver};
      if (score.error) {
        row.insert(row.end(), {"refused", "", "", "", ""});
      } else {
        row.insert(row.end(), {Estimate::from_samples(score.training_error).to_string(),
                               has_held_out_points(score)
                                   ? Estimate::from_samples(score.held_out_error).to_string()
                                   : "none",
                               Estimate::from_samples(score.spiking_error).to_string(),
                               Estimate::from_samples(score.milliseconds).to_string(),
                               fmt::format("{:.0f}%", 100 * score.win_fraction)});
      }
    }
  }
  return table;
}

void Comparison::add_to(Report& report) const {
  report.text("Each value is a mean over seeds, with its 95% confidence interval. Error is the "
              "RMSE as a percentage of the target's RMS. For each seed, all solvers use the same "
              "neurons, and the solver with the lowest error with spikes wins. The error with "
              "spikes is that of a simulation at constant inputs, filtered by the synapse of the "
              "connection or probe. The training and held-out errors use steady-state rates.");
  report.table(table());
  if (targets.size() > max_plotted_targets) {
    report.text(
        fmt::format("The first {} of {} are plotted.", max_plotted_targets, targets.size()));
  }
  for (const TargetComparison& target_comparison :
       std::span(targets).first(std::min(max_plotted_targets, targets.size()))) {
    add_target_section(target_comparison, report);
  }
}

} // namespace nef
