#pragma once

#include <nef/decoding_problem.hpp>
#include <nef/geometric.hpp>
#include <nef/graph.hpp>
#include <nef/model.hpp>
#include <nef/neurons.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace nef::test {

inline const std::vector<NeuronType>& get_tested_neuron_types() {
  static const std::vector<NeuronType> types{ReLU{}, Sigmoid{}, LIFRate{}};
  return types;
}

inline ThreadPool& get_serial_pool() {
  static ThreadPool pool(1);
  return pool;
}

inline Tuning sample_test_tuning(Index n_neurons, Index dimensions,
                                 const EnsembleOptions& options = {}, Index seed = 0) {
  Model model;
  model.ensemble("a", n_neurons, dimensions, options);
  return sample_tuning(model.graph()->ensembles.front(), seed);
}

inline DecodingProblem make_test_problem(const Tuning& tuning, const Function& function = {}) {
  return {tuning, {{.function = function}}, {}, get_serial_pool()};
}

inline Array solve_test_problem(const Solver& solver, DecodingProblem problem) {
  return solver->solve(problem);
}

/// Returns |actual - expected| / |expected| in the Frobenius norm.
inline double compute_relative_frobenius_error(const Array& actual, const Array& expected) {
  EXPECT_EQ(actual.size(), expected.size());
  double squared_error = 0;
  double squared_norm = 0;
  for (Index i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    squared_error += std::pow(actual[i] - expected[i], 2);
    squared_norm += std::pow(expected[i], 2);
  }
  return std::sqrt(squared_error / squared_norm);
}

/// Returns the first diagnostic of the ModelError that `action` throws, as text, or "no error".
template <class Action> std::string capture_diagnostic_text(const Action& action) {
  try {
    action();
  } catch (const ModelError& error) {
    return error.faults().front().to_string();
  }
  return "no error";
}

} // namespace nef::test
