#include <nef/options.hpp>

#include "framework/graph/limits.hpp"

namespace nef {
namespace {

template <class T> void apply_default(T& value, const T& default_value) {
  if (!value.has_value()) {
    value = default_value;
  }
}

template <class T>
void apply_default(std::optional<T>& value, const std::optional<T>& default_value) {
  if (!value) {
    value = default_value;
  }
}

void apply_default(std::string& text, const std::string& default_value) {
  if (text.empty()) {
    text = default_value;
  }
}

void declare_label(Parameters& parameters, std::string& label) {
  parameters.add("label", label, "A human-readable description.");
}

void declare_seed(Parameters& parameters, std::optional<Index>& seed) {
  parameters
      .add("seed", seed,
           "The seed for building this object, independent of the model's seed. Run-time noise is "
           "not affected.")
      .at_least(0)
      .at_most(max_seed);
}

} // namespace

void NodeOptions::declare(Parameters& parameters) {
  parameters.add("size_in", size_in, "The size of the node's input, x.")
      .at_least(0)
      .at_most(max_signal_size);
  parameters.add("size_out", size_out, "The size of the node's output, if it cannot be inferred.")
      .at_least(0)
      .at_most(max_signal_size);
  declare_label(parameters, label);
}

void EnsembleOptions::declare(Parameters& parameters) {
  parameters
      .add("radius", radius,
           "The maximum norm of the vectors that the ensemble represents accurately.")
      .above(0);
  parameters.add("encoders", encoders, "Each neuron's preferred direction.");
  parameters.add("intercepts", intercepts,
                 "The position along its encoder at which each neuron starts to fire, as a "
                 "fraction of the radius.");
  parameters.add("max_rates", max_rates, "Each neuron's rate at the radius, in hertz.");
  parameters.add("eval_points", eval_points,
                 "The points that decoders are fitted to, in units of the radius.");
  parameters.add("n_eval_points", n_eval_points, "The number of evaluation points to sample.")
      .at_least(1)
      .at_most(max_signal_size);
  parameters.add("neuron_type", neuron_type, "The neuron model.");
  parameters.add(
      "gain", gain,
      "Each neuron's gain. Set gain and bias together, instead of max_rates and intercepts.");
  parameters.add("bias", bias,
                 "Each neuron's bias current. Set gain and bias together, instead of max_rates and "
                 "intercepts.");
  parameters.add("noise", noise, "A process that is added to each neuron's current.");
  parameters.add("normalize_encoders", normalize_encoders,
                 "Whether to normalize the encoders to unit length.");
  parameters.add("trainable", trainable, "The parameters that training may change.")
      .one_of({"bias", "encoders"});
  declare_seed(parameters, seed);
  declare_label(parameters, label);
}

void EnsembleOptions::inherit(const EnsembleOptions& defaults) {
  apply_default(radius, defaults.radius);
  apply_default(encoders, defaults.encoders);
  // Explicit intercepts or max_rates take precedence over a default gain and bias.
  if (!intercepts.has_value() && !max_rates.has_value()) {
    apply_default(gain, defaults.gain);
    apply_default(bias, defaults.bias);
  }
  apply_default(intercepts, defaults.intercepts);
  apply_default(max_rates, defaults.max_rates);
  if (!eval_points.array().has_value()) {
    apply_default(n_eval_points, defaults.n_eval_points);
  }
  apply_default(eval_points, defaults.eval_points);
  apply_default(neuron_type, defaults.neuron_type);
  apply_default(noise, defaults.noise);
  apply_default(normalize_encoders, defaults.normalize_encoders);
  apply_default(seed, defaults.seed);
  apply_default(label, defaults.label);
  if (trainable.empty()) {
    trainable = defaults.trainable;
  }
}

void ConnectionOptions::declare(Parameters& parameters) {
  parameters.add("synapse", synapse, "The filter on the connection's output, or none.");
  parameters.add("solver", solver, "The solver that computes the decoders, if pre is an ensemble.");
  parameters.add("eval_points", eval_points,
                 "The points that decoders are fitted to, instead of the ensemble's eval_points.");
  parameters.add("scale_eval_points", scale_eval_points,
                 "Whether the connection's eval_points are multiplied by the radius.");
  parameters.add("trainable", trainable, "Whether training may change the connection's weights.");
  parameters.add("writable", writable,
                 "Whether the host may set the connection's weights during a run.");
  declare_seed(parameters, seed);
  declare_label(parameters, label);
}

void ConnectionOptions::inherit(const ConnectionOptions& defaults) {
  if (!function && !table) {
    function = defaults.function;
    table = defaults.table;
  }
  apply_default(transform, defaults.transform);
  apply_default(synapse, defaults.synapse);
  apply_default(solver, defaults.solver);
  if (learning_rule_type.list.empty()) {
    learning_rule_type = defaults.learning_rule_type;
  }
  if (!table) {
    apply_default(eval_points, defaults.eval_points);
  }
  apply_default(scale_eval_points, defaults.scale_eval_points);
  apply_default(trainable, defaults.trainable);
  apply_default(writable, defaults.writable);
  apply_default(seed, defaults.seed);
  apply_default(label, defaults.label);
}

void ProbeOptions::declare(Parameters& parameters) {
  parameters.add("attr", attr, "The attribute to record. The default is the target's output.");
  parameters.add("synapse", synapse, "The filter on the recorded signal.");
  parameters
      .add("sample_every", sample_every,
           "The sampling period, in seconds. The default is every step.")
      .above(0);
  parameters.add("solver", solver,
                 "The solver that computes the decoders, if the target is an ensemble.");
  parameters.add("record", record, "If false, only the latest value is kept, for a host to read.");
  declare_seed(parameters, seed);
  declare_label(parameters, label);
}

void ProbeOptions::inherit(const ProbeOptions& defaults) {
  apply_default(attr, defaults.attr);
  apply_default(synapse, defaults.synapse);
  apply_default(sample_every, defaults.sample_every);
  apply_default(solver, defaults.solver);
  apply_default(record, defaults.record);
  apply_default(seed, defaults.seed);
  apply_default(label, defaults.label);
}

void NetworkOptions::declare(Parameters& parameters) {
  declare_seed(parameters, seed);
  declare_label(parameters, label);
}

void Settings::declare(Parameters& parameters) {
  parameters.add("seed", seed, "The seed of all random number generation.")
      .at_least(0)
      .at_most(max_seed);
  parameters.add("dt", dt, "The time step, in seconds.").above(0);
  parameters.add("time", time, "The simulated duration of a command-line run, in seconds.")
      .at_least(0);
}

} // namespace nef
