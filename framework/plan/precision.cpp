// Chooses double precision for the operations whose error in single precision could exceed
// `relative_tolerance`. Rounding to float has a relative error of u = 2^-24, and four things
// magnify it:
//
// 1. State. Errors that add up over N steps reach N u, and a variable that relaxes over N steps
//    stalls that far from its target. Neuron types declare N through StateRounding.
// 2. Thresholds. A rate depends on the current minus the threshold, which may be far smaller than
//    the errors of either.
// 3. Feedback. A linear loop that loses a fraction e of its value on each pass magnifies errors
//    by 1 / e, and e may be 0. A loop through neurons with a concave rate curve, such as LIF's,
//    is limited by its decoding error instead.
// 4. Cancellation. The error of a sum is relative to its terms, which may far exceed the result.
//    RoundingEstimate propagates errors to each consumer of a value.
//
// Values near the ends of the float range need double precision too.
#include "framework/plan/precision.hpp"

#include "framework/core/digraph.hpp"
#include "framework/plan/rounding_estimate.hpp"

#include <nef/state_rounding.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace nef {
namespace {

constexpr double relative_tolerance = 1e-4;

/// The maximum entry count at which a matrix product is no faster in single precision.
constexpr Index max_small_matrix_size = 1024;

double get_norm(std::span<const double> values) {
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0));
}

/// The properties of a neuron type that the criteria use.
struct NeuronTraits {
  std::unique_ptr<NeuronDynamics> dynamics;
  std::optional<double> threshold;
  /// Whether the rate rises from the threshold with unbounded slope, and so is nowhere linear.
  bool is_concave = false;
};

NeuronTraits get_neuron_traits(const NeuronModel& type, double dt) {
  NeuronTraits traits{type.dynamics({.dt = dt}), type.threshold()};
  if (traits.threshold) {
    // Half the current gives half the rate of a rectifier, and 90% of that of a LIF.
    constexpr double excess = 0x1p-10;
    traits.is_concave =
        type.rate(*traits.threshold + excess) > 0.75 * type.rate(*traits.threshold + 2 * excess);
  }
  return traits;
}

/// The range of each neuron's current, which is its bias plus or minus its span, for inputs within
/// the radius or, onto the neurons, within 1.
struct OperatingRange {
  std::span<const double> biases;
  std::vector<double> spans;
  std::vector<double> peak_rates; ///< Magnitudes.
};

OperatingRange get_operating_range(const NeuronOp& neurons, const Tuning& tuning,
                                   const NeuronTraits& traits) {
  OperatingRange range{tuning.bias.values(), std::vector<double>(tuning.bias.size()), {}};
  const ConstRows encoders = tuning.encoders.matrix();
  for (Index i = 0; (neurons.represented_input || neurons.current) && i < encoders.rows; ++i) {
    range.spans[i] =
        std::abs(tuning.gain[i]) * (neurons.represented_input ? get_norm(encoders[i]) : 1);
  }
  const auto get_rates = [&](const auto& combine) {
    std::vector<double> rates(range.spans.size());
    std::ranges::transform(range.biases, range.spans, rates.begin(), combine);
    tuning.neuron_type->rates(rates, rates);
    std::ranges::transform(rates, rates.begin(), [](double rate) { return std::abs(rate); });
    return rates;
  };
  range.peak_rates = get_rates(std::plus());
  if (!traits.threshold) {
    std::ranges::transform(range.peak_rates, get_rates(std::minus()), range.peak_rates.begin(),
                           std::ranges::max);
  }
  return range;
}

/// Returns, for criterion 1, the relative error of the state of the slowest neuron that fires.
double get_state_error(const OperatingRange& range, const NeuronDynamics& dynamics) {
  const auto slowest = std::ranges::min_element(range.peak_rates, {}, [](double rate) {
    return rate > 0 ? rate : std::numeric_limits<double>::infinity();
  });
  const Index i = slowest - range.peak_rates.begin();
  return unit_roundoff *
         estimate_accumulation_steps(dynamics, range.biases[i] + range.spans[i], *slowest);
}

/// Returns the absolute error of the threshold. State that stalls below the threshold is equivalent
/// to a shifted threshold.
double get_threshold_error(const NeuronTraits& traits, double state_error) {
  return (unit_roundoff + state_error) * std::abs(traits.threshold.value_or(0));
}

