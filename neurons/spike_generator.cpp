#include "neurons/spike_generator.hpp"

#include "neurons/declarations.hpp"
#include <nef/delegating_neuron_model.hpp>

#include <nef/error.hpp>
#include <nef/state_rounding.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

constexpr const char* rate_out_name = "rate_out";

/// Steps `base`, then steps `second` in place on its output.
class ChainedDynamics final : public NeuronDynamics, public StateRounding {
public:
  ChainedDynamics(std::unique_ptr<NeuronDynamics> base, std::unique_ptr<NeuronDynamics> second,
                  bool stores_rate)
      : base_(std::move(base)), second_(std::move(second)), variables_(base_->variables()),
        base_variable_count_(variables_.size()), stores_rate_(stores_rate) {
    if (base_->needs_noise() && second_->needs_noise()) {
      throw ModelError(ErrorCode::unsupported,
                       "base_type is stochastic, so cannot drive a stochastic spike generator: use "
                       "RegularSpiking",
                       "neuron_type");
    }
    const std::vector<std::string> second_variables = second_->variables();
    variables_.insert(variables_.end(), second_variables.begin(), second_variables.end());
    if (stores_rate_) {
      variables_.emplace_back(rate_out_name);
    }
  }

  std::vector<std::string> variables() const override { return variables_; }
  bool needs_noise() const override { return base_->needs_noise() || second_->needs_noise(); }
  double get_accumulation_steps(double current, double rate) const override {
    return estimate_accumulation_steps(*base_, current, rate) +
           estimate_accumulation_steps(*second_, rate, rate);
  }
  void step(const NeuronTile<float>& tile) const override { advance(tile); }
  void step(const NeuronTile<double>& tile) const override { advance(tile); }

private:
  template <class T> void advance(NeuronTile<T> tile) const {
    base_->step(tile);
    if (stores_rate_) {
      std::copy_n(tile.output, tile.size, tile.state[variables_.size() - 1]);
    }
    tile.current = tile.output;
    tile.state += base_variable_count_;
    second_->step(tile);
  }

  std::unique_ptr<NeuronDynamics> base_;
  std::unique_ptr<NeuronDynamics> second_;
  std::vector<std::string> variables_;
  std::size_t base_variable_count_;
  bool stores_rate_;
};

class ScalingDynamics final : public NeuronDynamics {
public:
  explicit ScalingDynamics(double amplitude) : amplitude_(amplitude) {}

  void step(const NeuronTile<float>& tile) const override { advance(tile); }
  void step(const NeuronTile<double>& tile) const override { advance(tile); }

private:
  template <class T> void advance(const NeuronTile<T>& tile) const {
    std::transform(tile.current, tile.current + tile.size, tile.output,
                   [scale = static_cast<T>(amplitude_)](T rate) { return scale * rate; });
  }

  double amplitude_;
};

/// The rate type that outputs a spike generator's mean.
struct MeanOutput {
  static constexpr About about{
      "MeanOutput", "A rate type's output, scaled by an amplitude that decoder solving ignores."};
  NeuronType base_type{};
  double amplitude = 1;
  NamedValues initial_state{};

  void declare(Parameters& parameters) {
    declare_spike_generator(parameters, base_type, amplitude, initial_state);
  }
  std::shared_ptr<const NeuronModel> make() const;
};

std::vector<StateVariable> make_generator_state(const SpikeGenerator& generator, bool spiking) {
  std::vector<StateVariable> state = generator.own_state;
  if (spiking) {
    state.push_back({rate_out_name});
  }
  for (const StateVariable& variable : generator.base_type->state()) {
    const auto has_same_name = [&](const StateVariable& own_variable) {
      return own_variable.name == variable.name;
    };
    if (std::any_of(state.begin(), state.end(), has_same_name)) {
      throw ModelError(ErrorCode::duplicate_name,
                       fmt::format("state variable '{}' of base_type has the same name as one of "
                                   "the spike generator: rename the variable in base_type",
                                   variable.name),
                       "base_type");
    }
    state.push_back(variable);
  }
  return apply_initial_state(generator.initial_state, std::move(state));
}

class GeneratorModel final : public DelegatingNeuronModel {
public:
  GeneratorModel(const SpikeGenerator& generator, bool spiking)
      : DelegatingNeuronModel(generator.base_type), generator_(generator),
        state_(make_generator_state(generator, spiking)), spiking_(spiking) {}

  std::vector<StateVariable> state() const override { return state_; }

  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    return std::make_unique<ChainedDynamics>(get_delegate()->dynamics(context),
                                             generator_.make_dynamics(context.dt),
                                             is_probed(context, rate_out_name));
  }

  bool spiking() const override { return spiking_; }

  void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                        std::span<float> slopes) const override {
    compute_mean_outputs(currents, out, slopes);
  }
  void rates_and_slopes(std::span<const double> currents, std::span<double> out,
                        std::span<double> slopes) const override {
    compute_mean_outputs(currents, out, slopes);
  }

  NeuronType rate_type() const override {
    NamedValues base_state = generator_.initial_state;
    for (const StateVariable& own_variable : generator_.own_state) {
      base_state.erase(own_variable.name);
    }
    base_state.erase(rate_out_name);
    if (generator_.amplitude == 1 && base_state.empty()) {
      return get_delegate();
    }
    return MeanOutput{get_delegate(), generator_.amplitude, base_state};
  }

private:
  /// Applies the amplitude for MeanOutput: decoders are solved without it, but training must match
  /// the simulated output.
  template <class T>
  void compute_mean_outputs(std::span<const T> currents, std::span<T> out,
                            std::span<T> slopes) const {
    get_delegate()->rates_and_slopes(currents, out, slopes);
    if (!spiking_) {
      const auto amplitude = static_cast<T>(generator_.amplitude);
      for (std::size_t i = 0; i < currents.size(); ++i) {
        out[i] *= amplitude;
        slopes[i] *= amplitude;
      }
    }
  }

  SpikeGenerator generator_;
  std::vector<StateVariable> state_;
  bool spiking_;
};

std::shared_ptr<const NeuronModel> MeanOutput::make() const {
  const auto make_scaling_dynamics = [scale = amplitude](double) {
    return std::make_unique<ScalingDynamics>(scale);
  };
  return std::make_shared<GeneratorModel>(
      SpikeGenerator{base_type, amplitude, initial_state, {}, make_scaling_dynamics}, false);
}

} // namespace

void declare_spike_generator(Parameters& parameters, NeuronType& base_type, double& amplitude,
                             NamedValues& initial_state) {
  parameters.add("base_type", base_type, "The rate neuron type that determines the firing rate.")
      .required();
  declare_amplitude(parameters, amplitude);
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> make_spike_generator(const SpikeGenerator& generator) {
  const NeuronType& base = generator.base_type;
  if (!base || base->spiking() || base->direct()) {
    throw ModelError(ErrorCode::invalid_type,
                     fmt::format("base_type must be a rate type, such as LIFRate, not {}",
                                 base ? base.name() : "none"),
                     "base_type");
  }
  return std::make_shared<GeneratorModel>(generator, true);
}

} // namespace nef
