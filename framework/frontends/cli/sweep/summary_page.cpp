#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/sweep/summary.hpp"

#include <nef/compare.hpp>
#include <nef/report.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef::cli {
namespace {

constexpr std::size_t max_probes = 12;
constexpr std::size_t plotted_statistic_count = 3;
constexpr Index max_lines = 6;
constexpr std::size_t max_ticks = 8;
constexpr Index max_listed_failures = 20;
/// Positive values whose max / min is at least this ratio use a logarithmic axis.
constexpr double log_axis_ratio = 8;

/// The assignment of runs to a plot's lines and x positions.
struct PlotLayout {
  /// Maps each x position to its run indices.
  using Line = std::map<double, std::vector<Index>>;

  Axis axis{};
  Stroke stroke = Stroke::line_and_markers;
  std::vector<std::pair<std::string, Line>> lines{};
};

bool is_numeric(const GridParam& param) {
  return std::all_of(param.values.begin(), param.values.end(), [](const std::string& value) {
    return parse_finite_number(value).has_value();
  });
}

/// Returns the x position of each value: the value itself if all are numeric, else its 1-based
/// index.
std::vector<double> compute_axis_positions(const GridParam& param) {
  const bool has_numeric_values = is_numeric(param);
  std::vector<double> positions;
  positions.reserve(param.values.size());
  for (const std::string& value : param.values) {
    positions.push_back(has_numeric_values ? parse_finite_number(value).value_or(0)
                                           : static_cast<double>(positions.size() + 1));
  }
  return positions;
}

Axis make_param_axis(const GridParam& param, std::vector<double> positions) {
  std::sort(positions.begin(), positions.end());
  Axis axis{.label = param.name};
  if (is_numeric(param)) {
    axis.log = positions.front() > 0 && positions.back() >= log_axis_ratio * positions.front();
  } else {
    axis.label += ", as numbered above";
    axis.min = 0.5;
    axis.max = positions.back() + 0.5;
  }
  if (positions.size() <= max_ticks) {
    axis.ticks = std::move(positions);
  }
  return axis;
}

/// Returns whether the other params have more than `max_lines` combinations, and so are averaged.
bool is_pooled(const GridParam& param, const Grid& grid) {
  return grid.point_count / std::ssize(param.values) > max_lines;
}

PlotLayout make_param_layout(const GridParam& param, const Grid& grid) {
  const std::vector<double> positions = compute_axis_positions(param);
  PlotLayout layout{.axis = make_param_axis(param, positions)};
  for (Index run_index = 0; run_index < grid.get_run_count(); ++run_index) {
    const Index point_index = grid.get_point_index(run_index);
    const std::string name = is_pooled(param, grid) ? "" : grid.format_point(point_index, &param);
    auto line = std::find_if(layout.lines.begin(), layout.lines.end(),
                             [&](const auto& named_line) { return named_line.first == name; });
    if (line == layout.lines.end()) {
      line = layout.lines.insert(line, {name, {}});
    }
    line->second[positions[param.get_value_index(point_index)]].push_back(run_index);
  }
  return layout;
}

PlotLayout make_seed_layout(const Summary& summary) {
  PlotLayout::Line line;
  for (Index run_index = 0; run_index < summary.grid.get_run_count(); ++run_index) {
    line[static_cast<double>(summary.metadata.get_seed(run_index, summary.grid))] = {run_index};
  }
  return {.axis = {.label = "seed"}, .stroke = Stroke::markers, .lines = {{"", line}}};
}

std::vector<double> collect_samples(const Summary& summary, const std::vector<Index>& runs,
                                    const std::string& name, const Statistic& statistic) {
  std::vector<double> samples;
  for (const Index run_index : runs) {
    const std::vector<ProbeStatistics>& probes = summary.records[run_index].probes;
    const auto probe = std::find_if(probes.begin(), probes.end(),
                                    [&](const auto& candidate) { return candidate.name == name; });
    if (probe != probes.end()) {
      samples.push_back((*probe).*statistic.value);
    }
  }
  return samples;
}

Plot make_statistic_plot(const Summary& summary, const PlotLayout& layout, const std::string& probe,
                         const Statistic& statistic) {
  constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
  Plot plot{.title = fmt::format("{}: {}", probe, statistic.name),
            .x = layout.axis,
            .y = {.label = std::string(statistic.name)}};
  for (const auto& [name, line] : layout.lines) {
    Series& series = plot.series.emplace_back(Series{.name = name, .stroke = layout.stroke});
    for (const auto& [x, runs] : line) {
      const std::vector<double> samples = collect_samples(summary, runs, probe, statistic);
      const Estimate estimate =
          samples.empty() ? Estimate{missing_value} : Estimate::from_samples(samples);
      series.x.push_back(x);
      series.y.push_back(estimate.mean);
      series.low.push_back(estimate.mean - estimate.margin.value_or(missing_value));
      series.high.push_back(estimate.mean + estimate.margin.value_or(missing_value));
    }
  }
  return plot;
}

void add_plots(Report& report, const Summary& summary, const PlotLayout& layout,
               const std::vector<std::string>& probes) {
  for (const std::string& probe : probes) {
    std::vector<Plot> row;
    for (const Statistic& statistic : std::span(statistics).first(plotted_statistic_count)) {
      row.push_back(make_statistic_plot(summary, layout, probe, statistic));
    }
    report.plots(row);
  }
}

void add_param_section(Report& report, const GridParam& param, const Grid& grid) {
  report.section("Statistics by " + param.name);
  if (is_pooled(param, grid)) {
    report.text("Each point also averages over all values of the other params.");
  }
  if (!is_numeric(param)) {
    TextTable legend{.alignment = "rl", .rows = {{"number", param.name}}};
    for (const std::string& value : param.values) {
      legend.rows.push_back({std::to_string(legend.rows.size()), value});
    }
    report.table(legend);
  }
}

void add_failures(Report& report, const Summary& summary) {
  const Grid& grid = summary.grid;
  TextTable table{.alignment = "rlrl", .rows = {{"run", "params", "seed", "message"}}};
  for (Index run_index = 0;
       run_index < grid.get_run_count() && std::ssize(table.rows) <= max_listed_failures;
       ++run_index) {
    if (summary.records[run_index].status == RunStatus::failed) {
      table.rows.push_back({std::to_string(run_index),
                            grid.format_point(grid.get_point_index(run_index)),
                            std::to_string(summary.metadata.get_seed(run_index, grid)),
                            summary.records[run_index].message});
    }
  }
  if (const Index failed_count = summary.count_runs(RunStatus::failed); failed_count > 0) {
    report.section(failed_count > max_listed_failures
                       ? fmt::format("The first {} failed runs", max_listed_failures)
                       : "Failed runs");
    report.table(table);
  }
}

std::string format_overview(const Summary& summary, const SweepOptions& options) {
  const Grid& grid = summary.grid;
  std::string text =
      fmt::format("{}, with {} for each set of values: {} ok, {} failed, {} pending.",
                  format_count(grid.get_run_count(), "run"), format_count(grid.seed_count, "seed"),
                  format_integer(summary.count_runs(RunStatus::ok)),
                  format_integer(summary.count_runs(RunStatus::failed)),
                  format_integer(summary.count_runs(RunStatus::pending)));
  if (grid.point_count > 1) {
    text += " Points are means over the successful runs, and bands are 95% confidence intervals.";
  }
  if (options.settling_time > 0) {
    text += fmt::format(" The first {:g} s of each run are excluded.", options.settling_time);
  }
  for (const GridParam& param : grid.params) {
    if (param.values.size() == 1) {
      text += fmt::format(" All runs use {}={}.", param.name, param.values.front());
    }
  }
  return text;
}

} // namespace

std::string Summary::to_html(const SweepOptions& options) const {
  Report report("Sweep of " + options.model.file.filename().string());
  report.text(format_overview(*this, options));
  std::vector<std::string> probes = collect_probe_names();
  if (probes.size() > max_probes) {
    report.text(
        fmt::format("The first {} of {} probes are plotted; summary.csv contains all probes.",
                    max_probes, probes.size()));
    probes.resize(max_probes);
  }
  for (const GridParam& param : grid.params) {
    if (param.values.size() > 1) {
      add_param_section(report, param, grid);
      add_plots(report, *this, make_param_layout(param, grid), probes);
    }
  }
  if (grid.point_count == 1) {
    add_plots(report.section("Statistics by seed"), *this, make_seed_layout(*this), probes);
  }
  add_failures(report, *this);
  return report.html();
}

} // namespace nef::cli
