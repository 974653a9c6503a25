#pragma once

#include "framework/frontends/cli/sweep/grid.hpp"

#include <array>
#include <map>

// The data that a sweep stores in its directory or sends to its ranks, and their JSON
// serialization.
namespace nef::cli {

/// Properties of the model that are collected before any run.
struct SweepMetadata {
  std::string model_checksum{};
  /// Checksums of the referenced files, keyed by path relative to the model's directory.
  std::map<std::string, std::string> checksums{};
  std::vector<Index> first_seeds{}; ///< First seed of each point.
  /// Largest memory estimate among the runs within the memory limit.
  double max_run_bytes = 0;

  Index get_seed(Index run_index, const Grid& grid) const {
    return first_seeds[grid.get_point_index(run_index)] + run_index % grid.seed_count;
  }
};

/// The data that rank 0 broadcasts to the other ranks.
struct SweepSchedule {
  SweepMetadata metadata{};
  std::vector<Index> run_indices{}; ///< The runs to execute.
};

/// Statistics over all samples and elements of a probe.
struct ProbeStatistics {
  std::string name{};
  double mean = 0;
  double rms = 0;
  double min = 0;
  double max = 0;
  double last = 0; ///< The mean of the last sample.
};

struct Statistic {
  std::string_view name;
  double ProbeStatistics::* value;
};
inline constexpr std::array statistics{
    Statistic{"mean", &ProbeStatistics::mean}, Statistic{"rms", &ProbeStatistics::rms},
    Statistic{"last", &ProbeStatistics::last}, Statistic{"min", &ProbeStatistics::min},
    Statistic{"max", &ProbeStatistics::max}};

enum class RunStatus { pending, ok, failed };

struct RunRecord {
  RunStatus status = RunStatus::pending;
  std::string message{};                 ///< The error message of a failed run.
  std::vector<ProbeStatistics> probes{}; ///< For a successful run, the probes with samples.
};

std::string to_json_text(const SweepSchedule& schedule);
SweepSchedule parse_schedule(const std::string& text);

std::string to_json_text(const RunRecord& record);
/// Parses a run record. Returns a pending record if `text` is malformed.
RunRecord parse_record(const std::string& text);

/// Returns the JSON of sweep.json, which holds every input that determines the sweep's results.
std::string format_manifest(const SweepOptions& options, const Grid& grid,
                            const SweepMetadata& metadata);
/// Returns the keys of `expected_manifest` that differ in `stored_manifest`, such as "--seeds,
/// --set", or an empty string if none differ.
std::string find_manifest_differences(const std::string& expected_manifest,
                                      const std::string& stored_manifest);

} // namespace nef::cli
