#include "framework/builder/saved_parameters.hpp"

#include "framework/builder/error_collection.hpp"
#include "framework/builder/provenance.hpp"
#include "framework/builder/weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace nef {
namespace {

constexpr std::string_view probe_prefix = "probes/";
constexpr std::string_view mismatch_hint = "load parameters that were saved from this model";

std::string make_parameter_key(const Object& object, std::string_view name) {
  return fmt::format("{}/{}", object.path, name);
}

std::string make_probe_decoders_key(const ProbeData& probe) {
  return std::string(probe_prefix) + make_parameter_key(probe, "decoders");
}

/// Returns whether `key` is allowed in a checkpoint even if no object loads it.
bool is_auxiliary_key(std::string_view key) {
  // A parameter key has one slash. State, probe and provenance keys have more.
  return std::ranges::count(key, '/') > 1 || key.starts_with("meta/") ||
         key.ends_with("/scaled_encoders");
}

/// Looks up and validates saved arrays, and collects the errors.
class ParameterLoader {
public:
  explicit ParameterLoader(const NamedArrays& saved) : saved_(saved) {}

  bool has_key(const std::string& key) const { return saved_.contains(key); }

  Array load_array(const Object& object, const std::string& key, const Shape& shape) {
    const auto found = saved_.find(key);
    consumed_keys_.insert(key);
    if (found == saved_.end()) {
      add_error(ErrorCode::checkpoint_mismatch, object,
                fmt::format("the saved parameters have no array '{}'", key));
      return {};
    }
    if (!found->second.has_value() || found->second.shape() != shape) {
      add_error(ErrorCode::checkpoint_mismatch, object,
                fmt::format("the saved '{}' is {}, expected {}", key,
                            format_shape(found->second.shape()), format_shape(shape)));
    }
    return found->second;
  }

  Array load_finite_array(const Object& object, const std::string& key, const Shape& shape) {
    Array array = load_array(object, key, shape);
    if (array.has_value() && !array.is_finite()) {
      add_error(ErrorCode::not_finite, object,
                fmt::format("the saved '{}' contains values that are not finite", key));
    }
    return array;
  }

  /// Marks the saved arrays of `connection` as consumed, without loading them.
  void skip_connection(const ConnectionData& connection) {
    for (const char* name : {"decoders", "transform", "weights"}) {
      consumed_keys_.insert(make_parameter_key(connection, name));
    }
  }

  /// Records an error for the edited `key`, unless `object` already has an error.
  void reject_edit(const Object& object, const std::string& key, const std::string& cause) {
    if (rejected_paths_.insert(object.path).second) {
      diagnostics_.push_back(object.make_diagnostic(
          ErrorCode::checkpoint_mismatch,
          fmt::format("{}; undo the edit to {}, or run without the checkpoint", cause, key), key));
    }
  }

  void throw_errors() { throw_if_errors(std::exchange(diagnostics_, {})); }

  void finish() {
    for (const auto& entry : saved_) {
      const std::string& key = entry.first;
      const std::string path = key.substr(0, key.rfind('/'));
      if (!consumed_keys_.contains(key) && !is_auxiliary_key(key) &&
          rejected_paths_.insert(path).second) {
        diagnostics_.push_back(
            {.code = ErrorCode::checkpoint_mismatch,
             .message = fmt::format("the saved '{}' matches no parameter of the model; {}", key,
                                    mismatch_hint),
             .object = path});
      }
    }
    throw_errors();
  }

private:
  /// Records an error, unless `object` already has one.
  void add_error(ErrorCode code, const Object& object, const std::string& cause) {
    if (rejected_paths_.insert(object.path).second) {
      diagnostics_.push_back(
          object.make_diagnostic(code, fmt::format("{}; {}", cause, mismatch_hint)));
    }
  }

