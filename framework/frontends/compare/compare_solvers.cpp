#include <nef/compare.hpp>

#include "framework/frontends/compare/solver_evaluator.hpp"

#include <nef/decoding_problem.hpp>
#include <nef/graph.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <tuple>

namespace nef {
namespace {

/// Keyed by neuron type key, synapse key and dt.
using SpikeNoiseCache = std::map<std::tuple<std::string, std::string, double>, SpikeNoise>;

/// A decoded connection or probe.
struct DecodedObject {
  Kind kind = Kind::connection;
  Index id = 0;
  Index ensemble = 0;
  Synapse synapse{};
};

std::vector<DecodedObject> find_decoded_objects(const Graph& graph) {
  std::vector<DecodedObject> decoded_objects;
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    if (const ConnectionData& connection = graph.connections[id]; connection.decoded) {
      decoded_objects.push_back(
          {Kind::connection, id, connection.pre.id, connection.options.synapse});
    }
  }
  for (Index id = 0; id < std::ssize(graph.probes); ++id) {
    if (const ProbeData& probe = graph.probes[id]; probe.decoded) {
      decoded_objects.push_back({Kind::probe, id, probe.target.id, probe.options.synapse});
    }
  }
  if (decoded_objects.empty()) {
    throw ModelError(ErrorCode::missing_value, "the model has no decoded connection or probe to "
                                               "compare solvers on; connect or probe an ensemble");
  }
  return decoded_objects;
}

void check_options(const CompareOptions& options, Index first_seed) {
  if (options.seeds < 1) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("seeds must be at least 1, not {}", options.seeds), "seeds");
  }
  if (first_seed > std::numeric_limits<Index>::max() - options.seeds) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("seed = {} plus seeds = {} exceeds the maximum of {}; use a lower seed",
                    first_seed, options.seeds, std::numeric_limits<Index>::max()),
        "seed");
  }
  const auto lacks_solver = [](const SolverCandidate& candidate) { return !candidate.solver; };
  if (options.solvers.empty() || std::ranges::any_of(options.solvers, lacks_solver)) {
    throw ModelError(ErrorCode::missing_value,
                     "solvers must contain at least 1 solver, and no empty solver", "solvers");
  }
}

TargetComparison make_target_comparison(const Graph& graph, const DecodedObject& decoded_object,
                                        const DecodingProblem& problem,
                                        const CompareOptions& options) {
  const Target& target = problem.targets().front();
  const std::string function = target.function            ? target.function->text()
                               : target.table.has_value() ? "a table"
                                                          : "x";
  TargetComparison target_comparison{
      decoded_object.kind, graph.get_object(decoded_object.kind, decoded_object.id).path,
      fmt::format("{} from {} {} neurons in {} dimension{}, {}", function, problem.n_neurons(),
                  problem.tuning().neuron_type.name(), problem.dimensions(),
                  problem.dimensions() == 1 ? "" : "s",
                  decoded_object.synapse ? "through " + decoded_object.synapse.to_string()
                                         : "with no synapse")};
  for (const SolverCandidate& candidate : options.solvers) {
    target_comparison.scores.push_back(
        {candidate.name.empty() ? candidate.solver.to_string() : candidate.name});
  }
  return target_comparison;
}

/// Adds `offset` to the explicit seeds of ensembles and connections. Otherwise such an object would
/// draw the same sample for every model seed.
std::shared_ptr<const Graph> offset_object_seeds(Graph graph, Index offset) {
  const auto offset_seeds = [offset](auto& objects) {
    for (Object& object : objects) {
      if (object.seed) {
        object.seed = static_cast<Index>(static_cast<std::uint64_t>(*object.seed) + offset);
      }
    }
  };
  offset_seeds(graph.ensembles);
  offset_seeds(graph.connections);
  return std::make_shared<const Graph>(std::move(graph));
}

void evaluate_solvers(SolverEvaluator& evaluator, const Object& object,
                      const CompareOptions& options, TargetComparison& target_comparison) {
  for (std::size_t i = 0; i < target_comparison.scores.size(); ++i) {
    Score& score = target_comparison.scores[i];
    try {
      if (!score.error) {
        evaluator.evaluate_solver(options.solvers[i].solver, score);
      }
    } catch (const ModelError& error) {
      score = {score.solver, error.with_context(object.path, object.origin.get()).faults().front()};
    }
  }
}

