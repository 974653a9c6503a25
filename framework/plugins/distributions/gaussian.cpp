#include "framework/plugins/distributions/sampling.hpp"

namespace nef {
namespace {

class GaussianModel final : public InPlaceDistribution {
public:
  explicit GaussianModel(const Gaussian& type) : type_(type) {}

private:
  void write(Rows /*samples*/, std::span<double> values, Random& random) const override {
    random.fill_normal(values);
    const Gaussian type = type_;
    for (double& value : values) {
      value = type.mean + type.std * value;
    }
  }

  Gaussian type_;
};

} // namespace

void Gaussian::declare(Parameters& parameters) {
  parameters.add("mean", mean, "The mean of the distribution.");
  parameters.add("std", std, "The standard deviation.").above(0);
}

std::shared_ptr<const DistributionModel> Gaussian::make() const {
  return std::make_shared<GaussianModel>(*this);
}

} // namespace nef
