#include "framework/plugins/optimizers/optimizer_model.hpp"

namespace nef {
namespace {

template <class T> class SGDStepper final : public Stepper<T> {
public:
  SGDStepper(const SGD& settings, Index rows, Index cols)
      : settings_(settings), velocity_(rows, cols) {}

  void step(const ParameterUpdate<T>& update) override {
    const train::ElementKernels<T> kernels = train::get_element_kernels(T{});
    kernels.scale(static_cast<T>(settings_.momentum), velocity_.get_view());
    kernels.add_scaled(update.gradient, 1, velocity_.get_view());
    kernels.scale(static_cast<T>(1 - update.learning_rate * settings_.weight_decay), update.values);
    kernels.add_scaled(velocity_.get_view(), static_cast<T>(-update.learning_rate), update.values);
  }

  std::vector<typename Stepper<T>::State> state() override {
    return {{"velocity", velocity_.get_view()}};
  }

private:
  SGD settings_;
  train::Matrix<T> velocity_;
};

} // namespace

void SGD::declare(Parameters& parameters) {
  declare_step_size(parameters, learning_rate);
  declare_decay_rate(parameters, "momentum", momentum,
                     "The fraction of the previous update that is added to the next.");
  declare_weight_decay(parameters, weight_decay);
}

std::shared_ptr<const OptimizerModel> SGD::make() const {
  return std::make_shared<BasicOptimizerModel<SGD, SGDStepper>>(*this);
}

} // namespace nef
