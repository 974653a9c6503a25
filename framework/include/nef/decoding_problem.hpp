#pragma once

#include <nef/distribution.hpp>
#include <nef/endpoint.hpp>
#include <nef/error.hpp>
#include <nef/function.hpp>
#include <nef/solver.hpp>
#include <nef/thread_pool.hpp>
#include <nef/tuning.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace nef {

struct BuiltModel;
struct EnsembleData;
struct Graph;
struct Object;
class ScratchStore;

/// A decoding target: a function of selected dimensions, their identity, or a table of values.
struct Target {
  /// The function to decode. If both this and `table` are unset, the target is the identity.
  Function function{};
  /// The dimensions that are passed to the function. The default is all dimensions.
  Selection selection{};
  /// The target values, points x outputs.
  Array table{};
  /// The output count. If it is 0, DecodingProblem infers it.
  Index size = 0;
  /// The index of this target's first decoder row. DecodingProblem sets it.
  Index first_output = 0;
  /// The connection or probe that is decoded, or null. It must outlive the problem.
  const Object* owner = nullptr;

  /// Returns an error for a solver to throw, with the path of `owner` and the source location of
  /// `key`.
  ModelError make_error(ErrorCode code, std::string message, std::string key = "solver") const;
};

/// The evaluation points at which decoders are fitted.
struct EvalPoints {
  /// A points x dimensions array or a distribution. The default is ScatteredHypersphere.
  Values values{};
  /// The number of points to sample. The default is from get_default_point_count.
  std::optional<Index> count{};
  bool scale = true; ///< Whether the points are multiplied by the radius.
};

/// The resources that the problems of one build share. Copies share the lock and the scratch store.
struct SolveContext {
  /// Creates a context that uses `threads`, which must outlive the context and its copies.
  SolveContext(ThreadPool& threads);

  ThreadPool* pool;
  double dt = 0.001; ///< The value of `dt` in a target function, in seconds.
  /// The lock that is held while an impure function runs.
  std::shared_ptr<std::mutex> callback_lock = std::make_shared<std::mutex>();
  /// The working memory that the built-in solvers reuse.
  std::shared_ptr<ScratchStore> scratch;
};

/// The input of a solver: an ensemble's tuning and all targets to decode from it, so that one
/// factorization serves every target. Points, activities and target values are computed lazily.
/// Const member functions are thread-safe. Points are in the units of the represented vector, not
/// normalized by the radius.
///
/// A target's decoders must not depend on the other targets, so that adding a probe does not change
/// other results.
class DecodingProblem {
public:
  /// Throws ModelError if `tuning` is incomplete, if there are no targets or points, or if a
  /// target's shape does not match `tuning` or `points`.
  DecodingProblem(Tuning tuning, std::vector<Target> targets, EvalPoints points,
                  SolveContext context, const Random& random = Random());

  const Tuning& tuning() const { return tuning_; }
  const std::vector<Target>& targets() const { return targets_; }
  Index n_neurons() const { return tuning_.n_neurons(); }
  Index dimensions() const { return tuning_.dimensions(); }
  /// Returns the total output count of all targets.
  Index n_outputs() const;
  Index n_points() const;
  /// Returns an empty string if the points are uniform over the ball of the ensemble's radius.
  /// Otherwise, returns the reason as a clause for an error message.
  std::string describe_nonuniform_points() const;

  /// Returns the points x dimensions evaluation points. This array, `activities` and
  /// `target_values` are computed on first use, and cached for the lifetime of the problem.
  const Array& points();
  /// Returns the points x neurons steady-state rates, in Hz. Throws ModelError if all are zero.
  const Array& activities();
  /// Returns the points x outputs values of all targets. Throws like `evaluate_target`.
  const Array& target_values();

  /// Writes the rates at `points` (n x dimensions) to `out` (n x neurons), in Hz. A solver can use
  /// this to process a large problem in blocks of rows.
  void compute_activities(ConstRows points, Rows out) const;
  /// Writes the values of `target` at `points` (n x dimensions) to `out` (n x `target.size`).
  /// Throws ModelError, naming the owner, if `target` is a table or a value is not finite.
  void evaluate_target(const Target& target, ConstRows points, Rows out) const;
  /// Returns the n x outputs values of all targets at `points` (n x dimensions). Throws like
  /// `evaluate_target`.
  Array evaluate_targets(const Array& points) const;
  /// Returns the error for a solver to throw if no neuron is active at any point.
  ModelError make_no_activity_error() const;

  /// Runs `solver` and returns its outputs x neurons decoders. Throws ModelError if they have
  /// another shape or are not finite.
  Array solve(const Solver& solver);

  /// Returns a problem with the same tuning and points, and different `targets`.
  DecodingProblem with_targets(std::vector<Target> targets) const;
  /// Returns a problem with the same targets and `count` new points from the same distribution.
  /// Explicit points, such as those of a table, are unchanged.
  DecodingProblem make_held_out_problem(Index count) const;

  /// Returns the random stream that is reserved for the solver. Each call returns the same stream.
  Random random() const { return random_.child("solver"); }
  ThreadPool& pool() const { return *context_.pool; }
  double dt() const { return context_.dt; }
  const SolveContext& context() const { return context_; }

private:
  Tuning tuning_;
  std::vector<Target> targets_;
  EvalPoints eval_points_;
  SolveContext context_;
  Random random_;
  Array encoder_columns_;
  Array points_;
  Array activities_;
  Array target_values_;
};

/// Returns Nengo's default: max(clamp(500 * `dimensions`, 750, 2500), 2 * `n_neurons`).
Index get_default_point_count(Index n_neurons, Index dimensions);

/// The accuracy of decoders. Both members are root mean squares over points and outputs, in the
/// target's units.
struct DecodingError {
  double rmse = 0;
  double target_rms = 0;

  /// Returns `rmse` / `target_rms`, or 0 if `rmse` is 0, even if `target_rms` is also 0.
  double get_relative_error() const { return rmse == 0 ? 0 : rmse / target_rms; }
};

/// Computes the error of the outputs x neurons `decoders` at the points of `problem`.
DecodingError compute_decoding_error(DecodingProblem& problem, const Array& decoders);

/// Returns the tuning that `build` samples for `ensemble` with the model seed `seed`, without
/// solving for decoders.
Tuning sample_tuning(const EnsembleData& ensemble, Index seed);

/// Returns the single-target problem that `build` solves for a decoded connection or probe. `kind`
/// is Kind::connection or Kind::probe, `id` is the object's index, and `tuning` belongs to the
/// decoded ensemble. `graph` must outlive the problem.
DecodingProblem make_decoding_problem(const Graph& graph, Kind kind, Index id, const Tuning& tuning,
                                      Index seed, SolveContext context);

/// The decoding error of each connection and probe, indexed as in the graph. An element is empty if
/// the object has no decoders.
struct DecodingErrors {
  std::vector<std::optional<DecodingError>> connections{};
  std::vector<std::optional<DecodingError>> probes{};
};
/// Computes the errors of the built decoders of `model` at a few hundred held-out points.
DecodingErrors compute_held_out_errors(const BuiltModel& model, ThreadPool& pool);

} // namespace nef
