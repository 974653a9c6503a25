#pragma once

#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/frontends/cli/run_loop.hpp"

#include <exception>
#include <filesystem>
#include <vector>

namespace nef::cli {

/// The --out files of a run, and the checkpoint that must stay consistent with them.
class RunOutputs {
public:
  /// Opens the outputs and adds them to `sinks`. With --resume, each output starts with the samples
  /// of its existing file. Throws ModelError if a run of `step_count` steps would lose those
  /// samples.
  RunOutputs(const RunOptions& options, const Simulation& simulation, Index step_count,
             ProbeSinks& sinks);

  /// Commits each output, and appends an error to `errors` for each that fails. Returns false if a
  /// file's samples were discarded, in which case a checkpoint would be ahead of that file.
  bool commit(std::vector<std::exception_ptr>& errors) const;
  /// Writes the --save checkpoint, with the outputs' digests. Throws FileError.
  void save_checkpoint() const;

private:
  struct Output {
    std::filesystem::path path{};
    OutputSink* sink = nullptr;
    Index existing_last_step = 0; ///< Last step of the continued file, or 0.
  };

  void continue_file(Output& output, Index last_step) const;

  const RunOptions& options_;
  const Simulation& simulation_;
  std::vector<Output> outputs_;
};

} // namespace nef::cli
