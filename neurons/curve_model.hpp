#pragma once

#include <nef/neurons.hpp>

#include <functional>
#include <memory>
#include <span>

namespace nef {

/// A rate curve, compiled for one instruction set. `step` outputs the rate for each current.
class CurveKernel : public NeuronDynamics {
public:
  virtual double compute_rate(double current) const = 0;
  virtual void compute_rates(std::span<const double> currents, std::span<double> out) const = 0;
  virtual void compute_rates_and_slopes(std::span<const float> currents, std::span<float> out,
                                        std::span<float> slopes) const = 0;
  virtual void compute_rates_and_slopes(std::span<const double> currents, std::span<double> out,
                                        std::span<double> slopes) const = 0;
};

/// A rate type whose curve has an inverse in closed form.
struct Curve {
  /// Creates a kernel. Selects the instruction set on each call.
  std::function<std::unique_ptr<CurveKernel>()> make_kernel{};
  /// Returns the current that produces a rate, ignoring `amplitude`. Throws ModelError if the rate
  /// is unreachable.
  std::function<double(double)> inverse_rate{};
  /// Like `inverse_rate`, for rates below the rate at the intercept. Set only if the type allows
  /// intercepts above 1.
  std::function<double(double)> subthreshold_inverse_rate{};
  std::optional<double> threshold{}; ///< The current at the intercept; 0 if unset.
  double amplitude = 1;
};

std::shared_ptr<const NeuronModel> make_curve_model(Curve curve);

/// Throws ModelError unless `rate` is below 1 / tau_ref.
void check_below_saturation(double rate, double tau_ref);

} // namespace nef
