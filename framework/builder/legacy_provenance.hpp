#pragma once

#include "framework/builder/decoding_jobs.hpp"

#include <nef/built_model.hpp>

#include <optional>
#include <string>
#include <string_view>

// Edit detection for checkpoints without fingerprints. Their only record of a connection or probe
// is a recipe: a digest that omits evaluation points, seeds, callbacks and arrays inside plug-ins.
namespace nef {

/// Computes the recipe of each fixed connection and decoded probe. Format version 1 includes them,
/// and a saved connection without one was plastic.
NamedArrays compute_recipes(const Graph& graph);

/// Samples and solves again, and compares the results with the saved values wherever those are
/// known to be reproducible.
class LegacyEditDetector {
public:
  /// The arguments must outlive the detector.
  LegacyEditDetector(const BuiltModel& model, const NamedArrays& saved, ThreadPool& pool);

  /// Returns the edited key of `ensemble`, if any. The result names several keys, as in "encoders
  /// or seed", if the saved values cannot distinguish them.
  std::optional<std::string> find_edited_key(const EnsembleData& ensemble) const;
  /// Returns whether `consumer` was edited. Always returns false for a connection that was plastic,
  /// because its initial weights were not saved.
  bool is_edited(DecoderConsumer consumer) const;

private:
  bool matches_saved(const std::string& key, const Array& array) const;
  bool was_sampled_with(const EnsembleData& ensemble, Index seed) const;
  bool is_reproducible(const Object& object) const { return build_seed_ || object.seed; }
  /// Returns whether training may have changed `key`, which is "bias" or "encoders".
  bool may_be_trained(const EnsembleData& ensemble, std::string_view key) const;
  bool has_edited_decoders(DecoderConsumer consumer, const std::string& key) const;

  const BuiltModel& model_;
  const NamedArrays& saved_;
  ThreadPool& pool_;
  /// False if the user changed the file, whose values then need not match the model.
  bool is_unaltered_;
  /// The seed of the original build, if an ensemble confirms it. A run that loaded a checkpoint
  /// with another seed saved only that other seed.
  std::optional<Index> build_seed_;
};

} // namespace nef
