// AdaptiveLIF and AdaptiveLIFRate: adaptation applied to a LIF or LIFRate base type.
#include "neurons/declarations.hpp"
#include <nef/delegating_neuron_model.hpp>

#include <nef/error.hpp>

#include <fmt/core.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neurons/adaptive_lif.cpp"
#include <hwy/foreach_target.h>

#include "neurons/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

class AdaptiveDynamics final : public TileDynamics<AdaptiveDynamics>, public StateRounding {
public:
  /// `base` must support in-place steps, in which `current` aliases `output`.
  AdaptiveDynamics(std::unique_ptr<NeuronDynamics> base, double adaptation_rate, double increment)
      : base_(std::move(base)), adaptation_index_(base_->variables().size()),
        adaptation_rate_(adaptation_rate), increment_(increment) {}

  std::vector<std::string> variables() const override {
    std::vector<std::string> names = base_->variables();
    names.emplace_back("adaptation");
    return names;
  }

  double get_accumulation_steps(double current, double rate) const override {
    return 1 / adaptation_rate_ + estimate_accumulation_steps(*base_, current, rate);
  }

  template <class T> void advance(const NeuronTile<T> tile) const {
    T* const adaptations = tile.state[adaptation_index_];
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      store(load(tile.current + i) - load(adaptations + i), tile.output + i);
    }
    base_->step(NeuronTile<T>{tile.size, tile.output, tile.output, tile.state});
    const auto adaptation_rate = broadcast<T>(adaptation_rate_);
    const auto increment = broadcast<T>(increment_);
    for (Index i = 0; i < tile.size; i += lanes<T>) {
      const auto adaptation = load(adaptations + i);
      const auto adaptation_error = hn::MulSub(increment, load(tile.output + i), adaptation);
      store(hn::MulAdd(adaptation_rate, adaptation_error, adaptation), adaptations + i);
    }
  }

private:
  std::unique_ptr<NeuronDynamics> base_;
  std::size_t adaptation_index_;
  double adaptation_rate_;
  double increment_;
};

std::unique_ptr<NeuronDynamics> make_adaptive_dynamics(std::unique_ptr<NeuronDynamics>& base,
                                                       double adaptation_rate, double increment) {
  return std::make_unique<AdaptiveDynamics>(std::move(base), adaptation_rate, increment);
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(make_adaptive_dynamics);

namespace {

class AdaptiveModel final : public DelegatingNeuronModel {
public:
  /// `rate_parameters` supplies the adaptation parameters for both spiking and rate `base` types.
  AdaptiveModel(NeuronType base, AdaptiveLIFRate rate_parameters)
      : DelegatingNeuronModel(std::move(base)), rate_parameters_(std::move(rate_parameters)),
        state_(get_delegate()->state()) {
    state_.push_back(apply_initial_state(rate_parameters_.initial_state, {{"adaptation"}}).front());
  }

  std::vector<StateVariable> state() const override { return state_; }

  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    if (rate_parameters_.tau_n <= context.dt / 2) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("tau_n must be above dt / 2 = {:g}, not {:g}: the "
                                   "adaptation would grow without bound",
                                   context.dt / 2, rate_parameters_.tau_n),
                       "neuron_type");
    }
    std::unique_ptr<NeuronDynamics> base = get_delegate()->dynamics(context);
    return HWY_DYNAMIC_DISPATCH(make_adaptive_dynamics)(base, context.dt / rate_parameters_.tau_n,
                                                        rate_parameters_.inc_n);
  }

  bool spiking() const override { return get_delegate()->spiking(); }
  NeuronType rate_type() const override { return rate_parameters_; }

private:
  AdaptiveLIFRate rate_parameters_;
  std::vector<StateVariable> state_;
};

void declare_adaptation(Parameters& parameters, double& tau_n, double& inc_n) {
  parameters.add("tau_n", tau_n, "The adaptation's time constant, in seconds.").above(0);
  parameters.add("inc_n", inc_n, "The steady-state adaptation current per unit of output.")
      .at_least(0);
}

} // namespace

void AdaptiveLIFRate::declare(Parameters& parameters) {
  declare_adaptation(parameters, tau_n, inc_n);
  declare_membrane(parameters, tau_rc, tau_ref);
  declare_amplitude(parameters, amplitude);
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> AdaptiveLIFRate::make() const {
  return std::make_shared<AdaptiveModel>(LIFRate{tau_rc, tau_ref, amplitude}, *this);
}

void AdaptiveLIF::declare(Parameters& parameters) {
  declare_adaptation(parameters, tau_n, inc_n);
  declare_membrane(parameters, tau_rc, tau_ref);
  declare_min_voltage(parameters, min_voltage);
  declare_amplitude(parameters, amplitude);
  declare_initial_state(parameters, initial_state);
}

std::shared_ptr<const NeuronModel> AdaptiveLIF::make() const {
  apply_initial_state(initial_state, {{"voltage"}, {"refractory_time"}, {"adaptation"}});
  LIF base{tau_rc, tau_ref, min_voltage, amplitude, initial_state};
  AdaptiveLIFRate rate_parameters{tau_n, inc_n, tau_rc, tau_ref, amplitude};
  rate_parameters.initial_state.insert(base.initial_state.extract("adaptation"));
  return std::make_shared<AdaptiveModel>(base, rate_parameters);
}

} // namespace nef
#endif
