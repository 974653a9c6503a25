#pragma once

#include <nef/distribution.hpp>
#include <nef/error.hpp>
#include <nef/parts/distributions.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace nef {

/// Returns the cumulative sums of `weights`, normalized to end at 1. Throws ModelError for
/// parameter `key` unless `weights` has `count` non-negative values with a finite, positive sum.
std::vector<double> compute_cdf(const Array& weights, Index count, std::string_view key);

/// A distribution that writes its samples in place, so that `fill` never allocates.
class InPlaceDistribution : public DistributionModel {
public:
  Array sample(const Draw& draw, Random random) const final;
  void fill(std::span<double> values, Random random) const final;

private:
  /// Fills `samples` (count x width). `values` is a flat view of the same storage.
  virtual void write(Rows samples, std::span<double> values, Random& random) const = 0;
};

/// Samples each element independently as `quantile(u)`, with u uniform in [0, 1).
template <class Quantile> class QuantileDistribution final : public InPlaceDistribution {
public:
  QuantileDistribution(Quantile quantile, bool fills_interval)
      : quantile_(std::move(quantile)), fills_interval_(fills_interval) {}

  bool fills_unit_ball(Index size) const override { return fills_interval_ && size == 1; }

private:
  void write(Rows /*samples*/, std::span<double> values, Random& random) const override {
    random.fill_uniform(values);
    for (double& value : values) {
      value = quantile_(value);
    }
  }

  Quantile quantile_;
  bool fills_interval_;
};

/// Creates a QuantileDistribution. Set `fills_interval` if the samples are uniform from -1 to 1.
template <class Quantile>
std::shared_ptr<const DistributionModel> make_quantile_distribution(Quantile quantile,
                                                                    bool fills_interval = false) {
  return std::make_shared<QuantileDistribution<Quantile>>(std::move(quantile), fills_interval);
}

/// Uniform over the surface of the unit sphere, or over the radii from `min_magnitude` to 1.
class ShellDistribution : public InPlaceDistribution {
public:
  ShellDistribution(bool surface, double min_magnitude);

  static void declare(Parameters& parameters, bool& surface, double& min_magnitude);

  bool fills_unit_ball(Index /*width*/) const override { return inner_radius_ == 0; }

protected:
  /// Samples each row of `samples` independently.
  void write(Rows samples, std::span<double> values, Random& random) const override;

  /// Returns `min_magnitude`, or 1 if `surface` is set.
  double get_inner_radius() const { return inner_radius_; }

private:
  double inner_radius_;
};

} // namespace nef
