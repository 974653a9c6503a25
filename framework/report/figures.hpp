#pragma once

#include <nef/report.hpp>

namespace nef {

/// Returns the JSON from which report.js draws the figure, escaped for use in a script element.
/// Throws ModelError if the figure is invalid.
std::string serialize_figure(const Plot& plot);
std::string serialize_figure(const Heatmap& heatmap);
std::string serialize_figure(const Diagram& diagram);

} // namespace nef
