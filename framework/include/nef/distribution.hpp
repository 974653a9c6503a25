#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>
#include <nef/random.hpp>

#include <algorithm>
#include <span>
#include <string_view>

namespace nef {

/// The shape of a sample request: `count` samples of `width` values each.
struct Draw {
  Index count = 1;
  Index width = 1;
  Index ensemble_dimensions = 0; ///< The requesting ensemble's dimensions, or 0.
};

/// The plug-in interface of probability distributions.
class DistributionModel : public PluginBase {
public:
  static constexpr Family family = Family::distribution;

  /// Returns a `draw.count` x `draw.width` array, using only `random` for randomness. Throws
  /// ModelError if the distribution does not support that shape.
  virtual Array sample(const Draw& draw, Random random) const = 0;
  /// Writes one sample to `values`. Noise processes call this on every step, so override it to
  /// avoid allocating.
  virtual void fill(std::span<double> values, Random random) const {
    const Array drawn = sample({.width = std::ssize(values)}, random);
    std::copy_n(drawn.values().begin(), values.size(), values.begin());
  }
  /// Returns whether samples of `width` values are uniform over the unit ball.
  virtual bool fills_unit_ball(Index /*width*/) const { return false; }
};

using Distribution = Plugin<DistributionModel>;

/// Either an explicit array or a distribution to sample an array from. It is unset by default.
class Values {
public:
  Values() = default;
  template <class = void> Values(std::initializer_list<double> vector) : array_(vector) {}
  Values(std::initializer_list<std::initializer_list<double>> rows) : array_(rows) {}
  template <std::convertible_to<Array> T> Values(const T& array) : array_(array) {}
  Values(Distribution distribution) : distribution_(std::move(distribution)) {}
  template <PluginOf<DistributionModel> T> Values(T type) : distribution_(std::move(type)) {}

  bool has_value() const { return array_.has_value() || distribution_; }
  /// Returns the explicit array, which is unset if this holds a distribution.
  const Array& array() const { return array_; }
  /// Returns the distribution, which is unset if this holds an array.
  const Distribution& distribution() const { return distribution_; }

  /// Throws ModelError, naming `key`, if `materialize` cannot convert the array to the shape of
  /// `draw`.
  void check_shape(const Draw& draw, std::string_view key) const;
  /// Returns a `draw.count` x `draw.width` array. A scalar is broadcast, and a vector is the only
  /// column or the only row. Throws ModelError, naming `key`, if the values are unset, have another
  /// shape or are not finite.
  Array materialize(const Draw& draw, const Random& random, std::string_view key) const;

private:
  Array array_;
  Distribution distribution_;
};

} // namespace nef
