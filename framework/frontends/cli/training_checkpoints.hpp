#pragma once

#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/progress.hpp"

#include <nef/training.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace nef::cli {

/// Writes checkpoints that have not diverged to the --save file. Without --save, writes to a new
/// file named after --weights or the model, so that an interruption never loses training progress.
class CheckpointWriter {
public:
  /// Throws FileError if the file cannot be created.
  CheckpointWriter(Trainer& trainer, const TrainOptions& options);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  /// Removes an automatically named file that was never written.
  ~CheckpointWriter();

  void save_if_due();
  /// Returns false, and saves nothing, if the parameters have diverged.
  bool save_unless_diverged();
  /// Removes the file if it was named automatically. Call once --weights holds the result.
  void remove_automatic_file();
  /// Returns a suffix for an error message that gives the checkpoint's path and state.
  std::string describe_checkpoint() const;

private:
  Trainer& trainer_;
  std::filesystem::path file_; ///< Empty if there is nothing to save.
  bool is_automatic_ = false;
  double save_interval_; ///< Seconds.
  Stopwatch stopwatch_;
  std::optional<Index> saved_trial_count_;
};

} // namespace nef::cli
