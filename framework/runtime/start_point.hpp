#pragma once

#include "framework/runtime/checkpoint.hpp"

#include <optional>

namespace nef {

/// The initial condition of a run or training: a new build, loaded parameters, or a resumed
/// checkpoint.
class StartPoint {
public:
  /// Reads the checkpoint at `load_path` or `resume_path`, if either is not empty. Throws
  /// ModelError if both are set, the checkpoint is invalid, or `seed` is out of range or differs
  /// from a resumed checkpoint's.
  StartPoint(std::optional<Index> seed, const std::filesystem::path& load_path,
             const std::filesystem::path& resume_path);

  Index get_seed(const Graph& graph) const { return seed_.value_or(graph.settings.seed); }
  /// Returns the seed of the arrays that the model file samples, which must be consistent with the
  /// saved parameters. Throws ModelError if the seeds of `graph` and the checkpoint differ.
  Index get_array_seed(const Graph& graph) const;
  /// Returns the checkpoint's arrays, or null if parameters must be sampled and solved.
  const NamedArrays* get_parameters() const {
    return checkpoint_ ? &checkpoint_->get_arrays() : nullptr;
  }
  /// Returns the checkpoint to resume, or null if not resuming.
  const Checkpoint* get_resume_checkpoint() const { return is_resuming_ ? &*checkpoint_ : nullptr; }

private:
  std::optional<Index> seed_;
  std::optional<Checkpoint> checkpoint_;
  bool is_resuming_;
};

} // namespace nef
