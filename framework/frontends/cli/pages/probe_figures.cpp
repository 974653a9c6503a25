#include "framework/frontends/cli/pages/probe_figures.hpp"

#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>

namespace nef::cli {
namespace {

using Style = ProbeFigures::Style;

constexpr const char* time_label = "Time (s)";
constexpr Index max_lines = 10;
constexpr Index max_raster_rows = 64;
constexpr Index max_heatmap_rows = 128;
constexpr Index max_matrix_extent = 200;
/// Averaging window, in seconds, for a raster's rates. It gives a resolution of 4 Hz.
constexpr double rate_window_time = 0.25;

bool records_rates(const ProbeData& probe) {
  return probe.target.kind == Kind::neurons && probe.options.attr == "output";
}

Style select_style(const Graph& graph, const RecordedProbe& probe) {
  const ProbeData& data = *probe.data;
  if (records_rates(data) && !data.options.synapse &&
      graph.ensembles[data.target.id].options.neuron_type->spiking()) {
    return Style::raster;
  }
  return probe.sample_size <= max_lines ? Style::lines : Style::heatmap;
}

/// Returns the downsampling layout. A raster subsamples neurons, because pooled spikes would
/// saturate it. A heat map pools its rows.
Envelope::Layout make_envelope_layout(Style style, Index sample_size, Index max_spans) {
  const Index stride =
      compute_group_size(sample_size, style == Style::raster ? max_raster_rows : max_heatmap_rows);
  return {.channel_count = compute_group_size(sample_size, stride),
          .stride = stride,
          .pool_size = style == Style::raster ? 1 : stride,
          .max_spans = max_spans};
}

/// Returns `heatmap` with a color range that includes zero and every value.
Heatmap set_color_range(Heatmap heatmap) {
  const auto [min_value, max_value] = std::ranges::minmax(heatmap.values.values());
  heatmap.high = std::max(max_value, -min_value);
  heatmap.low = min_value < 0 ? -heatmap.high : 0;
  heatmap.high = heatmap.high == 0 ? 1 : heatmap.high;
  return heatmap;
}

/// Returns whether `type`, or its base type, has an `amplitude` parameter other than 1.
bool has_scaled_output(const NeuronType& type) {
  return std::regex_search(type.to_string(), std::regex(R"(\bamplitude=(?!1[,)]))"));
}

/// Returns the upper edge of the last of `count` unit cells centered on 0, 1, 2, ...
double get_last_cell_edge(Index count) { return static_cast<double>(count) - 0.5; }

/// Rounds `values` to `digits` significant digits. Full precision would double the report's size.
void round_to_digits(std::vector<double>& values, int digits) {
  for (double& value : values) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    std::from_chars(text.data(), text.data() + text.size(), value);
  }
}

} // namespace

Heatmap make_matrix_heatmap(std::string title, ConstRows matrix) {
  return set_color_range({.title = std::move(title),
                          .x_label = "Column",
                          .y_label = "Row",
                          .values = compute_block_peaks(matrix, max_matrix_extent),
                          .scales = HeatmapScales{.left = -0.5,
                                                  .right = get_last_cell_edge(matrix.cols),
                                                  .top = -0.5,
                                                  .bottom = get_last_cell_edge(matrix.rows),
                                                  .value_label = "Value"}});
}

ProbeFigures::ProbeFigures(const Simulation& simulation, const RecordedProbe& probe,
                           Index max_spans)
    : simulation_(&simulation), probe_(probe), style_(select_style(simulation.graph(), probe)),
      envelope_(make_envelope_layout(style_, probe.sample_size, max_spans)),
      start_time_(simulation.time()) {}

void ProbeFigures::consume_samples() {
  const ConstRows samples = simulation_->samples(probe_.handle);
  const std::span<const double> times = simulation_->sample_times(probe_.handle);
  for (Index row = 0; row < samples.rows; ++row) {
    envelope_.add(times[row], samples[row]);
    last_time_ = times[row];
  }
  const Shape& shape = probe_.data->shape;
  if (samples.rows > 0 && shape.size() == 2 && std::min(shape[0], shape[1]) > 1) {
    last_matrix_ =
        make_matrix_heatmap(fmt::format("{} at {:g} s", probe_.data->path, times.back()),
                            {samples[samples.rows - 1].data(), shape[0], shape[1], shape[1]});
  }
}

void ProbeFigures::add_to(Report& report) const {
  if (envelope_.get_sample_count() == 0) {
    report.text(fmt::format("The probe {} recorded no samples.", probe_.data->path));
    return;
  }
  if (style_ == Style::lines) {
    report.plots({make_line_plot()});
  } else if (last_matrix_) {
    report.heatmaps({make_heatmap(), *last_matrix_});
  } else {
    report.heatmaps({make_heatmap()});
  }
}

