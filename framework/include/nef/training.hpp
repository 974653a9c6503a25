#pragma once

#include <nef/optimizer.hpp>
#include <nef/parts/optimizers.hpp>
#include <nef/simulation.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// Gradient-based training of the parameters that a model marks as trainable. See docs/training.md.
namespace nef {

/// The mean squared difference between two probes, over the steps that both sample.
struct Loss {
  std::string output{}; ///< The path of the probe of the model's output.
  std::string target{}; ///< The path of the probe of the target values.
  Index skip = 0;       ///< The number of initial steps of each trial to exclude.
  std::shared_ptr<const Origin> origin{};

  void declare(Parameters& parameters);
};

/// The learning rate schedule.
struct Schedule {
  std::string type = "constant"; ///< "constant", "cosine" or "linear".
  Index warmup = 0;              ///< The number of updates over which the rate rises linearly.
  double hold = 0;               ///< The fraction of the updates before the decay starts.
  double final = 0;              ///< The final rate, as a fraction of the base rate.

  void declare(Parameters& parameters);
  /// Returns the learning rate multiplier at the zero-based `update_index` of `update_count`.
  double get_scale(Index update_index, Index update_count) const;
};

/// The training configuration, equivalent to a model file's `train` section.
struct Training {
  Loss loss{};
  /// The steps per trial. The default is the model's `time`, or the length of a recording.
  std::optional<Index> steps{};
  /// The training trial count. The default is 1000, or the recording count if that is greater.
  std::optional<Index> trials{};
  Index batch = 1; ///< The trials per update.
  Optimizer optimizer = Adam{};
  Schedule schedule{};
  std::optional<double> clip{}; ///< The maximum norm of the total gradient.
  /// Whether each parameter's learning rate is scaled by its initial magnitude.
  bool relative = false;
  /// The evaluation trial count. The default is the recording count of a data set, or else 100.
  std::optional<Index> test_trials{};
  std::shared_ptr<const Origin> origin{};

  /// Declares all members except `loss` and `schedule`.
  void declare(Parameters& parameters);
};

/// The options of a Trainer.
struct TrainerOptions {
  /// The precision of signals, parameters and optimizer state.
  Precision precision = Precision::single;
  /// The thread count, or 0 for one per processor. Results do not depend on it.
  Index threads = 0;
  std::optional<Index> seed{};    ///< Overrides the model's seed.
  std::filesystem::path load{};   ///< A checkpoint whose parameters initialize a new training run.
  std::filesystem::path resume{}; ///< A training checkpoint to continue exactly.
};

/// A range of trial indices. Trial 0 uses the random streams of a Simulation with the same seed.
struct Trials {
  Index first = 0;
  Index count = 1;
};

/// A point of the loss history: the mean training loss since the previous point, after `trials`
/// trials.
struct LossPoint {
  Index trials = 0;
  double loss = 0;
};

/// The mean loss over the evaluation trials.
struct Evaluation {
  double loss = 0;
  Index trial_count = 0;
  Index held_out_count = 0; ///< The number of trials whose data is known to be unused in training.

  /// Returns whether every trial is held out, so that `loss` is a test loss.
  bool is_held_out() const { return held_out_count == trial_count; }
};

/// Reports that the training loss or gradient diverged. The message suggests a remedy.
class DivergenceError : public ModelError {
public:
  using ModelError::ModelError;
};

/// Trains a model by backpropagation through time. It is not thread-safe.
class Trainer {
public:
  /// Validates and builds a snapshot of `model`, which need not outlive the trainer. Throws
  /// ModelError if an argument is invalid, or an operation between a parameter and the loss is not
  /// differentiable. If `training.trials` is 0, only `update` and `gradients` require derivatives.
  Trainer(const Network& model, const Training& training, const TrainerOptions& options = {});
  /// Uses the configuration from get_training_config.
  explicit Trainer(const Network& model, const TrainerOptions& options = {});
  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// Applies one optimizer update on the next batch, and returns the batch's loss before the
  /// update. Throws DivergenceError if the loss or gradient diverges.
  double update();
  /// Calls `update` until `finished()` is true.
  void run();
  /// Returns whether `trials()` has reached Training::trials.
  bool finished() const;
  /// Returns the number of completed training trials.
  Index trials() const;
  /// Returns the number of steps per trial.
  Index steps() const;
  /// Returns the training loss history, downsampled to at most 1024 points.
  std::vector<LossPoint> history() const;

  /// Evaluates the loss on `test_trials` trials, starting at the first recording, with random
  /// streams that training does not use.
  Evaluation evaluate();
  /// Returns the loss of `evaluate()`. Throws ModelError unless all of its trials are held out.
  double test_loss();
  /// Returns the mean loss of `trials`, without updating. Throws ModelError if the range is empty
  /// or out of bounds.
  double loss(Trials trials);
  /// Returns the gradient of `loss(trials)`, with the keys and shapes of `parameters()`. The trials
  /// then count as training data. Throws like `loss`.
  NamedArrays gradients(Trials trials);
  /// Returns whether the current parameters have diverged, based on one evaluation trial.
  bool has_diverged();

  /// Returns copies of the trained parameters, keyed as in a checkpoint: "PATH/weights",
  /// "PATH/bias" or "PATH/encoders".
  NamedArrays parameters() const;
  /// Replaces the trained parameter `name`. Throws ModelError if `name` is unknown, or `values` has
  /// another shape or is not finite.
  void set_parameter(const std::string& name, const Array& values);

  /// Atomically writes a checkpoint for TrainerOptions::load, TrainerOptions::resume or
  /// SimulatorOptions::load. Throws FileError if writing fails.
  void save(const std::filesystem::path& file) const;
  /// Writes a smaller checkpoint without the optimizer state, which supports only `load`. Throws
  /// like `save`.
  void save_parameters(const std::filesystem::path& file) const;

  /// Returns warnings about explicit settings that omit part of a data set, or exceed the length of
  /// its recordings.
  std::vector<Diagnostic> list_warnings() const;
  /// Returns the configuration, with `trials` and `test_trials` resolved. This reference, like that
  /// of `graph`, is valid for the lifetime of the trainer.
  const Training& training() const;
  const Graph& graph() const;

private:
  class State;
  std::unique_ptr<State> state_;
};

/// Returns the `train` section of the model's file. Throws ModelError if there is none.
Training get_training_config(const Network& model);
/// Throws ModelError unless the options of `training` are valid, and its loss names two distinct
/// probes of `graph` with equal sizes.
void validate(const Training& training, const Graph& graph);

} // namespace nef
