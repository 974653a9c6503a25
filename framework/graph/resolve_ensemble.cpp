#include "framework/graph/limits.hpp"
#include "framework/graph/resolve.hpp"

#include <fmt/core.h>

namespace nef {
namespace {

void check_sizes(EnsembleData& ensemble) {
  Parameters sizes;
  sizes.add("n_neurons", ensemble.n_neurons, "").at_least(1).at_most(max_signal_size);
  sizes.add("dimensions", ensemble.dimensions, "").at_least(1).at_most(max_signal_size);
  sizes.check();
}

/// Checks only the explicit options, because they override any conflicting default.
void check_tuning_conflict(const EnsembleOptions& own_options) {
  const bool has_gain_or_bias = own_options.gain.has_value() || own_options.bias.has_value();
  if (has_gain_or_bias &&
      (own_options.intercepts.has_value() || own_options.max_rates.has_value())) {
    const char* key = own_options.intercepts.has_value() ? "intercepts" : "max_rates";
    throw ModelError(ErrorCode::conflict,
                     fmt::format("{0} conflicts with gain and bias, which determine {0}; set "
                                 "either gain and bias, or max_rates and intercepts",
                                 key),
                     key);
  }
}

void check_tuning(const EnsembleData& ensemble) {
  const EnsembleOptions& options = ensemble.options;
  const Draw per_neuron_shape{.count = ensemble.n_neurons,
                              .ensemble_dimensions = ensemble.dimensions};
  if (options.gain.has_value() != options.bias.has_value()) {
    throw ModelError(ErrorCode::missing_value,
                     "gain and bias must be given together; or give max_rates and intercepts",
                     options.gain.has_value() ? "gain" : "bias");
  }
  options.encoders.check_shape({ensemble.n_neurons, ensemble.dimensions, ensemble.dimensions},
                               "encoders");
  if (options.gain.has_value()) {
    options.gain.check_shape(per_neuron_shape, "gain");
    options.bias.check_shape(per_neuron_shape, "bias");
  } else {
    options.intercepts.check_shape(per_neuron_shape, "intercepts");
    options.max_rates.check_shape(per_neuron_shape, "max_rates");
  }
  for (const StateVariable& variable : options.neuron_type->state()) {
    variable.initial.check_shape(per_neuron_shape, "initial_state");
  }
}

void check_eval_points(const EnsembleData& ensemble) {
  const Array& points = ensemble.options.eval_points.array();
  if (points.rank() == 0) {
    return;
  }
  const Index count = points.rank() == 1 && ensemble.dimensions > 1 ? 1 : points.rows();
  ensemble.options.eval_points.check_shape({std::max<Index>(count, 1), ensemble.dimensions},
                                           "eval_points");
  if (ensemble.options.n_eval_points.value_or(count) != count) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("n_eval_points = {}, but eval_points has {} points; remove n_eval_points",
                    *ensemble.options.n_eval_points, count),
        "n_eval_points");
  }
}

void check_noise(const EnsembleData& ensemble) {
  const Process& noise = ensemble.options.noise;
  if (!noise) {
    return;
  }
  const Index expected_size = ensemble.direct ? ensemble.dimensions : ensemble.n_neurons;
  const Index size = noise->size_out(0).value_or(expected_size);
  if (size != expected_size) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("noise has size {}, expected {} = {}{}", size,
                                 ensemble.direct ? "dimensions" : "n_neurons", expected_size,
                                 ensemble.direct ? " for a Direct ensemble" : ""),
                     "noise");
  }
}

} // namespace

void resolve(EnsembleData& ensemble, const Defaults& defaults) {
  EnsembleOptions& options = ensemble.options;
  check_sizes(ensemble);
  check_tuning_conflict(options);
  const bool has_own_trainable = !options.trainable.empty();
  options.inherit(defaults.ensemble);
  options.radius = options.radius.value_or(1);
  options.normalize_encoders = options.normalize_encoders.value_or(true);
  Parameters::from_object(options).check();
  if (!options.neuron_type) {
    throw ModelError(ErrorCode::missing_value,
                     "an ensemble needs a neuron_type; for no neurons, use Direct", "neuron_type");
  }
  ensemble.direct = options.neuron_type->direct();
  if (!ensemble.direct) {
    check_tuning(ensemble);
    check_eval_points(ensemble);
  } else if (has_own_trainable) {
    throw ModelError(ErrorCode::conflict,
                     fmt::format("trainable lists {}, which a Direct ensemble does not have; "
                                 "remove trainable, or choose another neuron_type",
                                 options.trainable.front()),
                     "trainable");
  }
  check_noise(ensemble);
}

Index get_checked_neuron_count(const EnsembleData& ensemble, const char* key) {
  if (ensemble.direct) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("{} is Direct and has no neurons; choose another neuron_type", ensemble.path),
        key);
  }
  return ensemble.n_neurons;
}

} // namespace nef
