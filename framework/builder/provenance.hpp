#pragma once

#include "framework/builder/decoding_jobs.hpp"
#include "framework/builder/legacy_provenance.hpp"

#include <nef/built_model.hpp>
#include <nef/expression.hpp>

#include <optional>
#include <string>

// Records which model keys the saved parameters were built from, so that loading detects edits.
namespace nef {

/// Returns whether `function` is user code, which may be called only while the model is built.
inline bool is_opaque(const Function& function) {
  return function && function.as<Expression>() == nullptr;
}

/// Summarizes the values of `target`, a function of `problem`, at the evaluation points.
Array fingerprint_target(DecodingProblem& problem, const Target& target);

/// Computes the entries of BuiltModel::callback_fingerprints that solve_decoders left empty.
void fingerprint_callbacks(BuiltModel& model, ThreadPool& pool);

/// Returns the "meta/" arrays to save with the parameters of `model`. Calls no user function.
NamedArrays compute_provenance(const BuiltModel& model);

/// Compares a model with the provenance in a checkpoint. Each `find_edited_key` returns the first
/// key that differs, or nullopt if none does or the checkpoint has no record of the object.
class EditDetector {
public:
  /// The arguments must outlive the detector. An ensemble's tuning must be loaded into `model`
  /// before its connections and probes are compared.
  EditDetector(const BuiltModel& model, const NamedArrays& saved, ThreadPool& pool);

  std::optional<std::string> find_edited_key(const EnsembleData& ensemble) const;
  /// Accepts any connection, decoded or not, or a decoded probe.
  std::optional<std::string> find_edited_key(DecoderConsumer consumer) const;
  /// Returns whether the saved weights may have been learned, trained or written by the host.
  bool was_plastic(const ConnectionData& connection) const;

private:
  const BuiltModel& model_;
  const NamedArrays& saved_;
  ThreadPool& pool_;
  std::optional<LegacyEditDetector> legacy_detector_; ///< For a file without fingerprints.
};

} // namespace nef
