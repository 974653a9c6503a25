#include "framework/plugins/distributions/sampling.hpp"
#include "framework/plugins/distributions/sphere_lattice.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace nef {
namespace {

/// The random offsets already make each point uniformly distributed. Reflections only decorrelate
/// the lattices of separate draws, so a few are as effective as a full rotation, and much cheaper.
constexpr Index max_reflections = 4;

/// Fills `values` with two regular grids, one for each sign, in random order.
void scatter_on_line(std::span<double> values, double inner_radius, Random& random) {
  std::array<double, 3> draws{};
  random.fill_uniform(draws);
  const auto [positive_offset, negative_offset, rounding_draw] = draws;
  const Index count = std::ssize(values);
  const Index positive_count = (count + (rounding_draw < 0.5 ? 1 : 0)) / 2;
  // Inside-out Fisher-Yates shuffle. `values[i]` stores the random number for iteration i.
  random.fill_uniform(values);
  for (Index i = 0; i < count; ++i) {
    const bool is_positive = i < positive_count;
    const double radial_fraction =
        is_positive ? (i + positive_offset) / positive_count
                    : (i - positive_count + negative_offset) / (count - positive_count);
    const double length = 1 - radial_fraction * (1 - inner_radius);
    const auto swap_index = static_cast<Index>(values[i] * (i + 1));
    values[i] = values[swap_index];
    values[swap_index] = is_positive ? length : -length;
  }
}

/// Computes the steps of Roberts' R_d sequence: powers of 1 / x, where x^(d + 1) = x + 1.
std::vector<double> compute_roberts_steps(Index dimensions) {
  double root = 2;
  for (double previous_root = 0; std::abs(root - previous_root) > 1e-15;) {
    previous_root = std::exchange(root, std::pow(1 + root, 1.0 / (dimensions + 1)));
  }
  std::vector<double> steps;
  steps.reserve(dimensions);
  for (Index axis = 0; axis < dimensions; ++axis) {
    steps.push_back((axis == 0 ? 1 : steps.back()) / root);
  }
  return steps;
}

void scatter_in_space(Rows points, double inner_radius, Random& random) {
  const Index axis_count = inner_radius == 1 ? points.cols - 1 : points.cols;
  const std::vector<double> steps = compute_roberts_steps(axis_count);
  std::vector<double> offsets(steps.size());
  random.fill_uniform(offsets);
  const Array reflection_normals = UniformHypersphere{.surface = true}.make()->sample(
      {std::min(points.cols, max_reflections), points.cols}, random);
  simd::map_to_shell({steps, offsets, inner_radius, reflection_normals.matrix()}, points);
}

class ScatteredShell final : public ShellDistribution {
public:
  using ShellDistribution::ShellDistribution;

private:
  void write(Rows samples, std::span<double> values, Random& random) const override {
    if (samples.cols <= 1) {
      scatter_on_line(values, get_inner_radius(), random);
    } else if (samples.rows == 1) {
      ShellDistribution::write(samples, values, random);
    } else {
      scatter_in_space(samples, get_inner_radius(), random);
    }
  }
};

} // namespace

void ScatteredHypersphere::declare(Parameters& parameters) {
  ShellDistribution::declare(parameters, surface, min_magnitude);
}

std::shared_ptr<const DistributionModel> ScatteredHypersphere::make() const {
  return std::make_shared<ScatteredShell>(surface, min_magnitude);
}

} // namespace nef
