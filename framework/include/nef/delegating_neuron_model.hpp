#pragma once

#include <nef/neuron_type.hpp>

#include <utility>

namespace nef {

/// A base class for a neuron type that takes its rate curve and tuning from another type. Unless
/// `dynamics` is overridden, the output is that rate curve.
class DelegatingNeuronModel : public NeuronModel {
public:
  /// `delegate` must hold a neuron type.
  explicit DelegatingNeuronModel(NeuronType delegate) : delegate_(std::move(delegate)) {}

  double rate(double current) const override { return delegate_->rate(current); }
  void rates(std::span<const double> currents, std::span<double> out) const override {
    delegate_->rates(currents, out);
  }
  std::optional<double> threshold() const override { return delegate_->threshold(); }

  GainBias gain_bias(std::span<const double> max_rates,
                     std::span<const double> intercepts) const override {
    return delegate_->gain_bias(max_rates, intercepts);
  }
  RatesIntercepts rates_intercepts(std::span<const double> gain,
                                   std::span<const double> bias) const override {
    return delegate_->rates_intercepts(gain, bias);
  }

  void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                        std::span<float> slopes) const override {
    delegate_->rates_and_slopes(currents, out, slopes);
  }
  void rates_and_slopes(std::span<const double> currents, std::span<double> out,
                        std::span<double> slopes) const override {
    delegate_->rates_and_slopes(currents, out, slopes);
  }

protected:
  const NeuronType& get_delegate() const { return delegate_; }

private:
  NeuronType delegate_;
};

} // namespace nef
