#pragma once

#include <nef/network.hpp>
#include <nef/report.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The implementation of `nefsim compare`: several solvers decode the same targets from the same
// neurons.
namespace nef {

/// A sample mean and the half-width of its 95% confidence interval, from Student's t distribution.
struct Estimate {
  double mean = 0;
  std::optional<double> margin{}; ///< Empty for fewer than two samples.

  /// Computes the estimate of `samples`. Throws ModelError if `samples` is empty.
  static Estimate from_samples(std::span<const double> samples);
  /// Formats the estimate, such as "4.08 ± 0.12".
  std::string to_string() const;
};

/// A solver to compare, with its display name.
struct SolverCandidate {
  std::string name{}; ///< By default, the solver's name and parameters.
  Solver solver{};
};

/// The options of compare_solvers.
struct CompareOptions {
  std::vector<SolverCandidate> solvers{};
  /// The number of seeds. They are consecutive from the model's seed, and each object's explicit
  /// seed is incremented with them.
  Index seeds = 20;
  Index threads = 0; ///< The thread count, or 0 for one per processor.
  /// An optional callback that receives the number of completed seeds after each seed.
  std::function<void(Index)> progress{};
};

/// The results of one solver on one connection or probe. Each vector has one element per seed. The
/// `_rmse` vectors are in the target's units, and the `_error` vectors are percentages of the
/// target's root mean square.
struct Score {
  std::string solver{};
  /// The error, if the solver failed. The vectors are then empty.
  std::optional<Diagnostic> error{};
  std::vector<double> training_rmse{};
  std::vector<double> training_error{};
  /// The two held-out vectors are empty if the evaluation points are an explicit list.
  std::vector<double> held_out_rmse{};
  std::vector<double> held_out_error{};
  /// The solve time, including any sampling of points and rates.
  std::vector<double> milliseconds{};
  /// The fraction of seeds on which this solver has the lowest `spiking_rmse`. Tied solvers split
  /// the seed equally.
  double win_fraction = 0;
  /// The error of a simulation at constant inputs, including spike noise filtered by the synapse of
  /// the connection or probe. It is measured at the held-out points, or else at the listed points.
  std::vector<double> spiking_rmse{};
  std::vector<double> spiking_error{};
};

/// The results of all solvers on one decoded connection or probe.
struct TargetComparison {
  Kind kind = Kind::connection;
  std::string path{};
  /// A summary, such as "x**2 from 100 LIF neurons in 1 dimension, with no synapse".
  std::string description{};
  std::vector<Score> scores{};
};

/// The result of compare_solvers.
struct Comparison {
  std::vector<TargetComparison> targets{};

  /// Returns the summary table of all targets and solvers.
  TextTable table() const;
  /// Appends the summary table and each target's plots to `report`.
  void add_to(Report& report) const;
};

/// Compares `options.solvers` on each decoded connection and probe of `model`. It uses four times
/// as many held-out points as training points, and at least 10,000. Only the solve times depend on
/// the thread count. Throws ModelError if the model has no decoded target, or if a solver rejects
/// every target.
Comparison compare_solvers(const Network& model, const CompareOptions& options);
/// Compares the solvers on the models that `model` creates for consecutive seeds, starting at
/// `first_seed`. Every model must decode the same connections and probes.
Comparison compare_solvers(const std::function<Network(Index seed)>& model, Index first_seed,
                           const CompareOptions& options);

} // namespace nef