std::string ProbeFigures::format_title() const {
  const ProbeData& probe = *probe_.data;
  std::string attribute_name = style_ == Style::raster ? "spikes" : probe.options.attr;
  std::replace(attribute_name.begin(), attribute_name.end(), '_', ' ');
  const std::string& target =
      simulation_->graph().get_object(probe.target.kind, probe.target.id).path;
  std::string text = fmt::format("{} of {}{}", attribute_name,
                                 probe.target.selection.is_whole() ? "" : "part of ", target);
  if (probe.path != attribute_name && probe.path != target) {
    text = probe.path + ": " + text;
  }
  if (probe.options.synapse) {
    text += ", filtered by " + probe.options.synapse.to_string();
  }
  if (style_ == Style::raster && envelope_.get_layout().stride > 1) {
    text += fmt::format(", one neuron in {}", format_integer(envelope_.get_layout().stride));
  }
  return text;
}

/// Returns whether a raster has a rate scale. One with a single step per span needs none, and one
/// that skips steps cannot count spikes.
bool ProbeFigures::has_rate_scale() const {
  const double sample_period = probe_.data->options.sample_every.value_or(0);
  return envelope_.get_samples_per_span() > 1 && sample_period <= simulation_->graph().settings.dt;
}

std::string ProbeFigures::get_value_label() const {
  if (style_ == Style::raster && !has_rate_scale()) {
    return "";
  }
  if (!records_rates(*probe_.data)) {
    return "Value";
  }
  const bool shows_peaks = style_ == Style::heatmap && (envelope_.get_samples_per_span() > 1 ||
                                                        envelope_.get_layout().pool_size > 1);
  const EnsembleData& ensemble = simulation_->graph().ensembles[probe_.data->target.id];
  return fmt::format("{}{} (Hz)",
                     style_ == Style::raster ? "Mean rate"
                     : shows_peaks           ? "Peak rate"
                                             : "Rate",
                     has_scaled_output(ensemble.options.neuron_type) ? " × amplitude" : "");
}

/// Returns 0 for a span without spikes, and otherwise the magnitude of the mean rate around the
/// span. The rate within the span would depend mostly on the span's length.
Array ProbeFigures::compute_raster_shades() const {
  const Array peaks = envelope_.make_table(&SpanStatistics::get_peak);
  const double window_steps = std::ceil(rate_window_time / simulation_->graph().settings.dt);
  Array shades =
      has_rate_scale() ? envelope_.compute_moving_means(static_cast<Index>(window_steps)) : peaks;
  const auto [min_value, max_value] = std::ranges::minmax(shades.values());
  const double min_visible_shade = std::max(max_value, -min_value) / 200;
  for (Index index = 0; double& shade : shades.edit()) {
    shade = peaks[index++] == 0 ? 0 : std::max(std::abs(shade), min_visible_shade);
  }
  return shades;
}

Plot ProbeFigures::make_line_plot() const {
  Plot plot{.title = format_title(),
            .x = {.label = time_label, .min = start_time_, .max = simulation_->time()},
            .y = {.label = get_value_label()},
            .height = panel_height};
  const std::string& path = probe_.data->path;
  for (Index channel = 0; channel < probe_.sample_size; ++channel) {
    Series& series = plot.series.emplace_back(envelope_.make_series(channel));
    series.name = probe_.sample_size == 1 ? path : fmt::format("{}[{}]", path, channel);
    series.stroke = series.x.size() == 1 ? Stroke::markers : Stroke::line;
    round_to_digits(series.x, 12);
    round_to_digits(series.y, 7);
  }
  return plot;
}

Heatmap ProbeFigures::make_heatmap() const {
  const ProbeData& probe = *probe_.data;
  const char* row_label = probe.shape.size() > 1               ? "Element"
                          : probe.target.kind == Kind::neurons ? "Neuron"
                                                               : "Dimension";
  const bool is_raster = style_ == Style::raster;
  return set_color_range({.title = format_title(),
                          .x_label = time_label,
                          .y_label = row_label,
                          .values = is_raster ? compute_raster_shades()
                                              : envelope_.make_table(&SpanStatistics::get_peak),
                          .scales = HeatmapScales{.left = start_time_,
                                                  .right = last_time_,
                                                  .top = -0.5,
                                                  .bottom = get_last_cell_edge(probe_.sample_size),
                                                  .value_label = get_value_label(),
                                                  .spikes = is_raster}});
}

} // namespace nef::cli
