#include "neurons/curve_model.hpp"

#include <nef/neuron_calibration.hpp>

#include <utility>

namespace nef {
namespace {

class CurveModel final : public NeuronModel {
public:
  explicit CurveModel(Curve curve) : curve_(std::move(curve)), kernel_(curve_.make_kernel()) {}

  double rate(double current) const override { return kernel_->compute_rate(current); }
  void rates(std::span<const double> currents, std::span<double> out) const override {
    kernel_->compute_rates(currents, out);
  }
  std::optional<double> threshold() const override { return curve_.threshold; }

  GainBias gain_bias(std::span<const double> max_rates,
                     std::span<const double> intercepts) const override {
    return calibrate(max_rates, intercepts, curve_.threshold.value_or(0), curve_.inverse_rate,
                     curve_.subthreshold_inverse_rate);
  }
  RatesIntercepts rates_intercepts(std::span<const double> gain,
                                   std::span<const double> bias) const override {
    return invert_calibration(*this, gain, bias, curve_.threshold.value_or(0), curve_.amplitude);
  }

  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& /*context*/) const override {
    return curve_.make_kernel();
  }

  void rates_and_slopes(std::span<const float> currents, std::span<float> out,
                        std::span<float> slopes) const override {
    kernel_->compute_rates_and_slopes(currents, out, slopes);
  }
  void rates_and_slopes(std::span<const double> currents, std::span<double> out,
                        std::span<double> slopes) const override {
    kernel_->compute_rates_and_slopes(currents, out, slopes);
  }

private:
  Curve curve_;
  std::unique_ptr<const CurveKernel> kernel_;
};

} // namespace

std::shared_ptr<const NeuronModel> make_curve_model(Curve curve) {
  return std::make_shared<CurveModel>(std::move(curve));
}

void check_below_saturation(double rate, double tau_ref) {
  if (rate * tau_ref >= 1) {
    throw make_unreachable_rate_error(
        rate, "below", 1 / tau_ref,
        "the rate saturates at 1 / tau_ref, so decrease max_rates or tau_ref");
  }
}

} // namespace nef