  const NamedArrays& saved_;
  std::set<std::string> consumed_keys_;
  std::set<std::string> rejected_paths_;
  std::vector<Diagnostic> diagnostics_;
};

std::string describe_tuning_edit(const EnsembleData& ensemble, const std::string& key) {
  if (key == "radius") {
    return fmt::format("radius = {} does not match the checkpoint's radius",
                       ensemble.options.radius.value_or(1));
  }
  if (key == "neuron_type") {
    return fmt::format(
        "the rate curve of neuron_type = {} does not match the checkpoint's rate curve",
        ensemble.options.neuron_type.to_string());
  }
  return fmt::format("the ensemble's neurons were saved with a different value of {}", key);
}

Tuning load_tuning(ParameterLoader& loader, const EditDetector& detector,
                   const EnsembleData& ensemble) {
  Tuning tuning{.neuron_type = ensemble.options.neuron_type,
                .radius = ensemble.options.radius.value_or(1)};
  if (ensemble.direct) {
    return tuning;
  }
  const Index n_neurons = ensemble.n_neurons;
  tuning.encoders = loader.load_finite_array(ensemble, make_parameter_key(ensemble, "encoders"),
                                             {n_neurons, ensemble.dimensions});
  tuning.gain =
      loader.load_finite_array(ensemble, make_parameter_key(ensemble, "gain"), {n_neurons});
  tuning.bias =
      loader.load_finite_array(ensemble, make_parameter_key(ensemble, "bias"), {n_neurons});
  // max_rates and intercepts are informational and need not be finite: a neuron with zero gain has
  // no intercept.
  tuning.max_rates =
      loader.load_array(ensemble, make_parameter_key(ensemble, "max_rates"), {n_neurons});
  tuning.intercepts =
      loader.load_array(ensemble, make_parameter_key(ensemble, "intercepts"), {n_neurons});
  if (const auto key = detector.find_edited_key(ensemble)) {
    loader.reject_edit(ensemble, *key, describe_tuning_edit(ensemble, *key));
  }
  return tuning;
}

BuiltConnection load_connection(ParameterLoader& loader, const ConnectionData& connection,
                                Index seed) {
  const LearningShape shape = connection.weight_shape;
  if (const std::string key = make_parameter_key(connection, "weights"); loader.has_key(key)) {
    return {.weights = loader.load_finite_array(connection, key, {shape.rows, shape.cols})};
  }
  BuiltConnection built;
  if (connection.decoded) {
    built.decoders =
        loader.load_finite_array(connection, make_parameter_key(connection, "decoders"),
                                 {connection.function_size, shape.cols});
  }
  built.transform =
      loader.load_finite_array(connection, make_parameter_key(connection, "transform"),
                               sample_transform(connection, seed).shape());
  return built;
}

} // namespace

void load_parameters(BuiltModel& model, const NamedArrays& saved, ThreadPool& pool) {
  const Graph& graph = *model.graph;
  ParameterLoader loader(saved);
  const EditDetector detector(model, saved, pool);
  for (std::size_t id = 0; id < graph.ensembles.size(); ++id) {
    model.ensembles[id] = load_tuning(loader, detector, graph.ensembles[id]);
  }
  loader.throw_errors(); // Comparing connections and probes requires valid tunings.
  for (Index id = 0; id < std::ssize(graph.connections); ++id) {
    const ConnectionData& connection = graph.connections[id];
    const auto key = detector.find_edited_key(DecoderConsumer{Kind::connection, id});
    if (!key) {
      model.connections[id] = load_connection(loader, connection, model.seed);
      model.connections[id].has_adapted_weights = detector.was_plastic(connection);
    } else if (detector.was_plastic(connection)) {
      loader.reject_edit(connection, *key,
                         fmt::format("the connection's learned, trainable or writable weights were "
                                     "saved with a different value of {}",
                                     *key));
    } else {
      loader.skip_connection(connection);
      model.connections[id].transform = sample_transform(connection, model.seed);
    }
  }
  for (Index id = 0; id < std::ssize(graph.probes); ++id) {
    const ProbeData& probe = graph.probes[id];
    if (probe.decoded && loader.has_key(make_probe_decoders_key(probe)) &&
        !detector.find_edited_key(DecoderConsumer{Kind::probe, id})) {
      model.probe_decoders[id] = loader.load_finite_array(
          probe, make_probe_decoders_key(probe),
          {probe.target.selection.size(), graph.ensembles[probe.target.id].n_neurons});
    }
  }
  loader.finish();
}

NamedArrays BuiltModel::collect_parameters() const {
  NamedArrays arrays;
  const auto add_array = [&](std::string key, const Array& array) {
    if (array.has_value()) {
      arrays.emplace(std::move(key), array);
    }
  };
  for (std::size_t id = 0; id < ensembles.size(); ++id) {
    const Object& ensemble = graph->ensembles[id];
    add_array(make_parameter_key(ensemble, "encoders"), ensembles[id].encoders);
    add_array(make_parameter_key(ensemble, "gain"), ensembles[id].gain);
    add_array(make_parameter_key(ensemble, "bias"), ensembles[id].bias);
    add_array(make_parameter_key(ensemble, "max_rates"), ensembles[id].max_rates);
    add_array(make_parameter_key(ensemble, "intercepts"), ensembles[id].intercepts);
  }
  for (std::size_t id = 0; id < connections.size(); ++id) {
    const Object& connection = graph->connections[id];
    add_array(make_parameter_key(connection, "decoders"), connections[id].decoders);
    add_array(make_parameter_key(connection, "transform"), connections[id].transform);
    add_array(make_parameter_key(connection, "weights"), connections[id].weights);
  }
  for (std::size_t id = 0; id < probe_decoders.size(); ++id) {
    add_array(make_probe_decoders_key(graph->probes[id]), probe_decoders[id]);
  }
  return arrays;
}

} // namespace nef