/// Returns whether single precision satisfies criterion 2 over the operating range.
bool resolves_currents(const OperatingRange& range, const NeuronTraits& traits,
                       double state_error) {
  const double threshold_error = get_threshold_error(traits, state_error);
  std::size_t marginal_count = 0;
  for (std::size_t i = 0; i < range.spans.size(); ++i) {
    const double span = range.spans[i];
    const double error = threshold_error + unit_roundoff * (std::abs(range.biases[i]) + span);
    if (span > 0 && error > relative_tolerance * span) {
      return false;
    }
    const double peak_excess = traits.threshold ? range.biases[i] + span - *traits.threshold : 0;
    if (peak_excess > 0 && threshold_error > relative_tolerance * peak_excess) {
      return false;
    }
    marginal_count += peak_excess > 0 && error > relative_tolerance * peak_excess ? 1 : 0;
  }
  // Any ensemble may draw an intercept close to 1, and that neuron's error is only that of
  // rounding its input. It matters if such neurons are typical of the ensemble.
  return 10 * marginal_count <= range.spans.size();
}

/// Returns whether a neuron that should fire slowly might never fire: criteria 1 and 2 at
/// `currents`, which may be constant for a whole run. Any large ensemble would fail a stricter
/// bound by chance.
bool may_stall(std::span<const double> currents, const NeuronModel& type,
               const NeuronTraits& traits, double state_error) {
  constexpr double margin = 4;
  double min_current = std::numeric_limits<double>::infinity();
  for (const double current : currents) {
    min_current = traits.threshold && current > *traits.threshold ? std::min(min_current, current)
                                                                  : min_current;
  }
  return std::isfinite(min_current) &&
         (min_current - *traits.threshold < margin * get_threshold_error(traits, state_error) ||
          margin * unit_roundoff *
                  estimate_accumulation_steps(*traits.dynamics, min_current,
                                              type.rate(min_current)) >
              1);
}

bool fits_float_range(const OperatingRange& range, double radius) {
  return is_in_float_range(radius) && is_in_float_range(std::ranges::max(range.peak_rates)) &&
         std::ranges::all_of(range.spans, is_in_float_range) &&
         is_in_float_range(get_norm(range.biases));
}

/// Compares the error of `slice` with the norm of its value, clamped to [min_scale, max_scale].
struct ErrorCheck {
  SignalSlice slice{};
  double min_scale = 0;
  double max_scale = std::numeric_limits<double>::infinity();

  bool is_satisfied(const RoundingEstimate& estimate) const {
    return estimate.get_error_norm(slice) <=
           relative_tolerance * std::clamp(estimate.get_value_norm(slice), min_scale, max_scale);
  }
};

class PrecisionAnalysis {
public:
  explicit PrecisionAnalysis(const Plan& plan)
      : plan_(plan), writers_(plan.signals.size(), invalid_index),
        is_single_(plan.operations.size(), true), breaks_loops_(plan.operations.size()),
        state_errors_(plan.operations.size()), peak_rates_(plan.operations.size()) {
    for (const Stage& stage : plan.stages) {
      scheduled_.append_range(stage.operations);
      for (const Loop& loop : stage.loops) {
        for (const Phase& phase : loop) {
          scheduled_.append_range(phase);
        }
      }
    }
    for (const Index id : scheduled_) {
      add_operation(id);
    }
    check_loops();
    RoundingEstimate estimate(plan);
    check_constant_inputs(estimate);
    check_cancellation(estimate);
  }

  bool is_single(Index id) const { return is_single_[id]; }

private:
  void add_operation(Index id) {
    const Operation& operation = plan_.operations[id];
    for (const Index signal : operation.get_outputs()) {
      writers_[signal] = id;
    }
    if (operation.as<NeuronOp>() != nullptr) {
      plan_.get_object(operation.owner).with_error_context([&] { check_neurons(id); });
    } else if (const auto* product = operation.as<MatrixOp>()) {
      const PlanMatrix& matrix = plan_.matrices[product->matrix];
      is_single_[id] = !matrix.is_plastic && matrix.values.size() > max_small_matrix_size;
    } else {
      is_single_[id] = operation.as<TransformOp>() != nullptr;
    }
  }

  void check_neurons(Index id) {
    const Operation& operation = plan_.operations[id];
    const Tuning& tuning = plan_.tunings[operation.owner.id];
    NeuronTraits& traits = traits_[tuning.neuron_type.key()];
    if (!traits.dynamics) {
      traits = get_neuron_traits(*tuning.neuron_type, plan_.dt);
    }
    OperatingRange range = get_operating_range(*operation.as<NeuronOp>(), tuning, traits);
    const double state_error = get_state_error(range, *traits.dynamics);
    is_single_[id] = state_error <= relative_tolerance &&
                     resolves_currents(range, traits, state_error) &&
                     !may_stall(range.biases, *tuning.neuron_type, traits, state_error) &&
                     fits_float_range(range, tuning.radius);
    state_errors_[id] = state_error;
    breaks_loops_[id] = traits.is_concave;
    peak_rates_[id] = std::move(range.peak_rates);
  }

