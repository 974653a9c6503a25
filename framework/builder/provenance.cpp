#include "framework/builder/provenance.hpp"

#include "framework/builder/saved_arrays.hpp"
#include "framework/builder/weights.hpp"
#include "framework/core/fingerprint.hpp"
#include "framework/kernels/submatrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <ranges>
#include <vector>

namespace nef {
namespace {

struct KeyFingerprint {
  KeyFingerprint(std::string_view name, const Fingerprint& value)
      : KeyFingerprint(name, value.to_array()) {}
  KeyFingerprint(std::string_view name, Array stored) : key(name), fingerprint(std::move(stored)) {}

  std::string_view key;
  Array fingerprint; ///< In the form of Fingerprint::to_array.
};

/// Stored as one row of (digest, projection) for each key, so new keys must be appended.
using KeyFingerprints = std::vector<KeyFingerprint>;

std::string get_fingerprints_key(const Graph& graph, DecoderConsumer consumer) {
  return consumer.kind == Kind::probe
             ? get_meta_key(graph.probes[consumer.id], "probe_fingerprints")
             : get_meta_key(graph.connections[consumer.id], "fingerprints");
}

/// Computes the neuron type's rates at fixed currents. A spiking type has the same curve as its
/// rate type, so either can load the other's parameters.
Array compute_rate_curve(const EnsembleData& ensemble) {
  constexpr std::array currents{-1.0, 0.5, 2.0, 5.0, 20.0};
  Array rates = Array::zeros({std::ssize(currents)});
  ensemble.options.neuron_type->rates(currents, rates.edit());
  return rates;
}

Fingerprint fingerprint_text(std::string_view text) { return Fingerprint().add_text(text); }

Fingerprint fingerprint_seed(const Object& object) {
  return object.seed
             ? fingerprint_text(fmt::format("{} {}", *object.seed, object.seed_owner_path_length))
             : Fingerprint();
}

Fingerprint fingerprint_port(const Graph& graph, const Port& port) {
  Fingerprint fingerprint = fingerprint_text(graph.get_object(port.kind, port.id).path);
  for (const Selection::Span& span : port.selection.get_spans()) {
    fingerprint.add_text(fmt::format("{}+{}", span.start, span.size));
  }
  return fingerprint;
}

KeyFingerprints fingerprint_ensemble(const EnsembleData& ensemble) {
  const EnsembleOptions& options = ensemble.options;
  const auto fingerprint_key = [&](std::string_view key, const Values& values, bool is_used,
                                   Index column_count = 1) -> KeyFingerprint {
    if (!is_used) {
      return {key, Fingerprint()};
    }
    // A scalar is broadcast, so that it has the same fingerprint as the equivalent array.
    const Draw draw{ensemble.n_neurons, column_count, ensemble.dimensions};
    return {key, ensemble.with_error_context([&] {
              return Fingerprint().add_values(
                  values.distribution() ? values : Values(values.materialize(draw, Random(), key)));
            })};
  };
  const bool has_gain = options.gain.has_value();
  return {{"seed", fingerprint_seed(ensemble)},
          {"normalize_encoders",
           fingerprint_text(options.normalize_encoders.value_or(true) ? "true" : "false")},
          fingerprint_key("encoders", options.encoders, true, ensemble.dimensions),
          fingerprint_key("gain", options.gain, has_gain),
          fingerprint_key("bias", options.bias, has_gain),
          fingerprint_key("max_rates", options.max_rates, !has_gain),
          fingerprint_key("intercepts", options.intercepts, !has_gain)};
}

/// Uses the function's values at the evaluation points, because a callback has no source text.
Array fingerprint_function(const BuiltModel& model, const DecodingJob& job, Index seed,
                           ThreadPool& pool) {
  const Target& target = job.targets.front();
  if (target.table.has_value()) {
    return Fingerprint().add_values(job.points.values).add_array(target.table).to_array();
  }
  if (!target.function) {
    return Fingerprint().to_array();
  }
  const DecoderConsumer consumer = job.consumers.front().front();
  if (const Array& stored = model.callback_fingerprints[consumer.id]; stored.has_value()) {
    return stored;
  }
  DecodingProblem problem =
      job.make_problem(*model.graph, model.ensembles[job.ensemble], seed, pool);
  return fingerprint_target(problem, problem.targets().front());
}

KeyFingerprints fingerprint_decoding(const BuiltModel& model, DecoderConsumer consumer, Index seed,
                                     ThreadPool& pool) {
  const Graph& graph = *model.graph;
  const DecodingJob job = make_decoding_job(graph, consumer);
  const EnsembleData& ensemble = graph.ensembles[job.ensemble];
  const bool has_table = job.targets.front().table.has_value();
  const Index point_count = job.points.values.array().rank() > 0
                                ? 0
                                : job.points.count.value_or(get_default_point_count(
                                      ensemble.n_neurons, ensemble.dimensions));
  // The function's fingerprint depends on the keys before it, so it is last.
  return {consumer.kind == Kind::probe
              ? KeyFingerprint{"target", fingerprint_port(graph, graph.probes[consumer.id].target)}
              : KeyFingerprint{"pre", fingerprint_port(graph, graph.connections[consumer.id].pre)},
          {"solver", job.solver.get_fingerprint()},
          {"eval_points", has_table ? Fingerprint() : Fingerprint().add_values(job.points.values)},
          {"n_eval_points", fingerprint_text(std::to_string(point_count))},
          {"scale_eval_points", fingerprint_text(job.points.scale ? "true" : "false")},
          {"function", fingerprint_function(model, job, seed, pool)}};
}

Fingerprint fingerprint_transform(const ConnectionData& connection) {
  const Values& values = connection.options.transform.values();
  if (values.distribution()) {
    const TransformShape shape = connection.get_transform_shape();
    return fingerprint_text(fmt::format("{}x{}", shape.size_out, shape.size_in)).add_values(values);
  }
  // The model's seed is not an edit, so a transform type is always sampled with seed 0.
  return Fingerprint().add_array(sample_transform(connection, 0));
}

/// Fingerprints the keys of `consumer`. `seed` selects the evaluation points at which a function is
/// compared.
KeyFingerprints fingerprint_consumer(const BuiltModel& model, DecoderConsumer consumer, Index seed,
                                     ThreadPool& pool) {
  if (consumer.kind == Kind::probe) {
    return fingerprint_decoding(model, consumer, seed, pool);
  }
  const ConnectionData& connection = model.graph->connections[consumer.id];
  KeyFingerprints fingerprints{{"seed", fingerprint_seed(connection)},
                               {"pre", fingerprint_text(connection.decoded ? "decoded" : "")}};
  if (connection.decoded) {
    fingerprints.append_range(fingerprint_decoding(model, consumer, seed, pool));
  }
  fingerprints.emplace_back("transform", fingerprint_transform(connection));
  fingerprints.emplace_back("post", connection.full_weights
                                        ? fingerprint_port(*model.graph, connection.post)
                                        : Fingerprint());
  return fingerprints;
}

Array pack_fingerprints(const KeyFingerprints& fingerprints) {
  std::vector<double> values;
  for (const auto& [key, fingerprint] : fingerprints) {
    values.append_range(fingerprint.values());
  }
  return Array::from({std::ssize(fingerprints), 2}, std::move(values));
}

std::optional<std::string> find_first_difference(const KeyFingerprints& fingerprints,
                                                 const Array& saved,
                                                 std::string_view ignored_key = {}) {
  for (Index row = 0; row < std::min(std::ssize(fingerprints), saved.size() / 2); ++row) {
    const auto& [key, fingerprint] = fingerprints[row];
    if (key != ignored_key &&
        !Fingerprint::matches(fingerprint.values(), saved.values().subspan(2 * row))) {
      return std::string(key);
    }
  }
  return {};
}

} // namespace

Array fingerprint_target(DecodingProblem& problem, const Target& target) {
  try {
    const Array& values = problem.target_values();
    const Range columns{target.first_output, target.first_output + target.size};
    return Fingerprint()
        .add_array(extract_columns(values.matrix(), {columns, values.cols()}))
        .to_array();
  } catch (const std::exception&) {
    // A solver that does not use these points must not fail on them.
    return fingerprint_text(target.function->text()).to_array();
  }
}

void fingerprint_callbacks(BuiltModel& model, ThreadPool& pool) {
  const Graph& graph = *model.graph;
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    const ConnectionData& connection = graph.connections[id];
    if (connection.decoded && is_opaque(connection.options.function)) {
      model.callback_fingerprints[id] = fingerprint_function(
          model, make_decoding_job(graph, {Kind::connection, id}), model.seed, pool);
    }
  }
}

