#pragma once

#include <nef/error.hpp>
#include <nef/function.hpp>

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace nef::test {

/// Evaluates `function` for one row, with a new evaluator.
inline std::vector<double> evaluate_single_row(const Function& function, double t,
                                               const std::vector<double>& x = {}) {
  const Index size_in = std::ssize(x);
  const Index size_out = function->size_out(size_in);
  std::vector<double> y(size_out);
  function->bind(size_in, size_out, 0.001)
      ->evaluate({&t, 1}, {x.data(), 1, size_in, size_in}, {y.data(), 1, size_out, size_out});
  return y;
}

} // namespace nef::test
