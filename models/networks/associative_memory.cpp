#include "models/networks/network_helpers.hpp"

#include "framework/core/size_limit.hpp"

#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

constexpr double inhibit_weight = -1.5;
constexpr Index max_items = scale_size_limit(500'000);

EnsembleOptions make_detector_options(const Distribution& intercepts,
                                      const Distribution& eval_points) {
  EnsembleOptions options = make_positive_encoder_options(intercepts);
  options.eval_points = eval_points;
  options.n_eval_points = 5000;
  return options;
}

/// Returns options for an ensemble whose intercepts are concentrated just above zero.
EnsembleOptions make_threshold_detector_options() {
  return make_detector_options(Exponential{.scale = 0.15, .high = 1}, Uniform{.low = 0, .high = 1});
}

void check_vectors(const Array& vectors, const char* key) {
  if (vectors.rank() != 2 || vectors.size() == 0) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} must be a list of rows, one for each item, not {}", key,
                                 format_shape(vectors.shape())),
                     key);
  }
  if (vectors.rows() > max_items) {
    throw ModelError(
        ErrorCode::limit_exceeded,
        fmt::format("{} may have at most {} rows, not {}", key, max_items, vectors.rows()), key);
  }
}

/// Returns `values` as a vector of size `count`, broadcasting a scalar. Throws ModelError for any
/// other size.
Array broadcast_values(const Array& values, Index count, const char* key) {
  if (values.rank() == 0 && values.has_value()) {
    return Array::filled({count}, values[0]);
  }
  if (values.size() != count) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("{} must be a number or {}, not {}", key, format_shape({count}),
                                 format_shape(values.shape())),
                     key);
  }
  return values.reshape({count});
}

/// Rejects a non-default parameter of a feature that is disabled.
void check_feature_parameters(AssociativeMemory memory) {
  AssociativeMemory defaults;
  const Parameters parameters = Parameters::from_object(memory);
  const Parameters default_parameters = Parameters::from_object(defaults);
  const auto require_feature = [&](const char* key, const char* feature, bool is_enabled) {
    const std::string value = parameters.find(key)->format_value();
    if (!is_enabled && value != default_parameters.find(key)->format_value()) {
      throw ModelError(ErrorCode::conflict,
                       fmt::format("{0} = {1} has no effect without {2}; set {2}, or remove {0}",
                                   key, value, feature),
                       key);
    }
  };
  require_feature("wta_inhibit_scale", "wta", memory.wta);
  require_feature("wta_inhibit_synapse", "wta", memory.wta);
  require_feature("min_activation_value", "default_output_vector",
                  memory.default_output_vector.has_value());
  require_feature("threshold_inhibit_scale", "threshold_outputs", memory.threshold_outputs);
}

/// Validates `memory`, and returns it with every array broadcast to its full shape.
AssociativeMemory normalize_memory_parameters(AssociativeMemory memory) {
  if (!memory.output_vectors.has_value()) {
    memory.output_vectors = memory.input_vectors;
  }
  check_vectors(memory.input_vectors, "input_vectors");
  check_vectors(memory.output_vectors, "output_vectors");
  const Index item_count = memory.input_vectors.rows();
  if (memory.output_vectors.rows() != item_count) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("output_vectors must have a row for each of the {} input vectors, "
                                 "not {} rows",
                                 item_count, memory.output_vectors.rows()),
                     "output_vectors");
  }
  memory.threshold = broadcast_values(memory.threshold, item_count, "threshold");
  memory.input_scales = broadcast_values(memory.input_scales, item_count, "input_scales");
  if (memory.default_output_vector.has_value()) {
    memory.default_output_vector = broadcast_values(
        memory.default_output_vector, memory.output_vectors.cols(), "default_output_vector");
  }
  return memory;
}

class MemoryBuilder {
public:
  MemoryBuilder(const AssociativeMemory& memory, Network& network)
      : memory_(memory), network_(network), item_count_(memory.input_vectors.rows()),
        bias_(network.node("bias_node", 1.0)) {
    if (memory.inhibitable) {
      inhibit_ = network.passthrough("inhibit", 1);
    }
  }

  void build() {
    Node utilities = add_items();
    if (memory_.threshold_outputs) {
      utilities = add_thresholds(utilities);
    }
    const Node output = network_.passthrough("output", memory_.output_vectors.cols());
    add_connection(network_, utilities, output, memory_.output_vectors.transpose());
    if (memory_.default_output_vector.has_value()) {
      add_default_output(utilities, output);
    }
  }

private:
  EnsembleGroup add_ensemble_group(const char* name, const EnsembleOptions& ensemble) {
    return {network_.network(name),
            {.n_neurons = memory_.n_neurons, .n_ensembles = item_count_, .ensemble = ensemble}};
  }

