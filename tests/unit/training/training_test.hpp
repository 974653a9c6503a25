#pragma once

#include <nef/model.hpp>
#include <nef/training.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace nef::test {

using testing::AllOf;
using testing::HasSubstr;

inline const TrainerOptions double_precision_options{.precision = Precision::full, .threads = 1};

inline Network parse_training_model(const std::string& yaml) {
  return parse_model(yaml, "model.yaml", standard_catalogue());
}

inline double compute_max_magnitude(const Array& values) {
  double max_magnitude = 0;
  for (const double value : values.values()) {
    max_magnitude = std::max(max_magnitude, std::abs(value));
  }
  return max_magnitude;
}

/// Returns max|actual - expected| / max|expected|.
inline double compute_max_relative_error(Array actual, const Array& expected) {
  EXPECT_EQ(actual.shape(), expected.shape());
  EXPECT_TRUE(actual.is_finite());
  std::ranges::transform(actual.edit(), expected.values(), actual.edit().begin(), std::minus());
  return compute_max_magnitude(actual) / compute_max_magnitude(expected);
}

} // namespace nef::test
