#pragma once

#include <nef/distribution.hpp>

#include <limits>
#include <memory>

// The built-in distributions. Each is a plug-in type (see PluginOf), whose parameters and ranges
// are listed in docs/types.md.
namespace nef {

class Catalogue;

/// Samples from [`low`, `high`). If `integer` is true, the samples are integers.
struct Uniform {
  static constexpr About about{"Uniform",
                               "The uniform distribution from low up to, but not including, high."};
  double low = 0;
  double high = 1;
  bool integer = false;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples with the given `mean` and standard deviation `std`.
struct Gaussian {
  static constexpr About about{"Gaussian", "The normal distribution."};
  double mean = 0;
  double std = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples `shift` plus an exponential variate of mean `scale`, clipped to just below `high`.
struct Exponential {
  static constexpr About about{
      "Exponential", "The exponential distribution, starting at shift and clipped below high."};
  double scale = 1;
  double shift = 0;
  double high = std::numeric_limits<double>::infinity();

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Selects elements or rows of `options`, with probabilities proportional to `weights` (default:
/// equal).
struct Choice {
  static constexpr About about{"Choice", "A random choice from a list of numbers or vectors."};
  Array options{};
  Array weights{};

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Returns `samples`, which has one row per sample and must match the requested count.
struct Samples {
  static constexpr About about{"Samples", "A fixed list of samples, returned in order."};
  Array samples{};

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples from the relative probabilities `p` at the ascending points `x`.
struct PDF {
  static constexpr About about{"PDF",
                               "A distribution defined by its probabilities at a list of points."};
  Array x{};
  Array p{};

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples vectors with a norm from `min_magnitude` to 1, or unit vectors if `surface` is true.
struct UniformHypersphere {
  static constexpr About about{"UniformHypersphere",
                               "Independent points in the unit ball, or on its surface."};
  bool surface = false;
  double min_magnitude = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples like UniformHypersphere, but from a low-discrepancy sequence.
struct ScatteredHypersphere {
  static constexpr About about{"ScatteredHypersphere",
                               "Evenly spread points in the unit ball, or on its surface."};
  bool surface = false;
  double min_magnitude = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples the dot product of two random unit vectors of size `dimensions`.
struct CosineSimilarity {
  static constexpr About about{"CosineSimilarity", "The dot product of two random unit vectors."};
  Index dimensions = 0;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples the norm of `subdimensions` elements of a random unit vector of size `dimensions`.
struct SubvectorLength {
  static constexpr About about{"SubvectorLength",
                               "The norm of a subvector of a random unit vector."};
  Index dimensions = 0;
  Index subdimensions = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Samples intercepts such that each neuron is active on `fraction` of the ball. It is valid only
/// for an ensemble's intercepts.
struct ActiveFraction {
  static constexpr About about{
      "ActiveFraction",
      "Intercepts at which each neuron fires for a given fraction of the inputs."};
  Values fraction{};

  void declare(Parameters& parameters);
  std::shared_ptr<const DistributionModel> make() const;
};

/// Registers the built-in distributions. Throws ModelError if one is already registered.
void add_distributions(Catalogue& catalogue);

} // namespace nef
