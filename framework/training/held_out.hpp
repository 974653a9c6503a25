#pragma once

#include "framework/training/training_problem.hpp"

#include <optional>
#include <vector>

namespace nef::train {

/// Tracks which recordings the parameters were trained on, across checkpoints, to determine which
/// evaluation trials are held out. Recordings are identified by a digest of their samples.
class HeldOutTracker {
public:
  /// `saved` holds the checkpoint that the parameters came from, or is null.
  HeldOutTracker(const TrainingProblem& problem, const NamedArrays* saved);

  /// Records `trials` as training data. Call for all trials that contribute to a gradient.
  void mark_trained(Trials trials);
  /// Returns how many of `trials` are known to be held out. Their random streams must be unused so
  /// far.
  Index count_held_out(Trials trials) const;
  /// Adds the digests to a checkpoint's arrays, unless the training history is unknown.
  void save(NamedArrays& arrays) const;

private:
  /// Returns the digests, indexed by source and then by recording. Computed on first use.
  const std::vector<std::vector<double>>& get_digests() const;
  /// Returns the digests of the trained recordings, sorted and unique. `inherited_digests_` must
  /// have a value.
  std::vector<double> list_trained_digests() const;

  const TrainingProblem& problem_;
  /// Nullopt if the checkpoint does not record what its parameters were trained on.
  std::optional<std::vector<double>> inherited_digests_;
  std::vector<bool> is_trained_; ///< Indexed by recording.
  mutable std::vector<std::vector<double>> digests_;
};

} // namespace nef::train
