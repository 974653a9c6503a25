#include "tests/support/instruction_sets.hpp"

#include <nef/function.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace nef::test {
namespace {

/// Returns enough arguments to use the SIMD kernels, both inside and outside their valid ranges.
std::vector<double> make_test_arguments() {
  constexpr double pi = std::numbers::pi;
  std::vector<double> values{0, 1, pi, pi / 2, 1000 * pi, 699, 705, 720, 38999, INFINITY, NAN};
  for (int power = -305; power <= 305; power += 10) {
    values.push_back(std::pow(10.0, power));
  }
  for (int i = 1; i < 500; ++i) {
    values.push_back(0.0437 * i);
  }
  for (const double value : std::vector(values)) {
    values.push_back(-value);
  }
  values.push_back(0.5);
  return values;
}

void expect_matches_reference(const char* text, double (*reference_function)(double)) {
  const std::vector<double> x = make_test_arguments();
  const Index size = std::ssize(x);
  std::vector<double> y(size);
  const Function function(text);
  function->bind(size, size, 0.001)
      ->evaluate({}, {x.data(), 1, size, size}, {y.data(), 1, size, size});
  for (Index i = 0; i < size; ++i) {
    const double expected = reference_function(x[i]);
    EXPECT_TRUE(std::isnan(expected) ? std::isnan(y[i])
                                     : y[i] == expected || std::abs(y[i] / expected - 1) < 1e-14)
        << text << " at x = " << x[i] << " is " << y[i] << ", expected " << expected;
  }
}

TEST(VectorMathTest, MatchesLibmOnEveryInstructionSet) {
  for_each_instruction_set([] {
    expect_matches_reference("sin(x)", [](double x) { return std::sin(x); });
    expect_matches_reference("cos(x)", [](double x) { return std::cos(x); });
    expect_matches_reference("exp(x)", [](double x) { return std::exp(x); });
    expect_matches_reference("log(x)", [](double x) { return std::log(x); });
    expect_matches_reference("tanh(x)", [](double x) { return std::tanh(x); });
  });
}

} // namespace
} // namespace nef::test
