#pragma once

#include "framework/frontends/cli/pages/envelope.hpp"
#include "framework/frontends/cli/probe_sink.hpp"

namespace nef::cli {

/// Height of a plot, in pixels.
inline constexpr Index panel_height = 320;

/// Creates a heat map of `matrix`, downsampled if it is large.
Heatmap make_matrix_heatmap(std::string title, ConstRows matrix);

/// Accumulates one probe's samples in bounded memory, and plots them as lines, a raster or a heat
/// map.
class ProbeFigures {
public:
  /// `max_spans` must be even. `simulation` must outlive this object.
  ProbeFigures(const Simulation& simulation, const RecordedProbe& probe, Index max_spans);

  /// Processes the samples recorded since the probes were last cleared.
  void consume_samples();
  void add_to(Report& report) const;

  enum class Style { lines, raster, heatmap };

private:
  std::string format_title() const;
  bool has_rate_scale() const;
  std::string get_value_label() const;
  Array compute_raster_shades() const;
  Plot make_line_plot() const;
  Heatmap make_heatmap() const;

  const Simulation* simulation_;
  RecordedProbe probe_;
  Style style_;
  Envelope envelope_;
  double start_time_;
  double last_time_ = 0;
  std::optional<Heatmap> last_matrix_;
};

} // namespace nef::cli