void evaluate_seed(const std::shared_ptr<const Graph>& graph, Index seed,
                   const CompareOptions& options, ThreadPool& pool, SpikeNoiseCache& noise_cache,
                   std::vector<TargetComparison>& target_comparisons) {
  const std::vector<DecodedObject> decoded_objects = find_decoded_objects(*graph);
  if (!target_comparisons.empty() && target_comparisons.size() != decoded_objects.size()) {
    throw ModelError(ErrorCode::conflict,
                     fmt::format("the model has {} decoded connections and probes with seed {}, "
                                 "expected {}; the decoded objects must be the same for every seed",
                                 decoded_objects.size(), seed, target_comparisons.size()));
  }
  const SolveContext context(pool);
  const double dt = graph->settings.dt;
  for (std::size_t i = 0; i < decoded_objects.size(); ++i) {
    const auto& [kind, id, ensemble, synapse] = decoded_objects[i];
    const Tuning tuning = sample_tuning(graph->ensembles[ensemble], seed);
    const DecodingProblem problem = make_decoding_problem(*graph, kind, id, tuning, seed, context);
    if (i == target_comparisons.size()) {
      target_comparisons.push_back(
          make_target_comparison(*graph, decoded_objects[i], problem, options));
    }
    SpikeNoise& noise = noise_cache
                            .try_emplace({tuning.neuron_type.key(), synapse.key(), dt},
                                         tuning.neuron_type, synapse, dt)
                            .first->second;
    SolverEvaluator evaluator(graph, seed, {kind, id}, problem, noise);
    evaluate_solvers(evaluator, graph->get_object(kind, id), options, target_comparisons[i]);
  }
}

void reject_always_failing_solvers(const std::vector<TargetComparison>& target_comparisons) {
  for (std::size_t i = 0; i < target_comparisons.front().scores.size(); ++i) {
    const auto get_solver_error = [i](const TargetComparison& target_comparison) {
      return target_comparison.scores[i].error;
    };
    if (std::all_of(target_comparisons.begin(), target_comparisons.end(), get_solver_error)) {
      throw ModelError(get_solver_error(target_comparisons.front()).value_or(Diagnostic()));
    }
  }
}

void compute_win_fractions(TargetComparison& target_comparison, Index seed_count) {
  for (Index seed = 0; seed < seed_count; ++seed) {
    std::vector<Score*> best_scores;
    for (Score& score : target_comparison.scores) {
      if (score.error) {
        continue;
      }
      if (best_scores.empty() ||
          score.spiking_rmse[seed] < best_scores.front()->spiking_rmse[seed]) {
        best_scores = {&score};
      } else if (score.spiking_rmse[seed] == best_scores.front()->spiking_rmse[seed]) {
        best_scores.push_back(&score);
      }
    }
    for (Score* best_score : best_scores) {
      best_score->win_fraction += 1 / static_cast<double>(best_scores.size());
    }
  }
  for (Score& score : target_comparison.scores) {
    score.win_fraction /= static_cast<double>(seed_count);
  }
}

} // namespace

Comparison compare_solvers(const std::function<Network(Index)>& model, Index first_seed,
                           const CompareOptions& options) {
  check_options(options, first_seed);
  ThreadPool pool(options.threads);
  SpikeNoiseCache noise_cache;
  Comparison comparison;
  for (Index seed_offset = 0; seed_offset < options.seeds; ++seed_offset) {
    const std::shared_ptr<const Graph> graph =
        offset_object_seeds(*model(first_seed + seed_offset).graph(), seed_offset);
    validate(*graph);
    evaluate_seed(graph, first_seed + seed_offset, options, pool, noise_cache, comparison.targets);
    reject_always_failing_solvers(comparison.targets);
    if (options.progress) {
      options.progress(seed_offset + 1);
    }
  }
  for (TargetComparison& target_comparison : comparison.targets) {
    compute_win_fractions(target_comparison, options.seeds);
  }
  return comparison;
}

Comparison compare_solvers(const Network& model, const CompareOptions& options) {
  return compare_solvers([&](Index /*seed*/) { return model; }, model.graph()->settings.seed,
                         options);
}

} // namespace nef
