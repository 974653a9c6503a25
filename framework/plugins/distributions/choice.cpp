#include "framework/plugins/distributions/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

class ChoiceModel final : public InPlaceDistribution {
public:
  ChoiceModel(Array options, std::vector<double> cdf)
      : options_(std::move(options)), cdf_(std::move(cdf)) {}

private:
  /// Selects a row per sample if `options_` is a matrix, or a scalar per element otherwise.
  void write(Rows samples, std::span<double> values, Random& random) const override {
    const ConstRows options = options_.matrix();
    if (options_.rank() > 1 && options.cols != samples.cols) {
      throw ModelError(
          ErrorCode::shape_mismatch,
          fmt::format("each row of Choice's options has size {}, expected the sample size {}",
                      options.cols, samples.cols));
    }
    random.fill_uniform(values);
    for (auto out = values.begin(); out != values.end();) {
      const Index row = std::upper_bound(cdf_.begin(), cdf_.end(), *out) - cdf_.begin();
      out = std::copy_n(options[row].begin(), options.cols, out);
    }
  }

  Array options_;
  std::vector<double> cdf_;
};

} // namespace

void Choice::declare(Parameters& parameters) {
  parameters.add("options", options, "The values to choose from: scalars, or one vector per row.")
      .required();
  parameters.add("weights", weights,
                 "The relative probability of each option. Uniform by default.");
}

std::shared_ptr<const DistributionModel> Choice::make() const {
  if (options.size() == 0) {
    throw ModelError(ErrorCode::invalid_value, "options is empty, expected at least one value",
                     "options");
  }
  const Array relative_weights = weights.has_value() ? weights : Array::filled({options.rows()}, 1);
  return std::make_shared<ChoiceModel>(options,
                                       compute_cdf(relative_weights, options.rows(), "weights"));
}

} // namespace nef
