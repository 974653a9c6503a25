#include "framework/plugins/transforms/shape.hpp"

#include <nef/parts/transforms.hpp>

namespace nef {
namespace {

class DenseModel : public TransformModel {
public:
  explicit DenseModel(const Dense& dense) : shape_(dense.shape), array_transform_(dense.init) {}

  void check(const TransformShape& shape) const override {
    shape_.check(shape);
    array_transform_.check(shape);
  }
  Array weights(const TransformShape& shape, const Random& random) const override {
    return array_transform_.weights(shape, random);
  }
  bool dense() const override { return true; }
  std::unique_ptr<LinearOperator> make_operator(const TransformShape& /*shape*/,
                                                const Array& /*weights*/) const override {
    throw Error(
        ErrorCode::unsupported,
        "a dense transform does not support make_operator: multiply by its weights instead");
  }

private:
  DeclaredShape shape_;
  Transform array_transform_;
};

} // namespace

void Dense::declare(Parameters& parameters) {
  DeclaredShape::declare(parameters, shape);
  parameters.add("init", init,
                 "The weights: a scalar, a diagonal, a matrix, or a distribution from which to "
                 "sample a matrix.");
}

std::shared_ptr<const TransformModel> Dense::make() const {
  return std::make_shared<DenseModel>(*this);
}

} // namespace nef
