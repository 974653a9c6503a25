// Distributions of a few coordinates of a random unit vector. They share a file because each is a
// beta distribution, and Boost's is slow to compile.
#include "framework/plugins/distributions/sampling.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <fmt/core.h>

#include <cmath>

namespace nef {
namespace {

constexpr double max_sphere_dimensions = 1e9;

double compute_beta_quantile(double a, double b, double probability) {
  namespace policies = boost::math::policies;
  return boost::math::ibeta_inv(a, b, probability,
                                policies::policy<policies::promote_double<false>>());
}

/// Returns the value that one coordinate of a random unit vector exceeds with `probability`.
double compute_coordinate_upper_quantile(Index dimensions, double probability) {
  if (dimensions == 1) {
    return probability < 0.5 ? 1 : -1;
  }
  const double shape = (dimensions - 1) / 2.0;
  return 1 - 2 * compute_beta_quantile(shape, shape, probability);
}

class ActiveFractionModel final : public DistributionModel {
public:
  explicit ActiveFractionModel(Values fraction) : fraction_(std::move(fraction)) {}

  Array sample(const Draw& draw, Random random) const override {
    if (draw.ensemble_dimensions < 1 || draw.width != 1) {
      throw ModelError(ErrorCode::unsupported,
                       "ActiveFraction is valid only for an ensemble's intercepts");
    }
    Array intercepts = fraction_.materialize(draw, random, "fraction");
    check_fractions(intercepts);
    double fraction = 0;
    double intercept = 1;
    for (double& value : intercepts.edit()) {
      // A coordinate in the ball is distributed as one on the sphere of two more dimensions.
      if (std::exchange(fraction, value) != value) {
        intercept = compute_coordinate_upper_quantile(draw.ensemble_dimensions + 2, fraction);
      }
      value = intercept;
    }
    return intercepts;
  }

  static void check_fractions(const Array& fractions) {
    for (const double fraction : fractions.values()) {
      if (fraction <= 0 || fraction > 1) {
        throw ModelError(ErrorCode::invalid_value,
                         fmt::format("fraction must be above 0 and at most 1, not {}", fraction),
                         "fraction");
      }
    }
  }

private:
  Values fraction_;
};

void declare_dimensions(Parameters& parameters, Index& dimensions) {
  parameters.add("dimensions", dimensions, "The number of dimensions of the unit vector.")
      .required()
      .at_least(1)
      .at_most(max_sphere_dimensions);
}

} // namespace

void CosineSimilarity::declare(Parameters& parameters) {
  declare_dimensions(parameters, dimensions);
}

std::shared_ptr<const DistributionModel> CosineSimilarity::make() const {
  return make_quantile_distribution(
      [size = dimensions](double u) { return compute_coordinate_upper_quantile(size, u); });
}

void SubvectorLength::declare(Parameters& parameters) {
  declare_dimensions(parameters, dimensions);
  parameters.add("subdimensions", subdimensions, "The number of dimensions of the subvector.")
      .at_least(1);
}

std::shared_ptr<const DistributionModel> SubvectorLength::make() const {
  if (subdimensions > dimensions) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("subdimensions must be at most dimensions = {}, not {}",
                                 dimensions, subdimensions),
                     "subdimensions");
  }
  return make_quantile_distribution(
      [alpha = subdimensions / 2.0, beta = (dimensions - subdimensions) / 2.0](double u) {
        return beta == 0 ? 1 : std::sqrt(compute_beta_quantile(alpha, beta, u));
      });
}

void ActiveFraction::declare(Parameters& parameters) {
  parameters.add("fraction", fraction, "The fraction of the unit ball in which each neuron fires.")
      .required();
}

std::shared_ptr<const DistributionModel> ActiveFraction::make() const {
  ActiveFractionModel::check_fractions(fraction.array());
  return std::make_shared<ActiveFractionModel>(fraction);
}

} // namespace nef