NamedArrays compute_provenance(const BuiltModel& model) {
  const Graph& graph = *model.graph;
  NamedArrays arrays = compute_recipes(graph);
  for (const auto& [connection, built] : std::views::zip(graph.connections, model.connections)) {
    if (built.has_adapted_weights) { // A recipe would allow an edit to discard them.
      arrays.erase(get_meta_key(connection, "recipe"));
    }
  }
  for (const EnsembleData& ensemble : graph.ensembles) {
    if (!ensemble.direct) {
      arrays[get_meta_key(ensemble, "radius")] = ensemble.options.radius.value_or(1);
      arrays[get_meta_key(ensemble, "rate_curve")] = compute_rate_curve(ensemble);
      arrays[get_meta_key(ensemble, "fingerprints")] =
          pack_fingerprints(fingerprint_ensemble(ensemble));
    }
  }
  ThreadPool pool(1);
  const auto add_consumer = [&](DecoderConsumer consumer) {
    arrays[get_fingerprints_key(graph, consumer)] =
        pack_fingerprints(fingerprint_consumer(model, consumer, model.seed, pool));
  };
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    add_consumer({Kind::connection, id});
  }
  for (Index id = 0; id < std::ssize(graph.probes); ++id) {
    if (graph.probes[id].decoded) {
      add_consumer({Kind::probe, id});
    }
  }
  return arrays;
}

