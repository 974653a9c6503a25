#include "framework/builder/decoding_jobs.hpp"

#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace nef {
namespace {

DecodingJob make_job_with_ensemble_points(const Graph& graph, const Port& port,
                                          const Solver& solver) {
  const EnsembleData& ensemble = graph.ensembles[port.id];
  return {.ensemble = port.id,
          .solver = solver,
          .points = {ensemble.options.eval_points, ensemble.options.n_eval_points},
          .points_owner = &ensemble};
}

DecodingJob make_decoding_job(const Graph& graph, const ProbeData& probe) {
  DecodingJob job = make_job_with_ensemble_points(graph, probe.target, probe.options.solver);
  job.targets = {{.selection = probe.target.selection, .owner = &probe}};
  return job;
}

DecodingJob make_decoding_job(const Graph& graph, const ConnectionData& connection) {
  const ConnectionOptions& options = connection.options;
  DecodingJob job = make_job_with_ensemble_points(graph, connection.pre, options.solver);
  job.targets = {{.function = options.function,
                  .selection = connection.pre.selection,
                  .table = options.table ? options.table->targets : Array(),
                  .size = connection.function_size,
                  .owner = &connection}};
  if (options.table || options.eval_points.has_value()) {
    job.points.values = options.table ? Values(options.table->points) : options.eval_points;
    job.points.scale = !options.table && options.scale_eval_points.value_or(true);
    job.points_owner = &connection;
  }
  return job;
}

bool have_same_eval_points(const DecodingJob& a, const DecodingJob& b) {
  const Array& explicit_points = a.points.values.array();
  return a.points_owner == b.points_owner ||
         (explicit_points.has_value() && a.points.scale == b.points.scale &&
          explicit_points == b.points.values.array());
}

/// Returns a deduplication key: targets with equal keys have equal values.
std::string make_target_key(const Target& target) {
  if (target.table.has_value()) {
    return "table " + target.owner->path;
  }
  std::string key;
  for (const Selection::Span& span : target.selection.get_spans()) {
    key += fmt::format("{}+{},", span.start, span.size);
  }
  return target.function ? key + "function " + target.function->key() : key;
}

} // namespace

bool DecodingJob::has_listed_points() const {
  const Distribution& distribution = points.values.distribution();
  return distribution ? distribution.name() == Samples::about.name : points.values.has_value();
}

DecodingProblem DecodingJob::make_problem(const Graph& graph, const Tuning& tuning, Index seed,
                                          SolveContext context) const {
  // Several connections may share explicit points, so such a job uses the ensemble's random stream.
  const Object& random_stream_owner =
      points.values.distribution() ? *points_owner : graph.ensembles[ensemble];
  context.dt = graph.settings.dt;
  return {tuning, targets, points, std::move(context),
          random_stream_owner.make_random_stream(seed)};
}

std::vector<std::vector<DecoderConsumer>> group_consumers_by_ensemble(const Graph& graph) {
  std::vector<std::vector<DecoderConsumer>> consumers(graph.ensembles.size());
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    if (graph.connections[id].decoded) {
      consumers[graph.connections[id].pre.id].push_back({Kind::connection, id});
    }
  }
  for (Index id = 0; id < std::ssize(graph.probes); ++id) {
    if (graph.probes[id].decoded) {
      consumers[graph.probes[id].target.id].push_back({Kind::probe, id});
    }
  }
  return consumers;
}

DecodingJob make_decoding_job(const Graph& graph, DecoderConsumer consumer) {
  DecodingJob job = consumer.kind == Kind::probe
                        ? make_decoding_job(graph, graph.probes[consumer.id])
                        : make_decoding_job(graph, graph.connections[consumer.id]);
  job.consumers = {{consumer}};
  return job;
}

std::vector<DecodingJob> make_merged_jobs(const Graph& graph,
                                          const std::vector<DecoderConsumer>& consumers) {
  std::vector<DecodingJob> jobs;
  std::vector<std::unordered_map<std::string, Index>> target_indices;
  for (const DecoderConsumer consumer : consumers) {
    DecodingJob consumer_job = make_decoding_job(graph, consumer);
    const std::string key = make_target_key(consumer_job.targets.front());
    const auto job = std::ranges::find_if(jobs, [&](const DecodingJob& other) {
      return other.solver.key() == consumer_job.solver.key() &&
             have_same_eval_points(other, consumer_job);
    });
    if (job == jobs.end()) {
      jobs.push_back(std::move(consumer_job));
      target_indices.push_back({{key, 0}});
      continue;
    }
    const auto [entry, is_new] =
        target_indices[job - jobs.begin()].try_emplace(key, std::ssize(job->targets));
    if (is_new) {
      job->targets.push_back(std::move(consumer_job.targets.front()));
      job->consumers.emplace_back();
    }
    job->consumers[entry->second].push_back(consumer);
  }
  return jobs;
}

DecodingProblem make_decoding_problem(const Graph& graph, Kind kind, Index id, const Tuning& tuning,
                                      Index seed, SolveContext context) {
  const auto is_decoded = [id](const auto& objects) {
    return id >= 0 && id < std::ssize(objects) && objects[id].decoded;
  };
  if (!(kind == Kind::probe && is_decoded(graph.probes)) &&
      !(kind == Kind::connection && is_decoded(graph.connections))) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("kind and id = {} must identify a connection or probe that "
                                 "decodes neurons; other objects have no decoding problem",
                                 id));
  }
  return make_decoding_job(graph, DecoderConsumer{kind, id})
      .make_problem(graph, tuning, seed, std::move(context));
}

} // namespace nef
