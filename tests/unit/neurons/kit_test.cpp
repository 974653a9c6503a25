#include "tests/support/instruction_sets.hpp"

#include <nef/neurons.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/testing.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace nef::test {
namespace {

std::vector<std::string> extract_check_names(Failures failures) {
  for (std::string& failure : failures) {
    failure.erase(failure.find(':'));
  }
  return failures;
}

TEST(NeuronTypeCheckTest, PassesEveryBuiltInType) {
  for_each_instruction_set([] {
    for (const NeuronType& type : std::vector<NeuronType>{
             LIF{}, LIFRate{}, ReLU{}, LeakyReLU{}, SpikingRectifiedLinear{}, Sigmoid{}, Tanh{},
             RegularSpiking{Tanh{}}, PoissonSpiking{LIFRate{}}, StochasticSpiking{Sigmoid{}}}) {
      EXPECT_EQ(check_neuron_type(type), Failures{}) << type.to_string();
    }
    EXPECT_EQ(check_neuron_type(LIF{.amplitude = 0.1}, {.amplitude = 0.1, .dt = 0.01}), Failures{});
    EXPECT_EQ(check_neuron_type(AdaptiveLIF{}, {.follows_curve = false}), Failures{});
    EXPECT_EQ(check_neuron_type(AdaptiveLIFRate{}, {.follows_curve = false}), Failures{});
  });
  // The Izhikevich rate curve is measured over the first second, which includes a transient burst.
  EXPECT_EQ(check_neuron_type(Izhikevich{},
                              {.tuning_tolerance = 0.02, .follows_curve = false, .smooth = false}),
            Failures{});
}

enum class InjectedDefect {
  gain,
  bulk_rates,
  slope,
  unused_state,
  low_rate,
  rounded_float,
  tile_dependent,
  padding
};

class DefectiveDynamics final : public NeuronDynamics {
public:
  explicit DefectiveDynamics(InjectedDefect defect) : defect_(defect) {}
  void step(const NeuronTile<float>& tile) const override { step_tile(tile); }
  void step(const NeuronTile<double>& tile) const override { step_tile(tile); }

private:
  template <class T> void step_tile(const NeuronTile<T>& tile) const {
    const bool is_rounded = defect_ == InjectedDefect::rounded_float && sizeof(T) == sizeof(float);
    for (Index i = 0; i < tile.size; ++i) {
      T rate = std::max<T>(tile.current[i], 0);
      rate = defect_ == InjectedDefect::low_rate ? rate * T{0.9375} : rate;
      rate = defect_ == InjectedDefect::tile_dependent ? rate + i * T{0x1p-10} : rate;
      rate = defect_ == InjectedDefect::padding ? rate * tile.current[i] / tile.current[i] : rate;
      tile.output[i] = is_rounded ? std::round(rate) : rate;
    }
  }

  InjectedDefect defect_;
};

class DefectiveNeuron : public NeuronModel {
public:
  static constexpr About about{"Defective", "A rectified linear neuron with one injected defect."};
  explicit DefectiveNeuron(InjectedDefect defect) : defect_(defect) {}

  double rate(double current) const override { return std::max(current, 0.0); }
  void rates(std::span<const double> currents, std::span<double> out) const override {
    NeuronModel::rates(currents, out);
    out.back() += defect_ == InjectedDefect::bulk_rates && out.size() == 44 ? 1 : 0;
  }
  GainBias gain_bias(std::span<const double> max_rates,
                     std::span<const double> intercepts) const override {
    GainBias result = NeuronModel::gain_bias(max_rates, intercepts);
    result.gain[3] *= defect_ == InjectedDefect::gain ? 1.001 : 1;
    return result;
  }
  using NeuronModel::rates_and_slopes;
  void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                        std::span<float> slopes) const override {
    NeuronModel::rates_and_slopes(currents, out, slopes);
    slopes.back() *= defect_ == InjectedDefect::slope ? 1.01F : 1;
  }
  std::vector<StateVariable> state() const override {
    return std::vector<StateVariable>(defect_ == InjectedDefect::unused_state ? 1 : 0, {"calcium"});
  }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& /*context*/) const override {
    return std::make_unique<DefectiveDynamics>(defect_);
  }

private:
  InjectedDefect defect_;
};

TEST(NeuronTypeCheckTest, ReportsOnlyTheInjectedDefect) {
  for (const auto& [defect, check_name] : std::vector<std::pair<InjectedDefect, std::string>>{
           {InjectedDefect::gain, "tuning"},
           {InjectedDefect::bulk_rates, "curve"},
           {InjectedDefect::slope, "slopes"},
           {InjectedDefect::unused_state, "state"},
           {InjectedDefect::low_rate, "mean rate"},
           {InjectedDefect::rounded_float, "precision"},
           {InjectedDefect::tile_dependent, "tiles"},
           {InjectedDefect::padding, "padding"}}) {
    EXPECT_EQ(extract_check_names(check_neuron_type(DefectiveNeuron(defect))),
              Failures{check_name});
  }
}

TEST(LearningRuleCheckTest, PassesEveryBuiltInRule) {
  for (const LearningRuleType& rule :
       std::vector<LearningRuleType>{PES{}, RLS{}, BCM{}, Oja{}, Voja{}}) {
    EXPECT_EQ(check_learning_rule(rule), Failures{}) << rule.to_string();
  }
}

/// Adds `delta_function(learning_rate)` to weight (0, 0) on every step.
class SingleWeightRule : public LearningRuleModel {
public:
  static constexpr About about{"SingleWeight", "Changes the first weight."};
  explicit SingleWeightRule(std::function<double(double)> delta_function)
      : delta_function_(std::move(delta_function)) {}

  Learns learns() const override { return Learns::weights; }
  std::vector<Trace> traces() const override { return {}; }
  double initial_learning_rate() const override { return 1e-6; }
  void learn(const LearningStep& step) const override {
    step.matrix.add(0, 0, delta_function_(step.learning_rate));
  }

private:
  std::function<double(double)> delta_function_;
};

TEST(LearningRuleCheckTest, ReportsEachInjectedDefect) {
  const auto get_failed_checks = [](const std::function<double(double)>& delta_function) {
    return extract_check_names(check_learning_rule(SingleWeightRule(delta_function)));
  };
  EXPECT_EQ(get_failed_checks([](double rate) { return rate; }), Failures{});
  EXPECT_EQ(get_failed_checks([](double) { return 0; }), Failures{"learns"});
  EXPECT_EQ(get_failed_checks([](double) { return 1e-6; }), Failures{"zero rate"});
  EXPECT_EQ(get_failed_checks([](double) { return std::numeric_limits<double>::quiet_NaN(); }),
            Failures{"finite"});
  EXPECT_EQ(get_failed_checks(
                [call_count = 0](double rate) mutable { return rate * ++call_count / 100; }),
            (Failures{"repeatable", "reset", "blocks", "resume"}));
}

} // namespace
} // namespace nef::test
