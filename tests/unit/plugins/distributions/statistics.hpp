#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>
#include <vector>

namespace nef::test {

using DoubleValues = std::vector<double>;
using Cdf = std::function<double(double)>;

inline double evaluate_uniform_cdf(double x) { return x; }
inline double evaluate_normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// Returns the maximum distance between the empirical CDF of `values` and `cdf`.
inline double compute_ks_distance(std::span<const double> values, const Cdf& cdf) {
  DoubleValues sorted(values.begin(), values.end());
  std::sort(sorted.data(), sorted.data() + sorted.size());
  const auto count = static_cast<double>(sorted.size());
  double max_distance = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double distance = std::abs(cdf(sorted[i]) - (i + 0.5) / count) + 0.5 / count;
    max_distance = distance <= max_distance || std::isnan(max_distance) ? max_distance : distance;
  }
  return max_distance;
}

/// Runs the Kolmogorov-Smirnov test of `values` against `cdf`, at significance level 1e-4.
inline testing::AssertionResult passes_ks_test(std::span<const double> values, const Cdf& cdf) {
  const double statistic = compute_ks_distance(values, cdf) * std::sqrt(values.size());
  return testing::AssertionResult(statistic < 2.23)
         << "Kolmogorov-Smirnov statistic = " << statistic;
}

} // namespace nef::test
