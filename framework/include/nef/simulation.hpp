#pragma once

#include <nef/built_model.hpp>
#include <nef/network.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace nef {

/// The floating-point precision of neurons and large fixed matrices: float where that is accurate
/// (`single`), or always double (`full`). Signals, filters, time and learning always use double.
enum class Precision { single, full };

/// The options of a Simulation or Simulator.
struct SimulatorOptions {
  Precision precision = Precision::single;
  /// The thread count, or 0 for one per processor. Results do not depend on it.
  Index threads = 0;
  std::optional<Index> seed{}; ///< Overrides the model's seed.
  NeuronMode neurons = NeuronMode::as_given;
  bool record = true; ///< If false, probes keep only their latest value, and steps never allocate.
  std::filesystem::path load{};   ///< A checkpoint whose parameters initialize a new run.
  std::filesystem::path resume{}; ///< A checkpoint to continue exactly.
  /// The maximum steps per block, up to 65536, or 0 for automatic. Results do not depend on it.
  Index block_steps = 0;
  /// Overrides the seeds of the model and its objects for processes and random spikes. It does not
  /// affect built parameters, or a process that has its own seed.
  std::optional<Index> noise_seed{};
};

/// Selects whether a reset discards or keeps the weights that were learned or set by the host.
enum class Learned { forget, keep };

/// A built model and its simulation state, with a span-based interface. Simulator adds an Eigen
/// interface. It is not thread-safe, and must not be used from its own callbacks.
///
/// A function that takes a handle throws ModelError if the handle is sliced, belongs to another
/// model, or was created after the simulation.
class Simulation {
public:
  /// Validates and builds a snapshot of `model`, which need not outlive the simulation. Throws
  /// ModelError if the model, the options or a checkpoint is invalid, or if memory is insufficient.
  explicit Simulation(const Network& model, const SimulatorOptions& options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Advances by one time step. Throws SimulationError if a value is not finite or an expression
  /// fails, and propagates exceptions from callbacks. After a failure, earlier samples are kept,
  /// and `reset` is required before the next step.
  void step();
  /// Advances by `steps` time steps. Throws like `step`, or ModelError if `steps` is negative.
  void run_steps(Index steps);
  /// Advances by `convert_to_steps(seconds)` time steps. Throws like `step`.
  void run(double seconds);

  /// Returns `seconds` / dt, rounded half to even. Throws ModelError if `seconds` is negative or
  /// NaN, or the result exceeds 1e15.
  Index convert_to_steps(double seconds) const;
  /// Returns the number of completed steps.
  Index steps() const;
  /// Returns the simulation time, `steps() * dt()`, in seconds.
  double time() const;
  /// Returns the time step, in seconds.
  double dt() const;

  /// Copies `values` to the External node `input`, which keeps them until the next call or reset.
  /// It does not allocate. Throws ModelError if the node is not External, the size differs from its
  /// `size_out`, or a value is not finite.
  void set_values(const Node& input, std::span<const double> values);
  /// Returns the probe's value at the last step, regardless of `sample_every`, or zeros before the
  /// first step. It does not allocate. This view, like those of `samples` and `sample_times`, is
  /// valid until the next step, reset or `clear_probes`.
  std::span<const double> latest(const Probe& probe) const;
  /// Returns the samples since the last `clear_probes`, one per row. Each row is a flattened array
  /// of shape ProbeData::shape.
  ConstRows samples(const Probe& probe) const;
  /// Returns the time of each row of `samples`, in seconds.
  std::span<const double> sample_times(const Probe& probe) const;
  /// Discards the recorded samples and keeps their capacity, so that a long run can be read in
  /// chunks.
  void clear_probes();

  /// Returns to step 0 with the same random streams. It discards the samples, and restores the
  /// initial inputs and learning rates.
  void reset(Learned learned = Learned::forget);
  /// Resets with a new SimulatorOptions::noise_seed. Throws ModelError if it is out of range.
  void reseed(std::optional<Index> noise_seed, Learned learned = Learned::forget);
  /// Atomically writes a checkpoint for SimulatorOptions::load or SimulatorOptions::resume. Throws
  /// FileError if writing fails, or Error if a step has failed since the last reset.
  void save(const std::filesystem::path& file) const;

  /// Returns the simulated graph. This reference, like those of `built` and `tuning`, is valid for
  /// the lifetime of the simulation.
  const Graph& graph() const;
  /// Returns the built parameters, which learning does not modify.
  const BuiltModel& built() const;
  /// Returns the built parameters of `ensemble`.
  const Tuning& tuning(const Ensemble& ensemble) const;
  /// Returns the handle of the probe with index `id` in Graph::probes. `id` is checked on use.
  Probe probe(Index id) const;

  /// Returns a copy of the current outputs x inputs weights, the product of the transform and any
  /// decoders. See BuiltConnection::compute_weights for a fixed connection without decoders.
  Array weights(const Connection& connection) const;
  /// Replaces the weights of a learned, trainable or writable `connection`. Throws ModelError for
  /// other connections, or unless `weights` is finite and has the shape
  /// ConnectionData::weight_shape.
  void set_weights(const Connection& connection, const Array& weights);
  /// Sets the learning rate of `rule`, which is a learning rule, or a connection to select all of
  /// its rules. Throws ModelError if there is no such rule, or `rate` is negative or not finite.
  void set_learning_rate(const Endpoint& rule, double rate);
  /// Enables or disables `rule`, which is selected as in `set_learning_rate`. The filters of a
  /// disabled rule keep running.
  void set_learning(const Endpoint& rule, bool on);
  /// Enables or disables all learning rules.
  void set_learning(bool on);

  /// Returns the fraction of the elapsed time, from 0 to 1, during which the input of `ensemble`
  /// exceeded its radius by more than 10%. It is estimated from a subset of the steps.
  double get_saturation_fraction(const Ensemble& ensemble) const;

private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Estimates the peak memory, in bytes, to build and simulate `graph`, excluding recorded samples.
double estimate_bytes(const Graph& graph, Precision precision);

} // namespace nef
