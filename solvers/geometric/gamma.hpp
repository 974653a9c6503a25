#pragma once

#include "solvers/geometric/series.hpp"

namespace nef::geometric {

/// Fills the upper triangle of `gamma`, which must be zero, with E[a a'] in two or more dimensions.
/// Returns the series used. Upsilon must be computed from the same series to be consistent.
Series integrate_gamma(const TuningCurves& curves, double absolute_tolerance, Rows gamma,
                       ThreadPool& pool);

} // namespace nef::geometric
