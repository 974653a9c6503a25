#include <nef/decoding_problem.hpp>
#include <nef/graph.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace nef {
namespace {

/// Samples an ensemble's parameters, each from a separate random stream.
class EnsembleSampler {
public:
  EnsembleSampler(const EnsembleData& ensemble, Index seed)
      : ensemble_(ensemble), random_(ensemble.make_random_stream(seed)) {}

  Array sample_rows(const Values& values, std::string_view key, Index col_count) const {
    const Draw draw{ensemble_.n_neurons, col_count, ensemble_.dimensions};
    return values.materialize(draw, random_.child(key), key);
  }
  Array sample_vector(const Values& values, std::string_view key) const {
    return sample_rows(values, key, 1).reshape({ensemble_.n_neurons});
  }

private:
  const EnsembleData& ensemble_;
  Random random_;
};

void normalize_encoder_rows(Rows encoders) {
  for (Index neuron = 0; neuron < encoders.rows; ++neuron) {
    const std::span<double> row = encoders[neuron];
    const double norm = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    if (norm == 0 || !std::isfinite(norm)) {
      throw ModelError(norm == 0 ? ErrorCode::invalid_value : ErrorCode::not_finite,
                       fmt::format("cannot normalize {}-length encoders: row {} has norm {}; use a "
                                   "finite, nonzero vector, or set normalize_encoders to false",
                                   norm == 0 ? "zero" : "infinite", neuron, norm),
                       "encoders");
    }
    for (double& value : row) {
      value /= norm;
    }
  }
}

/// Rejects an invalid gain or bias from a user's neuron type. Built-in types validate max_rates and
/// intercepts themselves, with more specific messages.
void check_gain_bias(const Tuning& tuning) {
  for (Index neuron = 0; neuron < tuning.n_neurons(); ++neuron) {
    const double gain = tuning.gain[neuron];
    if (gain > 0 && std::isfinite(gain) && std::isfinite(tuning.bias[neuron])) {
      continue;
    }
    const double intercept = tuning.intercepts[neuron];
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("max_rates = {} and intercepts = {} give neuron {} a gain of {} "
                                 "and a bias of {}, expected finite values and gain > 0; choose "
                                 "intercepts below 1, and max_rates that {} can reach",
                                 tuning.max_rates[neuron], intercept, neuron, gain,
                                 tuning.bias[neuron], tuning.neuron_type.name()),
                     intercept >= 1 ? "intercepts" : "max_rates");
  }
}

Array to_per_neuron_array(std::vector<double> values, const Tuning& tuning) {
  if (std::ssize(values) != tuning.n_neurons()) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("neuron_type {} returned tuning parameters for {} neurons, "
                                 "expected n_neurons = {}; correct the type's implementation",
                                 tuning.neuron_type.name(), values.size(), tuning.n_neurons()),
                     "neuron_type");
  }
  return values;
}

void sample_neurons(const EnsembleData& ensemble, const EnsembleSampler& sampler, Tuning& tuning) {
  const EnsembleOptions& options = ensemble.options;
  tuning.encoders = sampler.sample_rows(options.encoders, "encoders", ensemble.dimensions);
  if (options.normalize_encoders.value_or(true)) {
    normalize_encoder_rows(tuning.encoders.edit_matrix());
  }
  if (options.gain.has_value()) {
    tuning.gain = sampler.sample_vector(options.gain, "gain");
    tuning.bias = sampler.sample_vector(options.bias, "bias");
    auto derived_parameters =
        tuning.neuron_type->rates_intercepts(tuning.gain.values(), tuning.bias.values());
    tuning.max_rates = to_per_neuron_array(std::move(derived_parameters.max_rates), tuning);
    tuning.intercepts = to_per_neuron_array(std::move(derived_parameters.intercepts), tuning);
    return;
  }
  tuning.max_rates = sampler.sample_vector(options.max_rates, "max_rates");
  tuning.intercepts = sampler.sample_vector(options.intercepts, "intercepts");
  auto derived_parameters =
      tuning.neuron_type->gain_bias(tuning.max_rates.values(), tuning.intercepts.values());
  tuning.gain = to_per_neuron_array(std::move(derived_parameters.gain), tuning);
  tuning.bias = to_per_neuron_array(std::move(derived_parameters.bias), tuning);
  check_gain_bias(tuning);
}

} // namespace

Tuning sample_tuning(const EnsembleData& ensemble, Index seed) {
  Tuning tuning{.neuron_type = ensemble.options.neuron_type,
                .radius = ensemble.options.radius.value_or(1)};
  if (!ensemble.direct) {
    ensemble.with_error_context(
        [&] { sample_neurons(ensemble, EnsembleSampler(ensemble, seed), tuning); });
  }
  return tuning;
}

} // namespace nef
