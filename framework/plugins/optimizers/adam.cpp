#include "framework/plugins/optimizers/optimizer_model.hpp"

namespace nef {
namespace {

template <class T> class AdamStepper final : public Stepper<T> {
public:
  AdamStepper(const Adam& settings, Index rows, Index cols)
      : settings_(settings), mean_(rows, cols), mean_square_(rows, cols) {}

  void step(const ParameterUpdate<T>& update) override {
    train::get_element_kernels(T{}).apply_adam_update(
        compute_adam_coefficients(settings_, update.number, update.learning_rate), update.gradient,
        mean_.get_view(), mean_square_.get_view(), update.values);
  }

  std::vector<typename Stepper<T>::State> state() override {
    return {{"mean", mean_.get_view()}, {"square", mean_square_.get_view()}};
  }

private:
  Adam settings_;
  train::Matrix<T> mean_;
  train::Matrix<T> mean_square_;
};

} // namespace

void Adam::declare(Parameters& parameters) { declare_adam_parameters(parameters, *this); }

std::shared_ptr<const OptimizerModel> Adam::make() const {
  return std::make_shared<BasicOptimizerModel<Adam, AdamStepper>>(*this);
}

} // namespace nef
