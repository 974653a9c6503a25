#include "framework/builder/solve_decoders.hpp"

#include "framework/builder/decoding_jobs.hpp"
#include "framework/builder/provenance.hpp"
#include "framework/builder/weights.hpp"
#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/submatrix.hpp"

namespace nef {
namespace {

/// The minimum neuron count at which one solve uses all threads, so that concurrent solves would
/// only waste memory.
constexpr Index large_ensemble_threshold = 1000;

/// Attributes diagnostics without an object to `job.points_owner` if the key is "eval_points", and
/// otherwise to the owner of the first target.
ModelError add_job_error_context(const ModelError& error, const DecodingJob& job) {
  const Object& object =
      error.faults().front().key == "eval_points" ? *job.points_owner : *job.targets.front().owner;
  return error.with_context(object.path, object.origin.get());
}

/// Solves for the decoders of the connections and probes of one ensemble at a time.
class EnsembleSolver {
public:
  EnsembleSolver(BuiltModel& model, SolveContext context)
      : model_(model), graph_(*model.graph), context_(std::move(context)) {}

  void solve_for_consumers(const std::vector<DecoderConsumer>& consumers) const {
    std::vector<DecoderConsumer> unsolved_consumers;
    for (const DecoderConsumer consumer : consumers) {
      if (is_loaded(consumer)) {
        continue;
      }
      if (needs_weight_solve(consumer)) {
        run_job(make_decoding_job(graph_, consumer), &EnsembleSolver::solve_weights);
      } else {
        unsolved_consumers.push_back(consumer);
      }
    }
    for (const DecodingJob& job : make_merged_jobs(graph_, unsolved_consumers)) {
      run_job(job, &EnsembleSolver::solve_targets);
    }
    if (unsolved_consumers.size() < consumers.size()) {
      deduplicate_decoders(consumers);
    }
  }

private:
  using SolveMethod = void (EnsembleSolver::*)(const DecodingJob&, DecodingProblem&) const;

  bool is_loaded(DecoderConsumer consumer) const {
    return get_consumer_decoders(model_, consumer).has_value() ||
           (consumer.kind == Kind::connection &&
            model_.connections[consumer.id].weights.has_value());
  }

  bool needs_weight_solve(DecoderConsumer consumer) const {
    return consumer.kind == Kind::connection && graph_.connections[consumer.id].full_weights &&
           !graph_.connections[consumer.id].options.solver->compositional();
  }

  void run_job(const DecodingJob& job, SolveMethod solve_method) const {
    try {
      DecodingProblem problem =
          job.make_problem(graph_, model_.ensembles[job.ensemble], model_.seed, context_);
      (this->*solve_method)(job, problem);
    } catch (const ModelError& error) {
      throw add_job_error_context(error, job);
    }
  }

  void solve_targets(const DecodingJob& job, DecodingProblem& problem) const {
    const Array stacked_decoders = problem.solve(job.solver);
    for (std::size_t i = 0; i < job.consumers.size(); ++i) {
      const Target& target = problem.targets()[i];
      const Array decoders = copy_row_range(stacked_decoders, target.first_output, target.size);
      for (const DecoderConsumer consumer : job.consumers[i]) {
        get_consumer_decoders(model_, consumer) = decoders;
        if (is_opaque(target.function)) { // Most solvers have already evaluated the function.
          model_.callback_fingerprints[consumer.id] = fingerprint_target(problem, target);
        }
      }
    }
  }

  void solve_weights(const DecodingJob& job, DecodingProblem& problem) const {
    const Index id = job.consumers.front().front().id;
    model_.connections[id] = {.weights =
                                  make_weight_problem(model_, id, problem).solve(job.solver)};
  }

  /// Makes equal decoders of the same target share storage, as they do after solving. Loaded
  /// decoders are separate arrays.
  void deduplicate_decoders(const std::vector<DecoderConsumer>& consumers) const {
    for (const DecodingJob& job : make_merged_jobs(graph_, consumers)) {
      for (const std::vector<DecoderConsumer>& target_consumers : job.consumers) {
        Array first_decoders;
        for (const DecoderConsumer consumer : target_consumers) {
          Array& decoders = get_consumer_decoders(model_, consumer);
          if (!first_decoders.has_value()) {
            first_decoders = decoders;
          } else if (decoders == first_decoders) {
            decoders = first_decoders;
          }
        }
      }
    }
  }

  BuiltModel& model_;
  const Graph& graph_;
  SolveContext context_;
};

} // namespace

void solve_decoders(BuiltModel& model, ThreadPool& pool) {
  std::vector<std::vector<DecoderConsumer>> small_ensembles;
  std::vector<std::vector<DecoderConsumer>> large_ensembles;
  std::vector<std::vector<DecoderConsumer>> consumers = group_consumers_by_ensemble(*model.graph);
  for (std::size_t id = 0; id < consumers.size(); ++id) {
    if (!consumers[id].empty()) {
      const bool is_large = model.graph->ensembles[id].n_neurons >= large_ensemble_threshold;
      (is_large ? large_ensembles : small_ensembles).push_back(std::move(consumers[id]));
    }
  }
  const EnsembleSolver solver(model, pool);
  for_each_range(pool, std::ssize(small_ensembles), 1, [&](Index ensemble, Index /*count*/) {
    solver.solve_for_consumers(small_ensembles[ensemble]);
  });
  for (const std::vector<DecoderConsumer>& ensemble_consumers : large_ensembles) {
    solver.solve_for_consumers(ensemble_consumers);
  }
}

} // namespace nef
