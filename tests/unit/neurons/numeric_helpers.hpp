#pragma once

#include <nef/array.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace nef::test {

using DoubleValues = std::vector<double>;

inline DoubleValues make_evenly_spaced(double first, double last, Index count) {
  DoubleValues values(count);
  for (Index i = 0; i < count; ++i) {
    values[i] = first + (last - first) * i / (count - 1);
  }
  return values;
}

inline testing::AssertionResult are_all_near(const DoubleValues& actual,
                                             const DoubleValues& expected,
                                             double absolute_tolerance,
                                             double relative_tolerance = 0) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure()
           << "size is " << actual.size() << ", expected " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!(std::abs(actual[i] - expected[i]) <=
          absolute_tolerance + relative_tolerance * std::abs(expected[i]))) {
      return testing::AssertionFailure()
             << "actual[" << i << "] is " << actual[i] << ", expected " << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

} // namespace nef::test
