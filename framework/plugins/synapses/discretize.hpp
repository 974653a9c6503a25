#pragma once

#include <nef/array.hpp>

namespace nef {

/// The system x' = a x + b u, y = c x + d u, where x' is the derivative (continuous time) or the
/// next state (discrete time). All four arrays have rank 2.
struct SystemMatrices {
  Array a{};
  Array b{};
  Array c{};
  Array d{};
};

/// Discretizes `system` exactly for an input that is constant over each step of `dt` seconds.
/// Throws ModelError if the result is not finite.
SystemMatrices discretize_zero_order_hold(const SystemMatrices& system, double dt);

/// Discretizes `system` with the generalized bilinear transform: `alpha` is 0 for Euler's method,
/// 1/2 for Tustin's and 1 for backward differences. Throws ModelError if the result is not finite.
SystemMatrices discretize_bilinear(const SystemMatrices& system, double dt, double alpha);

} // namespace nef
