#pragma once

#include "framework/frontends/cli/commands.hpp"

#include <nef/model_file.hpp>

namespace nef::cli {

struct GridParam {
  std::string name{};
  std::vector<std::string> values{}; ///< Unparsed YAML.
  Index stride = 1;                  ///< Point index difference between consecutive values.

  /// Returns the index into `values` for the point `point_index`.
  Index get_value_index(Index point_index) const {
    return point_index / stride % std::ssize(values);
  }
  const std::string& get_value(Index point_index) const {
    return values[get_value_index(point_index)];
  }
};

/// The Cartesian product of the params' values and the seeds. A point is a value for each param,
/// and a run is a point and a seed. Both are indexed from 0. The seed varies fastest, then the last
/// param.
struct Grid {
  std::vector<GridParam> params{};
  Index point_count = 1;
  Index seed_count = 1;

  /// Throws ModelError for an empty or repeated value, or too many runs.
  static Grid from_options(const SweepOptions& options);

  Index get_run_count() const { return point_count * seed_count; }
  Index get_point_index(Index run_index) const { return run_index / seed_count; }
  ReadOptions make_read_options(Index point_index, std::optional<Index> seed) const;
  /// Formats a point as "n=50, tau=0.1", omitting single-valued params and `excluded_param`.
  std::string format_point(Index point_index, const GridParam* excluded_param = nullptr) const;
};

/// Parses `value` as a finite number literal. Returns std::nullopt for any other text.
std::optional<double> parse_finite_number(std::string_view value);

} // namespace nef::cli