EditDetector::EditDetector(const BuiltModel& model, const NamedArrays& saved, ThreadPool& pool)
    : model_(model), saved_(saved), pool_(pool) {
  if (std::ranges::none_of(std::views::keys(saved),
                           [](const std::string& key) { return key.ends_with("/fingerprints"); })) {
    legacy_detector_.emplace(model, saved, pool);
  }
}

std::optional<std::string> EditDetector::find_edited_key(const EnsembleData& ensemble) const {
  const auto is_different = [&](std::string_view name, const Array& expected) {
    const auto is_close = [](double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b); };
    const Array saved = find_saved_array(saved_, get_meta_key(ensemble, name));
    return saved.has_value() && !std::ranges::equal(saved.values(), expected.values(), is_close);
  };
  if (is_different("radius", ensemble.options.radius.value_or(1))) {
    return "radius";
  }
  if (is_different("rate_curve", compute_rate_curve(ensemble))) {
    return "neuron_type";
  }
  if (legacy_detector_) {
    return legacy_detector_->find_edited_key(ensemble);
  }
  return find_first_difference(fingerprint_ensemble(ensemble),
                               find_saved_array(saved_, get_meta_key(ensemble, "fingerprints")));
}

std::optional<std::string> EditDetector::find_edited_key(DecoderConsumer consumer) const {
  if (legacy_detector_) {
    return legacy_detector_->is_edited(consumer) ? std::optional<std::string>("recipe")
                                                 : std::nullopt;
  }
  const Index seed = find_saved_seed(saved_, "meta/seed").value_or(0);
  const KeyFingerprints fingerprints = fingerprint_consumer(model_, consumer, seed, pool_);
  const Array saved = find_saved_array(saved_, get_fingerprints_key(*model_.graph, consumer));
  const auto edited_key = find_first_difference(fingerprints, saved);
  // A callback that gives different values on each call cannot be compared.
  const bool is_unreproducible =
      edited_key == "function" &&
      find_first_difference(fingerprint_consumer(model_, consumer, seed, pool_),
                            pack_fingerprints(fingerprints));
  return is_unreproducible ? find_first_difference(fingerprints, saved, "function") : edited_key;
}

bool EditDetector::was_plastic(const ConnectionData& connection) const {
  return saved_.contains(connection.path + "/weights") &&
         !saved_.contains(get_meta_key(connection, "recipe"));
}

} // namespace nef
