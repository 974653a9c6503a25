#pragma once

#include "framework/frontends/cli/sweep/records.hpp"
#include "framework/io/arrays/file_descriptor.hpp"

namespace nef::cli {

/// The output directory of a sweep. A run writes its probe file and then its record.
class SweepDirectory {
public:
  /// Does not access the file system. Throws ModelError if the output path is "-".
  SweepDirectory(const SweepOptions& options, Index run_count);

  /// Creates the directory, or reopens that of the same sweep, and locks it for this object's
  /// lifetime. Throws ModelError if it is locked, or contains another sweep or unrelated files.
  void open(const std::string& manifest);
  /// Throws ModelError unless the stored manifest exists and matches `manifest`.
  void check_manifest(const std::string& manifest) const;

  const std::filesystem::path& get_path() const { return path_; }
  std::filesystem::path get_summary_path() const { return path_ / "summary.csv"; }
  /// Returns the path of a run's probe file, or an empty path with `--format none`.
  std::filesystem::path get_probes_path(Index run_index) const;

  void write_record(Index run_index, const RunRecord& record) const;
  /// Returns one record per run. A run is pending if its record is missing or malformed, or if it
  /// succeeded and its probe file is missing.
  std::vector<RunRecord> read_records() const;

private:
  std::filesystem::path get_manifest_path() const { return path_ / "sweep.json"; }
  std::filesystem::path get_runs_directory() const { return path_ / "runs"; }
  std::filesystem::path get_run_path(Index run_index, std::string_view extension) const;
  void reject_unrelated_files() const;
  void acquire_lock();

  std::filesystem::path path_;
  std::string format_;
  Index run_count_;
  std::optional<FileDescriptor> lock_;
};

} // namespace nef::cli