  void make_inhibitable(const Endpoint& target) {
    if (inhibit_) {
      add_connection(network_, *inhibit_, target, inhibit_weight);
    }
  }

  Node add_items() {
    Array keys = memory_.input_vectors;
    Array offsets = memory_.threshold;
    for (Index item = 0; item < item_count_; ++item) {
      for (double& value : keys.edit_matrix()[item]) {
        value *= memory_.input_scales[item];
      }
      offsets.edit()[item] *= -1;
    }
    const Node similarities = network_.passthrough("elem_input", item_count_);
    add_connection(network_, network_.passthrough("input", keys.cols()), similarities, keys);
    make_inhibitable(similarities);

    EnsembleGroup items = add_ensemble_group("items", make_threshold_detector_options());
    add_connection(network_, similarities, items.get_input());
    add_connection(network_, bias_, items.get_input(), offsets);
    Node utilities = items.add_decoded_output("utility", "1 - exp(-15 * max(x, 0))");
    if (memory_.wta) {
      add_mutual_inhibition(network_, utilities, similarities, item_count_,
                            memory_.wta_inhibit_scale, memory_.wta_inhibit_synapse);
    }
    network_.port("elem_output", utilities);
    network_.port("utilities", utilities);
    return utilities;
  }

  /// Adds two inverting stages in series, which drive each utility toward 0 or 1.
  Node add_thresholds(Node signal) {
    const EnsembleOptions inverter =
        make_detector_options(Uniform{.low = 0.5, .high = 1}, Uniform{.low = 0.75, .high = 1.1});
    for (const char* name : {"thresh_bias", "thresh_ens"}) {
      EnsembleGroup stage = add_ensemble_group(name, inverter);
      add_connection(network_, bias_, stage.get_input(), 1);
      add_connection(network_, signal, stage.get_input(), -memory_.threshold_inhibit_scale,
                     inherit_synapse());
      signal = stage.add_decoded_output("output", make_threshold_function(0.5));
    }
    make_inhibitable(network_["thresh_ens.input"]);
    network_.port("thresholded_utilities", signal);
    return signal;
  }

  void add_default_output(const Node& utilities, const Node& output) {
    const Ensemble default_ensemble =
        network_.ensemble("default", memory_.n_neurons, 1, make_threshold_detector_options());
    add_connection(network_, bias_, default_ensemble);
    add_connection(network_, utilities, default_ensemble,
                   Array::filled({1, item_count_}, -1 / memory_.min_activation_value),
                   inherit_synapse());
    make_inhibitable(default_ensemble);
    network_.connect(default_ensemble, output,
                     {.function = make_threshold_function(0),
                      .transform = memory_.default_output_vector,
                      .synapse = none});
  }

  const AssociativeMemory& memory_;
  Network& network_;
  Index item_count_;
  Node bias_;
  std::optional<Node> inhibit_;
};

} // namespace

void AssociativeMemory::declare(Parameters& parameters) {
  parameters.add("input_vectors", input_vectors, "The keys, with one row per item.").required();
  parameters.add("output_vectors", output_vectors,
                 "The values, with one row per item. Defaults to input_vectors.");
  parameters.add("n_neurons", n_neurons, "The number of neurons per ensemble.").at_least(1);
  parameters.add("threshold", threshold,
                 "The minimum similarity that recalls an item: a number, or one per item.");
  parameters.add("input_scales", input_scales,
                 "The gain applied to the similarity: a number, or one per item.");
  parameters.add("inhibitable", inhibitable,
                 "Adds the port inhibit. An input of 1 there silences the memory.");
  parameters.add("wta", wta, "Winner-take-all: items inhibit each other.");
  parameters.add("wta_inhibit_scale", wta_inhibit_scale,
                 "The strength of the mutual inhibition. Requires wta.");
  parameters.add("wta_inhibit_synapse", wta_inhibit_synapse,
                 "The synapse of the mutual inhibition. Requires wta.");
  parameters.add("default_output_vector", default_output_vector,
                 "The output when no key matches the input.");
  parameters
      .add("min_activation_value", min_activation_value,
           "The total utility at which the default output is fully inhibited.")
      .above(0);
  parameters.add("threshold_outputs", threshold_outputs, "Recalls each item fully or not at all.");
  parameters.add("threshold_inhibit_scale", threshold_inhibit_scale,
                 "The steepness of the output threshold. Requires threshold_outputs.");
}

std::shared_ptr<const NetworkModel> AssociativeMemory::make() const {
  check_feature_parameters(*this);
  return make_network_model([memory = normalize_memory_parameters(*this)](Network& network) {
    MemoryBuilder(memory, network).build();
  });
}

} // namespace nef
