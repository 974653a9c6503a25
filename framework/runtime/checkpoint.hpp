#pragma once

#include "framework/engine/simulation_state.hpp"

#include <filesystem>
#include <functional>

namespace nef {

/// A saved simulator: parameters under "PATH/NAME", simulation state under "state/PATH/NAME", and
/// metadata under "meta/". See docs/checkpoints.md.
class Checkpoint {
public:
  /// Passes all simulation state to the archive, for saving or restoring.
  using StateSerializer = std::function<void(StateArchive&)>;

  /// Reads `file`. Throws ModelError if it is not a checkpoint of a supported format version.
  explicit Checkpoint(const std::filesystem::path& file);
  static void save(const std::filesystem::path& file, const BuiltModel& model,
                   SimulationState& state, Index array_seed);
  /// Writes a checkpoint to `file`. `arrays` holds the current parameter values of `model`.
  static void save(const std::filesystem::path& file, NamedArrays arrays, const BuiltModel& model,
                   Index array_seed, Index step, const StateSerializer& serialize_state);
  /// Reads only the seed with which the saved model file's arrays were sampled. Returns nullopt if
  /// `file` is unreadable or has no valid seed.
  static std::optional<Index> get_array_seed(const std::filesystem::path& file);

  const NamedArrays& get_arrays() const { return arrays_; }
  Index get_seed() const { return get_integer("meta/seed"); }
  std::optional<Index> get_noise_seed() const { return get_optional_integer("meta/noise_seed"); }
  std::optional<Index> get_array_seed() const { return get_optional_integer("meta/array_seed"); }
  /// Restores `state`. Throws ModelError, naming the mismatch, if the checkpoint does
  /// not match its model.
  void resume(SimulationState& state) const;
  void resume_training(double dt, const StateSerializer& serialize_state) const;

private:
  bool has_training_state() const { return arrays_.contains("meta/loss_history"); }
  void restore(double dt, const StateSerializer& serialize_state) const;
  std::optional<Index> get_optional_integer(const std::string& name) const;
  double get_number(const std::string& name) const;
  Index get_integer(const std::string& name) const;

  std::string file_;
  NamedArrays arrays_;
};

} // namespace nef
