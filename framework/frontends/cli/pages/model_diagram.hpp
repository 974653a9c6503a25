#pragma once

#include <nef/graph.hpp>
#include <nef/report.hpp>

#include <limits>

namespace nef::cli {

/// Maximum number of boxes that a report can show legibly.
inline constexpr Index max_page_boxes = 32;

/// Creates a diagram of `graph`, in which a library network is always one box. To stay within
/// `max_boxes`, collapses other networks, then groups objects whose names differ only in their
/// digits, and then groups all remaining objects.
Diagram make_model_diagram(const Graph& graph, Index max_boxes = std::numeric_limits<Index>::max());

} // namespace nef::cli
