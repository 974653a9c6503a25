#pragma once

#include "framework/kernels/padded_matrix.hpp"
#include "framework/kernels/training_kernels.hpp"

#include <nef/parts/optimizers.hpp>

#include <cmath>

namespace nef {

/// An optimizer that constructs `Step<T>` from its settings and the shape of the trained matrix.
template <class Settings, template <class> class Step>
class BasicOptimizerModel final : public OptimizerModel {
public:
  explicit BasicOptimizerModel(const Settings& settings) : settings_(settings) {}

  double learning_rate() const override { return settings_.learning_rate; }
  std::unique_ptr<Stepper<float>> start(RowsOf<const float> values) const override {
    return std::make_unique<Step<float>>(settings_, values.rows, values.cols);
  }
  std::unique_ptr<Stepper<double>> start(RowsOf<const double> values) const override {
    return std::make_unique<Step<double>>(settings_, values.rows, values.cols);
  }

private:
  Settings settings_;
};

inline void declare_step_size(Parameters& parameters, double& learning_rate) {
  parameters.add("learning_rate", learning_rate, "The scale factor of each update.").at_least(0);
}

inline void declare_weight_decay(Parameters& parameters, double& weight_decay) {
  parameters
      .add("weight_decay", weight_decay,
           "Each update shrinks the values by the fraction learning_rate * weight_decay.")
      .at_least(0);
}

/// Declares the decay rate of a moving average, in [0, 1).
inline void declare_decay_rate(Parameters& parameters, std::string_view name, double& decay_rate,
                               std::string_view help) {
  parameters.add(name, decay_rate, help).at_least(0).at_most(0.999999);
}

/// Declares the parameters that Adam and SOAP share.
template <class Settings> void declare_adam_parameters(Parameters& parameters, Settings& settings) {
  declare_step_size(parameters, settings.learning_rate);
  declare_decay_rate(parameters, "beta1", settings.beta1,
                     "The decay rate of the moving average of the gradient.");
  declare_decay_rate(parameters, "beta2", settings.beta2,
                     "The decay rate of the moving average of the squared gradient.");
  parameters
      .add("epsilon", settings.epsilon,
           "A constant added to the root mean square gradient to prevent division by zero.")
      .at_least(1e-30);
  declare_weight_decay(parameters, settings.weight_decay);
}

template <class Settings>
train::AdamCoefficients compute_adam_coefficients(const Settings& settings, Index update_number,
                                                  double learning_rate) {
  const double correction = std::sqrt(1 - std::pow(settings.beta2, update_number));
  return {.beta1 = settings.beta1,
          .beta2 = settings.beta2,
          .step = learning_rate * correction / (1 - std::pow(settings.beta1, update_number)),
          .epsilon = settings.epsilon * correction,
          .decay_factor = 1 - learning_rate * settings.weight_decay};
}

} // namespace nef
