#pragma once

#include "framework/frontends/cli/sweep/records.hpp"
#include "framework/io/model/referenced_files.hpp"

namespace nef::cli {

class StopRequest;

/// A model file, read once, from which the runs of a grid are built. Thread-safe.
class SweptModel {
public:
  /// `options` and `catalogue` must outlive this object. Throws ModelError.
  SweptModel(const SweepOptions& options, const Catalogue& catalogue);

  const Grid& get_grid() const { return grid_; }

  /// Parses the model at every grid point. Throws the first point's ModelError if no point is
  /// valid.
  SweepMetadata collect_metadata(Index thread_count) const;

  struct Job {
    Index run_index = 0;
    Index thread_count = 1;
    std::filesystem::path probes_path{}; ///< Empty to write no probe file.
  };
  /// Builds and simulates one run. Returns a pending record if it was interrupted. Throws Error if
  /// the probe file cannot be written, or if the model's files do not match the checksums in
  /// `metadata`.
  RunRecord execute_job(const Job& job, const SweepMetadata& metadata,
                        const StopRequest& stop_request) const;

private:
  Network read_model(Index point_index, std::optional<Index> seed,
                     ReferencedFiles& referenced_files) const;
  Simulation build_simulation(const Job& job, const SweepMetadata& metadata) const;
  /// Returns the path of `file` relative to the model's directory.
  std::string get_checksum_key(const std::filesystem::path& file) const;
  void check_unchanged(const ReferencedFiles& files, const SweepMetadata& metadata) const;

  const SweepOptions& options_;
  const Catalogue& catalogue_;
  Grid grid_;
  std::string yaml_;
  std::string checksum_;
};

} // namespace nef::cli
