#include "framework/frontends/cli/sweep/summary.hpp"

#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace nef::cli {
namespace {

constexpr std::array status_names{"pending", "ok", "failed"};

std::string format_csv_header(const Grid& grid, const std::vector<std::string>& probe_names) {
  std::string header = "run";
  for (const GridParam& param : grid.params) {
    const std::string& name = param.name;
    const bool is_reserved =
        name == "run" || name == "seed" || name == "status" || name == "message";
    header += "," + escape_csv_cell(is_reserved ? "params." + name : name);
  }
  header += ",seed,status";
  for (const std::string& probe : probe_names) {
    for (const Statistic& statistic : statistics) {
      header += "," + escape_csv_cell(fmt::format("{}.{}", probe, statistic.name));
    }
  }
  return header + ",message\n";
}

std::string format_statistics_cells(const RunRecord& record,
                                    const std::vector<std::string>& probe_names) {
  std::unordered_map<std::string_view, std::string> cells_by_probe;
  for (const ProbeStatistics& probe : record.probes) {
    for (const Statistic& statistic : statistics) {
      cells_by_probe[probe.name] += fmt::format(",{}", probe.*statistic.value);
    }
  }
  std::string cells;
  for (const std::string& probe : probe_names) {
    cells += cells_by_probe.try_emplace(probe, statistics.size(), ',').first->second;
  }
  return cells;
}

} // namespace

Index Summary::count_runs(RunStatus status) const {
  return std::count_if(records.begin(), records.end(),
                       [&](const RunRecord& record) { return record.status == status; });
}

std::vector<std::string> Summary::collect_probe_names() const {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen_names;
  for (const RunRecord& record : records) {
    for (const ProbeStatistics& probe : record.probes) {
      if (seen_names.insert(probe.name).second) {
        names.push_back(probe.name);
      }
    }
  }
  return names;
}

std::string Summary::to_csv() const {
  const std::vector<std::string> probe_names = collect_probe_names();
  std::string text = format_csv_header(grid, probe_names);
  for (Index run_index = 0; run_index < grid.get_run_count(); ++run_index) {
    text += std::to_string(run_index);
    for (const GridParam& param : grid.params) {
      const std::string& value = param.get_value(grid.get_point_index(run_index));
      text += "," + (parse_finite_number(value) ? value : escape_csv_cell(value));
    }
    const RunRecord& record = records[run_index];
    text +=
        fmt::format(",{},{}{},{}\n", metadata.get_seed(run_index, grid),
                    status_names[static_cast<std::size_t>(record.status)],
                    format_statistics_cells(record, probe_names), escape_csv_cell(record.message));
  }
  return text;
}

} // namespace nef::cli
