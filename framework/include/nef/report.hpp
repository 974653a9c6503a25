#pragma once

#include <nef/array.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Generates a self-contained HTML page that needs no network access. Every string is escaped and
// displayed as plain text.
namespace nef {

/// One axis of a plot. Unset limits are computed from the data.
struct Axis {
  std::string label{};
  std::string unit{};
  bool log = false;
  std::optional<double> min{};
  std::optional<double> max{};
  std::vector<double> ticks{}; ///< By default, round numbers.
};

/// The drawing style of a series.
enum class Stroke { line, dashed, markers, line_and_markers };

/// One curve of a plot. `x` and `y` must have the same size. A value that is not finite, or not
/// positive on a logarithmic axis, leaves a gap.
struct Series {
  std::string name{}; ///< The legend entry. An unnamed series is omitted from the legend.
  std::vector<double> x{};
  std::vector<double> y{};
  std::vector<double> low{}; ///< With `high`, the bounds of a shaded band at each `x`.
  std::vector<double> high{};
  Stroke stroke = Stroke::line;
  std::optional<Index> color{}; ///< The palette index. The default is the index of the series.
};

/// A two-dimensional plot of one or more series.
struct Plot {
  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
  std::vector<double> x_marks{}; ///< The x coordinates of vertical reference lines.
  std::optional<Index> height{}; ///< The height, in pixels.
};

/// The coordinates of a heatmap's edges, which enable numbered axes and zooming.
struct HeatmapScales {
  double left = 0;
  double right = 1;
  double top = 0;
  double bottom = 1;
  std::string value_label{}; ///< The color bar's label. If it is empty, the bar is omitted.
  bool spikes = false;       ///< Whether to draw dark on white, without light shades.
};

/// A color-coded matrix, with row 0 at the top. If `low` is negative, zero is white.
struct Heatmap {
  std::string title{};
  std::string x_label{};
  std::string y_label{};
  Array values{}; ///< rows x columns, or frames x rows x columns
  double low = 0; ///< Values are clamped to [`low`, `high`].
  double high = 1;
  Array marker{};                        ///< An optional row and column to circle in each frame.
  Index tile = 0;                        ///< If positive, the spacing of grid lines, in cells.
  std::optional<HeatmapScales> scales{}; ///< Requires one frame, and no `marker` or `tile`.
};

/// A directed graph of boxes and arrows, laid out from left to right.
struct Diagram {
  enum class Role { node, ensemble, group, probe };
  struct Box {
    std::string name{};
    std::string detail{};
    Role role = Role::node;
  };
  struct Arrow {
    Index from = 0; ///< `from` and `to` are indices into `boxes`.
    Index to = 0;
    std::string label{};
    bool dashed = false;
  };

  std::vector<Box> boxes{};
  std::vector<Arrow> arrows{};

  /// Returns the diagram in Graphviz's DOT language.
  std::string to_dot() const;
};

/// A table of strings.
struct TextTable {
  std::string alignment{};                      ///< An 'l' or an 'r' for each column.
  std::vector<std::vector<std::string>> rows{}; ///< The first row is the header.

  /// Returns the table as aligned columns of plain text.
  std::string text() const;
};

/// Builds an HTML page. Each function appends an element, copying its arguments, and returns
/// `*this`. It throws ModelError if the element's sizes are inconsistent.
class Report {
public:
  explicit Report(std::string title) : title_(std::move(title)) {}

  Report& section(std::string_view heading);
  Report& text(std::string_view paragraph);
  Report& warning(std::string_view paragraph);
  Report& table(const TextTable& table);
  /// Appends `plots` side by side, up to three per row.
  Report& plots(const std::vector<Plot>& plots);
  /// Appends `heatmaps` like `plots`. Those with several frames are animated in sync.
  Report& heatmaps(const std::vector<Heatmap>& heatmaps);
  Report& diagram(const Diagram& diagram);

  /// Returns the complete HTML document.
  std::string html() const;
  /// Writes the page, replacing `file` atomically. On failure, throws FileError and leaves `file`
  /// unchanged.
  void save(const std::filesystem::path& file) const;

private:
  template <class Figure> Report& add_row(const std::vector<Figure>& figures);

  std::string title_;
  std::string body_;
};

} // namespace nef
