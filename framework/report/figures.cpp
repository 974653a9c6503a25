#include "framework/report/figures.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace nef {
namespace {

using Json = nlohmann::json;

Json to_nullable_json(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json serialize_axis(const Axis& axis) {
  return {{"label", axis.label},
          {"unit", axis.unit},
          {"log", axis.log},
          {"min", to_nullable_json(axis.min)},
          {"max", to_nullable_json(axis.max)},
          {"ticks", axis.ticks}};
}

Json serialize_series(const Series& series, Index series_index) {
  const std::size_t size = series.x.size();
  const std::size_t band_size = series.low.empty() ? 0 : size;
  if (series.y.size() != size || series.low.size() != band_size ||
      series.high.size() != band_size) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the series '{}' has {} x, {} y, {} low and {} high values; the "
                                 "sizes must be equal, except that low and high may both be empty",
                                 series.name, size, series.y.size(), series.low.size(),
                                 series.high.size()));
  }
  const Index color = series.color.value_or(series_index);
  if (color < 0) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("color must be at least 0, not {}", color), "color");
  }
  constexpr std::array strokes{"line", "dashed", "markers", "line_and_markers"};
  return {{"name", series.name}, {"x", series.x},
          {"y", series.y},       {"low", series.low},
          {"high", series.high}, {"stroke", strokes.at(static_cast<std::size_t>(series.stroke))},
          {"color", color}};
}

Json serialize_scales(const Heatmap& heatmap) {
  if (!heatmap.scales) {
    return {};
  }
  const HeatmapScales& scales = *heatmap.scales;
  return {
      {"x", serialize_axis({.label = heatmap.x_label, .min = scales.left, .max = scales.right})},
      {"y", serialize_axis({.label = heatmap.y_label, .min = scales.top, .max = scales.bottom})},
      {"value",
       serialize_axis({.label = scales.value_label, .min = heatmap.low, .max = heatmap.high})},
      {"spikes", scales.spikes}};
}

std::string dump_script_safe_json(const Json& figure) {
  std::string text;
  for (const char character : figure.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (character == '<') {
      text += "\\u003c";
    } else {
      text += character;
    }
  }
  return text;
}

} // namespace

std::string serialize_figure(const Plot& plot) {
  Json all_series = Json::array();
  for (const Series& series : plot.series) {
    all_series.push_back(serialize_series(series, std::ssize(all_series)));
  }
  return dump_script_safe_json({{"kind", "plot"},
                                {"x", serialize_axis(plot.x)},
                                {"y", serialize_axis(plot.y)},
                                {"series", std::move(all_series)},
                                {"height", to_nullable_json(plot.height)},
                                {"x_marks", plot.x_marks}});
}

std::string serialize_figure(const Heatmap& heatmap) {
  const Shape& shape = heatmap.values.shape();
  const Index frame_count = shape.size() == 3 ? shape[0] : 1;
  if (shape.size() < 2 || shape.size() > 3 || heatmap.values.size() == 0 ||
      !heatmap.values.is_finite() || !(heatmap.low < heatmap.high) ||
      (heatmap.marker.has_value() && heatmap.marker.size() != 2 * frame_count)) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("the heatmap '{}' requires non-empty, finite values of rank 2 or 3, low < "
                    "high, and either no marker or one (row, column) pair per frame; values has "
                    "rank {} and size {}, low = {}, high = {}, and marker has size {}",
                    heatmap.title, shape.size(), heatmap.values.size(), heatmap.low, heatmap.high,
                    heatmap.marker.values().size()));
  }
  std::vector<long> levels(heatmap.values.size());
  std::ranges::transform(heatmap.values.values(), levels.begin(), [&](double value) {
    return std::lround(254 *
                       std::clamp((value - heatmap.low) / (heatmap.high - heatmap.low), 0.0, 1.0));
  });
  const std::span marker = heatmap.marker.values();
  return dump_script_safe_json({{"kind", heatmap.scales ? "scaledHeatmap" : "heatmap"},
                                {"scales", serialize_scales(heatmap)},
                                {"xLabel", heatmap.x_label},
                                {"yLabel", heatmap.y_label},
                                {"frames", frame_count},
                                {"rows", shape[shape.size() - 2]},
                                {"columns", shape.back()},
                                {"low", heatmap.low},
                                {"high", heatmap.high},
                                {"tile", heatmap.tile},
                                {"marker", std::vector(marker.begin(), marker.end())},
                                {"levels", levels}});
}

std::string serialize_figure(const Diagram& diagram) {
  constexpr std::array roles{"node", "ensemble", "group", "probe"};
  Json boxes = Json::array();
  for (const Diagram::Box& box : diagram.boxes) {
    boxes.push_back({{"name", box.name},
                     {"detail", box.detail},
                     {"role", roles.at(static_cast<std::size_t>(box.role))}});
  }
  Json arrows = Json::array();
  for (const Diagram::Arrow& arrow : diagram.arrows) {
    if (std::min(arrow.from, arrow.to) < 0 ||
        std::max(arrow.from, arrow.to) >= std::ssize(diagram.boxes)) {
      throw ModelError(
          ErrorCode::index_out_of_range,
          fmt::format("an arrow has from = {} and to = {}, expected box indices in [0, {})",
                      arrow.from, arrow.to, boxes.size()));
    }
    arrows.push_back(
        {{"from", arrow.from}, {"to", arrow.to}, {"label", arrow.label}, {"dashed", arrow.dashed}});
  }
  return dump_script_safe_json(
      {{"kind", "diagram"}, {"boxes", std::move(boxes)}, {"arrows", std::move(arrows)}});
}

} // namespace nef
