#pragma once

#include "framework/frontends/cli/sweep/records.hpp"

namespace nef::cli {

/// The current results of a sweep. `grid` and `metadata` must outlive this object.
struct Summary {
  const Grid& grid;
  const SweepMetadata& metadata;
  std::vector<RunRecord> records; ///< One for each run.

  Index count_runs(RunStatus status) const;
  /// Returns the probe names of all runs, in order of first appearance.
  std::vector<std::string> collect_probe_names() const;

  /// Returns a CSV table with a row for each run.
  std::string to_csv() const;
  /// Returns an HTML report that plots the statistics against each param.
  std::string to_html(const SweepOptions& options) const;
};

} // namespace nef::cli
