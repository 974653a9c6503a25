#pragma once

#include "solvers/geometric/expansion.hpp"
#include "solvers/geometric/series.hpp"

namespace nef::geometric {

/// Above this degree, cancellation in the alternating sums of Pizzetti's formula is too large.
inline constexpr Index max_exact_degree = min_series_order;

/// Adds E[p a'] to a row of `upsilon` for each polynomial p.
void integrate_upsilon(const TuningCurves& curves, const Series& series,
                       const std::vector<Expansion>& polynomials, Rows upsilon, ThreadPool& pool);

} // namespace nef::geometric
