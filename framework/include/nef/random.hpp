#pragma once

#include <nef/array.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace nef {

/// A counter-based random stream. Its values depend only on its seed and derivation, so it can be
/// recreated on any thread and is not stored in checkpoints. A copy continues the same sequence
/// independently. No member function allocates or throws.
class Random {
public:
  explicit Random(std::uint64_t seed = 0);

  /// Returns an independent stream identified by `name`, regardless of this stream's position.
  Random child(std::string_view name) const;
  /// Returns an independent stream identified by `number`, regardless of this stream's position.
  Random child(std::uint64_t number) const;
  /// Returns the independent stream of `step`. It is fast enough to call on every step.
  Random at_step(Index step) const;

  /// Returns a uniform sample from [0, 1).
  double uniform();
  /// Fills `values` with uniform samples from [0, 1).
  void fill_uniform(std::span<double> values);
  /// Fills `values` with uniform samples from [0, 1) at 24-bit resolution. It is faster than
  /// `fill_uniform`, and generates the same values in both precisions.
  void fill_coarse_uniform(std::span<float> values);
  void fill_coarse_uniform(std::span<double> values);
  /// Returns a normal sample with mean 0 and standard deviation 1.
  double normal();
  /// Fills `values` with standard normal samples.
  void fill_normal(std::span<double> values);
  /// Returns a uniform integer from 0 to `count` - 1. `count` must be positive.
  Index below(Index count);

private:
  std::array<std::uint64_t, 2> key_{};
  std::uint64_t step_ = 0;
  std::uint64_t position_ = 0;
};

} // namespace nef