  /// Applies criterion 3. Also sorts `scheduled_` so that each linear map outside a loop follows
  /// the writers of its inputs, delayed or not.
  void check_loops() {
    std::vector<DependencyEdge> dependencies;
    for (const Index id : scheduled_) {
      for (const SignalSlice& slice : plan_.operations[id].get_inputs()) {
        if (!breaks_loops_[id] && writers_[slice.signal] != invalid_index) {
          dependencies.push_back({id, writers_[slice.signal]});
        }
      }
    }
    for (const Ordering& ordering : plan_.orderings) {
      if (plan_.operations[ordering.first].has_callback()) { // Hidden state may close a loop.
        dependencies.push_back({ordering.second, ordering.first});
      }
    }
    std::vector<bool> is_scheduled(plan_.operations.size());
    for (const Index id : scheduled_) {
      is_scheduled[id] = true;
    }
    scheduled_.clear();
    for (const auto& component :
         find_ordered_components(std::ssize(plan_.operations), dependencies)) {
      for (const Index id : component) {
        is_single_[id] = is_single_[id] && component.size() == 1;
        if (is_scheduled[id]) {
          scheduled_.push_back(id);
        }
      }
    }
  }

  /// Applies may_stall to each ensemble whose inputs come from constants alone.
  void check_constant_inputs(RoundingEstimate& estimate) {
    std::vector<bool> is_constant(plan_.operations.size());
    const auto has_constant_inputs = [&](Index id) {
      return std::ranges::all_of(plan_.operations[id].get_inputs(), [&](const SignalSlice& slice) {
        const Index writer = writers_[slice.signal];
        return writer == invalid_index || writer == id || is_constant[writer];
      });
    };
    for (const Index id : scheduled_) {
      const Operation& operation = plan_.operations[id];
      if (is_fixed_map(id) && operation.as<TransformOp>() == nullptr && has_constant_inputs(id)) {
        is_constant[id] = true;
        estimate.evaluate_map(operation, false, 0);
      }
    }
    for (const Index id : scheduled_) {
      const Operation& operation = plan_.operations[id];
      if (operation.as<NeuronOp>() != nullptr && is_single_[id] && has_constant_inputs(id)) {
        const NeuronType& type = plan_.tunings[operation.owner.id].neuron_type;
        is_single_[id] = !may_stall(estimate.get_currents(operation), *type, traits_.at(type.key()),
                                    state_errors_[id]);
      }
    }
  }

  /// Applies criterion 4. A value may be near 0 by chance, so a check needs to pass on only one
  /// sample.
  void check_cancellation(RoundingEstimate& estimate) {
    std::vector<ErrorCheck> checks;
    std::vector<ErrorCheck> map_inputs;
    for (const Index id : scheduled_) {
      add_checks(id, checks);
      if (is_single_[id] && is_fixed_map(id)) {
        map_inputs.push_back({plan_.operations[id].get_inputs().front()});
      }
    }
    for (const PlanProbe& probe : plan_.probes) {
      checks.push_back({probe.slice});
    }
    const std::vector<bool> is_map_input = find_contributors(map_inputs);
    for (Index sample = 0; sample < RoundingEstimate::sample_count && !checks.empty(); ++sample) {
      const std::vector<bool> is_needed = find_contributors(checks);
      for (const Index id : scheduled_) {
        if (is_needed[id]) {
          evaluate_operation(estimate, id, is_map_input[id], sample);
        }
      }
      std::erase_if(checks, [&](const ErrorCheck& check) { return check.is_satisfied(estimate); });
    }
    const std::vector<bool> is_inaccurate = find_contributors(checks);
    for (const Index id : scheduled_) {
      is_single_[id] = is_single_[id] && !is_inaccurate[id];
    }
  }

  void add_checks(Index id, std::vector<ErrorCheck>& checks) {
    const Operation& operation = plan_.operations[id];
    if (const auto* neurons = operation.as<NeuronOp>()) {
      add_neuron_checks(*neurons, plan_.tunings[operation.owner.id], checks);
    } else if (!is_fixed_map(id)) {
      for (const SignalSlice& slice : operation.get_inputs()) {
        checks.push_back({slice});
      }
      // Learning or the host can make plastic weights arbitrarily large.
      if (const auto* product = operation.as<MatrixOp>();
          product != nullptr && is_rate_signal(product->in)) {
        is_single_[writers_[product->in.signal]] = false;
      }
    }
  }

