#include "framework/frontends/cli/sweep/grid.hpp"

#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/model_arguments.hpp"
#include "framework/frontends/cli/split_list.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <set>

namespace nef::cli {
namespace {

constexpr Index max_runs = 1'000'000;

void check_values(const GridParam& param) {
  std::set<std::string_view> seen_values;
  for (const std::string& value : param.values) {
    if (value.empty()) {
      throw ModelError(
          ErrorCode::missing_value,
          fmt::format("--set {0} has an empty value; expected a list such as {0}=1,2,3",
                      param.name));
    }
    if (!seen_values.insert(value).second) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("--set {} has the value '{}' twice; to repeat a run, use --seeds", param.name,
                      value));
    }
  }
}

void check_run_count(const Grid& grid) {
  if (grid.point_count > max_runs / grid.seed_count) {
    throw ModelError(
        ErrorCode::limit_exceeded,
        fmt::format("the sweep exceeds the limit of {} runs; use fewer --set values or --seeds",
                    format_integer(max_runs)));
  }
}

} // namespace

Grid Grid::from_options(const SweepOptions& options) {
  Grid grid{.seed_count = options.seed_count};
  const ReadOptions parsed_options = cli::make_read_options(options.model);
  if (parsed_options.params.size() < options.model.assignments.size()) {
    throw ModelError(
        ErrorCode::duplicate_name,
        "--set specifies the same param twice; combine the values in one list, such as n=50,60");
  }
  for (const auto& [name, list] : parsed_options.params) {
    check_values(
        grid.params.emplace_back(GridParam{name, split_list(std::get<std::string>(list))}));
  }
  check_run_count(grid);
  for (auto param = grid.params.rbegin(); param != grid.params.rend(); ++param) {
    param->stride = grid.point_count;
    grid.point_count *= std::ssize(param->values);
    check_run_count(grid);
  }
  return grid;
}

ReadOptions Grid::make_read_options(Index point_index, std::optional<Index> seed) const {
  ReadOptions options{.seed = seed};
  for (const GridParam& param : params) {
    options.params.emplace_back(param.name, param.get_value(point_index));
  }
  return options;
}

std::string Grid::format_point(Index point_index, const GridParam* excluded_param) const {
  std::string text;
  for (const GridParam& param : params) {
    if (param.values.size() > 1 && &param != excluded_param) {
      text += fmt::format("{}{}={}", text.empty() ? "" : ", ", param.name,
                          param.get_value(point_index));
    }
  }
  return text;
}

std::optional<double> parse_finite_number(std::string_view value) {
  double number = 0;
  const char* const text_end = value.data() + value.size();
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  return error == std::errc() && end == text_end && std::isfinite(number) ? std::optional(number)
                                                                          : std::nullopt;
}

} // namespace nef::cli
