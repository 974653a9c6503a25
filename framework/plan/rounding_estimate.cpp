#include "framework/plan/rounding_estimate.hpp"

#include <nef/expression.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>

namespace nef {
namespace {

/// The relative error of one term of a float dot product. It allows for the rounding of the weight,
/// of the input or the few operations that computed it, and of the partial sums.
constexpr double term_roundoff = 8 * unit_roundoff;

double get_square(double value) { return value * value; }
double get_term_variance(double value) { return get_square(term_roundoff * value); }

double get_dot_product(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

double get_max_magnitude(std::span<const double> values) {
  return std::transform_reduce(
      values.begin(), values.end(), 0.0, [](double a, double b) { return std::max(a, b); },
      [](double value) { return std::abs(value); });
}

/// Computes the rates at a point along one neuron's encoder, so that even a sparse code responds. A
/// higher `sample` selects a later neuron, and a point nearer the origin.
std::vector<double> get_sample_rates(const Tuning& tuning, bool has_input, Index sample) {
  constexpr Index count = RoundingEstimate::sample_count;
  std::vector<double> currents(std::from_range, tuning.bias.values());
  const ConstRows encoders = tuning.encoders.matrix();
  const std::span<const double> direction = encoders[sample * encoders.rows / count];
  const double length = std::sqrt(get_dot_product(direction, direction));
  if (has_input && length > 0) {
    const double scale = (1 - static_cast<double>(sample) / count) / length;
    const std::span<const double> gains = tuning.gain.values();
    for (Index i = 0; i < encoders.rows; ++i) {
      currents[i] += gains[i] * scale * get_dot_product(encoders[i], direction);
    }
  }
  tuning.neuron_type->rates(currents, currents);
  return currents;
}

} // namespace

RoundingEstimate::RoundingEstimate(const Plan& plan)
    : plan_(plan), values_(plan.frame_size), variances_(plan.frame_size) {
  for (const Signal& signal : plan.signals) {
    if (signal.constant.has_value() && signal.offset != invalid_index) {
      std::ranges::copy(signal.constant.values(), values_.begin() + signal.offset);
    }
  }
}

std::span<double> RoundingEstimate::get_values(const SignalSlice& slice) {
  return std::span(values_).subspan(plan_.get_offset(slice.signal) + slice.start, slice.size);
}

std::span<double> RoundingEstimate::get_variances(const SignalSlice& slice) {
  return std::span(variances_).subspan(plan_.get_offset(slice.signal) + slice.start, slice.size);
}

std::vector<double> RoundingEstimate::get_currents(const Operation& operation) {
  const NeuronOp& neurons = *operation.as<NeuronOp>();
  const Tuning& tuning = plan_.tunings[operation.owner.id];
  const ConstRows encoders = tuning.encoders.matrix();
  std::vector<double> currents(std::from_range, tuning.bias.values());
  for (Index i = 0; neurons.in && i < encoders.rows; ++i) {
    currents[i] +=
        tuning.gain[i] / tuning.radius * get_dot_product(encoders[i], get_values(neurons.in));
  }
  if (neurons.current) {
    std::ranges::transform(currents, get_values(neurons.current), currents.begin(), std::plus());
  }
  return currents;
}

double RoundingEstimate::get_value_norm(const SignalSlice& slice) const {
  const auto values =
      std::span(values_).subspan(plan_.get_offset(slice.signal) + slice.start, slice.size);
  return std::sqrt(get_dot_product(values, values));
}

double RoundingEstimate::get_error_norm(const SignalSlice& slice) const {
  const auto first = variances_.begin() + plan_.get_offset(slice.signal) + slice.start;
  return std::sqrt(std::reduce(first, first + slice.size));
}

bool RoundingEstimate::evaluate_neurons(const Operation& operation,
                                        std::span<const double> peak_rates, bool is_single,
                                        Index sample) {
  const NeuronOp& neurons = *operation.as<NeuronOp>();
  const Tuning& tuning = plan_.tunings[operation.owner.id];
  const std::vector<double> rates =
      get_sample_rates(tuning, neurons.represented_input || neurons.current, sample);
  // Peak rates bound the error at every point, and not only at this sample.
  std::vector<double> variances(rates.size());
  if (is_single) {
    std::ranges::transform(peak_rates, variances.begin(), get_term_variance);
  }
  bool in_range = true;
  for (const NeuronOp::DecodedOutput& decode : neurons.decoded_outputs) {
    // The first partial sum gets the total, and the others stay 0.
    in_range &=
        multiply_by_matrix(decode.decoders.matrix(), rates, variances, get_full_slice(decode.out));
  }
  for (const NeuronOp::ExportedVariable& exported : neurons.exported_variables) {
    const SignalSlice out = get_full_slice(exported.out);
    if (exported.name == "output") {
      std::ranges::copy(rates, get_values(out).begin());
      // All spikes have one height, so its rounding error is a common factor that cannot grow.
      if (!tuning.neuron_type->spiking()) {
        std::ranges::copy(variances, get_variances(out).begin());
      }
    }
  }
  return in_range;
}

bool RoundingEstimate::evaluate_map(const Operation& operation, bool is_single, Index sample) {
  if (const auto* transform = operation.as<TransformOp>()) {
    return apply_transform(*transform, is_single, sample);
  }
  if (const auto* product = operation.as<MatrixOp>()) {
    const std::span<const double> inputs = get_values(product->in);
    std::vector<double> variances(std::from_range, get_variances(product->in));
    for (std::size_t i = 0; is_single && i < inputs.size(); ++i) {
      variances[i] += get_term_variance(inputs[i]);
    }
    return multiply_by_matrix(plan_.matrices[product->matrix].values.matrix(), inputs, variances,
                              get_full_slice(product->out)) &&
           is_in_float_range(get_max_magnitude(inputs));
  }
  if (const auto* sum = operation.as<SumOp>()) {
    evaluate_sum(*sum);
  } else if (const auto* scale = operation.as<ScaleOp>()) {
    const SignalSlice out = get_full_slice(scale->out);
    std::ranges::transform(get_values(scale->in), scale->factors.values(), get_values(out).begin(),
                           std::multiplies());
    std::ranges::transform(
        get_variances(scale->in), scale->factors.values(), get_variances(out).begin(),
        [](double variance, double factor) { return variance * get_square(factor); });
  } else if (const auto* filter = operation.as<FilterOp>()) {
    std::ranges::copy(get_values(filter->in), get_values(get_full_slice(filter->out)).begin());
    std::ranges::copy(get_variances(filter->in),
                      get_variances(get_full_slice(filter->out)).begin());
  }
  return true;
}

void RoundingEstimate::evaluate_source(const Operation& operation, bool needs_scale, Index sample) {
  const auto* function = operation.as<FunctionOp>();
  if (needs_scale && function != nullptr && evaluate_expression(*function, sample)) {
    return;
  }
  for (const Index signal : operation.get_outputs()) {
    fill_synthetic_values(get_full_slice(signal), 1, operation.owner, sample);
  }
}

/// Evaluates `sum`. For a first-order filter, whose last term is its own previous output, computes
/// the steady state.
void RoundingEstimate::evaluate_sum(const SumOp& sum) {
  const std::span<double> values = get_values(get_full_slice(sum.out));
  const std::span<double> variances = get_variances(get_full_slice(sum.out));
  std::ranges::fill(values, 0);
  std::ranges::fill(variances, 0);
  const bool has_decay = !sum.terms.empty() && sum.terms.back().source.signal == sum.out &&
                         std::abs(sum.terms.back().scale) < 1;
  const double gain = has_decay ? 1 / (1 - sum.terms.back().scale) : 1;
  for (const SignalTerm& term : sum.terms) {
    if (term.source.signal == sum.out) {
      continue;
    }
    const std::span<const double> term_values = get_values(term.source);
    const std::span<const double> term_variances = get_variances(term.source);
    for (Index i = 0; i < term.source.size; ++i) {
      values[term.offset + i] += gain * term.scale * term_values[i];
      variances[term.offset + i] += get_square(gain * term.scale) * term_variances[i];
    }
  }
}

bool RoundingEstimate::multiply_by_matrix(ConstRows weights, std::span<const double> inputs,
                                          std::span<const double> variances,
                                          const SignalSlice& out) {
  bool in_range = true;
  for (Index row = 0; row < weights.rows; ++row) {
    const std::span<const double> entries = weights[row];
    get_values(out)[row] = get_dot_product(entries, inputs);
    get_variances(out)[row] = std::transform_reduce(
        entries.begin(), entries.end(), variances.begin(), 0.0, std::plus(),
        [](double weight, double variance) { return get_square(weight) * variance; });
    in_range = in_range && is_in_float_range(get_max_magnitude(entries));
  }
  return in_range;
}

/// Approximates `transform` by one matrix row that contains its weights, because building its
/// operator would cost as much as building its task. If the weights sum to nearly 0, as those of a
/// difference stencil do, then the output is small relative to the rounding error of an input with
/// an offset. Spikes have no offset.
bool RoundingEstimate::apply_transform(const TransformOp& transform, bool is_single, Index sample) {
  const std::span<const double> weights = transform.weights.values();
  const double weight_scale = get_max_magnitude(weights);
  const double input_scale = get_max_magnitude(get_values(transform.in));
  const double norm = std::sqrt(get_dot_product(weights, weights));
  const double total = std::abs(std::reduce(weights.begin(), weights.end()));
  const double offset_gain =
      total >= norm || plan_.signals[transform.in.signal].is_sparse ? 1 : total / norm;
  const double input_variance = get_max_magnitude(get_variances(transform.in)) +
                                (is_single ? get_term_variance(input_scale) : 0);
  const SignalSlice out = get_full_slice(transform.out);
  fill_synthetic_values(out, weight_scale * input_scale * offset_gain,
                        plan_.signals[out.signal].owner, sample);
  std::ranges::fill(get_variances(out), get_square(weight_scale) * input_variance);
  return is_in_float_range(weight_scale) && is_in_float_range(input_scale);
}

/// Evaluates `function`, and returns true, if it is an Expression with a finite, nonzero value at
/// the sample's time. Other functions are user code, which only the simulation may call.
bool RoundingEstimate::evaluate_expression(const FunctionOp& function, Index sample) {
  constexpr double steps_per_sample = 101;
  if (function.function.as<Expression>() == nullptr) {
    return false;
  }
  const double dt = plan_.dt;
  const std::array time{steps_per_sample * static_cast<double>(sample + 1) * dt};
  const bool has_time = plan_.signals[function.out].owner.kind == Kind::node;
  const Index size_in = function.in.size;
  const std::span<double> out = get_values(get_full_slice(function.out));
  const Index size_out = std::ssize(out);
  try {
    function.function->bind(size_in, size_out, dt)
        ->evaluate(std::span(time).first(has_time ? 1 : 0),
                   {function.in ? get_values(function.in).data() : nullptr, 1, size_in, size_in},
                   {out.data(), 1, size_out, size_out});
  } catch (const ModelError&) {
    return false; // The run may never reach this time or input.
  }
  return std::ranges::all_of(out, [](double value) { return std::isfinite(value); }) &&
         get_max_magnitude(out) > 0;
}

void RoundingEstimate::fill_synthetic_values(const SignalSlice& out, double scale,
                                             const Owner& owner, Index sample) {
  constexpr double signal_to_offset = 0x1p-10;
  const std::span<double> values = get_values(out);
  Random(owner.id).at_step(sample).fill_uniform(values);
  for (double& value : values) {
    value = scale * (1 + signal_to_offset * (value - 0.5));
  }
}

} // namespace nef
