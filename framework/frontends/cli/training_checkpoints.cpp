#include "framework/frontends/cli/training_checkpoints.hpp"

#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace nef::cli {
namespace {

std::filesystem::path choose_checkpoint_stem(const TrainOptions& options) {
  if (options.weights_path.empty()) {
    return options.model.file.filename();
  }
  // The directory of a link, such as /dev/stdout redirected to a file, may not be writable.
  return std::filesystem::is_symlink(options.weights_path)
             ? std::filesystem::weakly_canonical(options.weights_path)
             : options.weights_path;
}

/// Creates the first of STEM.checkpoint.npz, STEM.checkpoint-2.npz, ... that does not exist.
/// Exclusive creation prevents concurrent training runs from choosing the same name.
std::filesystem::path create_checkpoint_file(std::filesystem::path stem) {
  stem.replace_extension();
  for (Index number = 1;; ++number) {
    std::string file = fmt::format("{}.checkpoint{}.npz", stem.string(),
                                   number > 1 ? fmt::format("-{}", number) : "");
    if (std::ofstream(file, std::ios::noreplace)) {
      return file;
    }
    if (const int error = errno; error != EEXIST) {
      throw FileError(
          fmt::format("cannot create the checkpoint '{}': {}; specify another path with --save",
                      file, std::generic_category().message(error)));
    }
  }
}

} // namespace

CheckpointWriter::CheckpointWriter(Trainer& trainer, const TrainOptions& options)
    : trainer_(trainer), file_(options.save_path), save_interval_(options.save_interval) {
  // A device or a pipe, such as /dev/null, has no directory in which to store a checkpoint.
  if (file_.empty() && !trainer.finished() && !std::filesystem::is_other(options.weights_path)) {
    file_ = create_checkpoint_file(choose_checkpoint_stem(options));
    is_automatic_ = true;
    if (options.weights_path.empty()) {
      print_warning(
          {.code = ErrorCode::missing_value,
           .message = fmt::format("without --save or --weights, the result is saved as {}",
                                  file_.string())});
    }
  } else if (!file_.empty() && !std::filesystem::exists(file_)) {
    // Save initially only to a new file, so that untrained weights never overwrite an existing one.
    save_unless_diverged();
  }
}

CheckpointWriter::~CheckpointWriter() {
  if (!saved_trial_count_) {
    remove_automatic_file();
  }
}

void CheckpointWriter::save_if_due() {
  if (!file_.empty() && stopwatch_.get_elapsed_seconds() >= save_interval_) {
    save_unless_diverged();
  }
}

bool CheckpointWriter::save_unless_diverged() {
  const bool has_diverged = trainer_.has_diverged();
  if (!has_diverged && !file_.empty()) {
    trainer_.save(file_);
    saved_trial_count_ = trainer_.trials();
  }
  stopwatch_ = {};
  return !has_diverged;
}

void CheckpointWriter::remove_automatic_file() {
  if (is_automatic_) {
    std::error_code ignored_error;
    std::filesystem::remove(file_, ignored_error);
    is_automatic_ = false;
  }
}

std::string CheckpointWriter::describe_checkpoint() const {
  if (saved_trial_count_) {
    return fmt::format("; the last valid checkpoint, at {}, is {}: continue training with --resume",
                       format_count(*saved_trial_count_, "trial"), file_.string());
  }
  return file_.empty() || is_automatic_ ? "" : fmt::format("; {} is unchanged", file_.string());
}

} // namespace nef::cli
