#include "framework/plugins/distributions/sampling.hpp"

namespace nef {
namespace {

class SamplesModel final : public InPlaceDistribution {
public:
  explicit SamplesModel(const Array& samples) : samples_(samples) {}

private:
  void write(Rows samples, std::span<double> values, Random& /*random*/) const override {
    samples_.check_shape({samples.rows, samples.cols}, "samples");
    const Array& provided_samples = samples_.array();
    for (Index i = 0; i < std::ssize(values); ++i) {
      values[i] = provided_samples[provided_samples.rank() == 0 ? 0 : i];
    }
  }

  Values samples_;
};

} // namespace

void Samples::declare(Parameters& parameters) {
  parameters
      .add("samples", samples,
           "One sample per row. The row count must equal the number of samples requested.")
      .required();
}

std::shared_ptr<const DistributionModel> Samples::make() const {
  return std::make_shared<SamplesModel>(samples);
}

} // namespace nef