  static void add_neuron_checks(const NeuronOp& neurons, const Tuning& tuning,
                                std::vector<ErrorCheck>& checks) {
    if (neurons.represented_input) {
      checks.push_back({.slice = neurons.represented_input, .min_scale = tuning.radius});
    }
    if (neurons.current) {
      checks.push_back({.slice = neurons.current, .min_scale = get_norm(tuning.gain.values())});
    }
    // A sample may lie outside the evaluation points, where large decoders give large values.
    const double max_scale = 10 * std::max(1.0, tuning.radius);
    for (const NeuronOp::DecodedOutput& decode : neurons.decoded_outputs) {
      for (Index row = 0; row < decode.decoders.rows(); ++row) {
        checks.push_back({.slice = {decode.out, row, 1}, .max_scale = max_scale});
      }
    }
  }

  void evaluate_operation(RoundingEstimate& estimate, Index id, bool is_map_input, Index sample) {
    const Operation& operation = plan_.operations[id];
    bool in_range = true;
    if (operation.as<NeuronOp>() != nullptr) {
      in_range = estimate.evaluate_neurons(operation, peak_rates_[id], is_single_[id], sample);
    } else if (is_fixed_map(id)) {
      in_range = estimate.evaluate_map(operation, is_single_[id], sample);
    } else {
      estimate.evaluate_source(operation, is_map_input, sample);
    }
    is_single_[id] = is_single_[id] && in_range;
  }

  /// Returns, for each operation, whether it contributes to a slice in `checks` through fixed
  /// linear maps only.
  std::vector<bool> find_contributors(const std::vector<ErrorCheck>& checks) const {
    std::vector<bool> contributes(plan_.operations.size());
    auto pending =
        checks | std::views::transform(&ErrorCheck::slice) | std::ranges::to<std::vector>();
    while (!pending.empty()) {
      const Index id = writers_[pending.back().signal];
      pending.pop_back();
      if (id != invalid_index && !contributes[id]) {
        contributes[id] = true;
        if (is_fixed_map(id)) {
          pending.append_range(plan_.operations[id].get_inputs());
        }
      }
    }
    return contributes;
  }

  /// Returns whether the operation is linear, with weights that never change.
  bool is_fixed_map(Index id) const {
    const Operation& operation = plan_.operations[id];
    if (const auto* product = operation.as<MatrixOp>()) {
      return !plan_.matrices[product->matrix].is_plastic;
    }
    return operation.as<SumOp>() != nullptr || operation.as<ScaleOp>() != nullptr ||
           operation.as<FilterOp>() != nullptr || operation.as<TransformOp>() != nullptr;
  }

  /// Returns whether `slice` is exported by neurons and is not a spike signal.
  bool is_rate_signal(const SignalSlice& slice) const {
    const Index id = writers_[slice.signal];
    const auto* neurons = id == invalid_index ? nullptr : plan_.operations[id].as<NeuronOp>();
    return neurons != nullptr && !plan_.signals[slice.signal].is_sparse &&
           std::ranges::contains(neurons->exported_variables, slice.signal,
                                 &NeuronOp::ExportedVariable::out);
  }

  const Plan& plan_;
  std::vector<Index> scheduled_; ///< The operations that were not pruned.
  std::vector<Index> writers_;   ///< By signal.
  std::map<std::string_view, NeuronTraits> traits_;
  // By operation:
  std::vector<bool> is_single_;
  std::vector<bool> breaks_loops_;
  std::vector<double> state_errors_;
  std::vector<std::vector<double>> peak_rates_;
};

} // namespace

void mark_double_precision(Plan& plan) {
  const PrecisionAnalysis analysis(plan);
  // Products that share a matrix get one copy for each precision that they use, because a resumed
  // run does not share the same matrices, and must give each product the same precision.
  std::map<std::pair<Index, bool>, Index> copies;
  for (Index id = 0; id < std::ssize(plan.operations); ++id) {
    auto& action = plan.operations[id].action;
    const bool needs_double = !analysis.is_single(id);
    if (auto* neurons = std::get_if<NeuronOp>(&action)) {
      neurons->needs_double = needs_double;
    } else if (auto* transform = std::get_if<TransformOp>(&action)) {
      transform->needs_double = needs_double;
    } else if (auto* product = std::get_if<MatrixOp>(&action)) {
      const auto [copy, is_new] =
          copies.try_emplace({product->matrix, needs_double}, product->matrix);
      if (is_new && copies.contains({product->matrix, !needs_double})) {
        copy->second = std::ssize(plan.matrices);
        plan.matrices.push_back(plan.matrices[product->matrix]);
      }
      product->matrix = copy->second;
      plan.matrices[product->matrix].needs_double = needs_double;
    }
  }
}

} // namespace nef
