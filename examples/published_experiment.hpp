#pragma once

#include <nef/decoding_problem.hpp>
#include <nef/geometric.hpp>
#include <nef/graph.hpp>
#include <nef/model.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <algorithm>
#include <array>
#include <vector>

// The experiment of A. Voelker's notebook "Geometric Decoder Optimization".
namespace published {

inline constexpr nef::Index n_neurons = 10;
inline constexpr nef::Index n_points = 50;
inline constexpr double reg = 0.01;

enum Method { random_points, scattered_points, taylor, geometric, n_methods };
inline constexpr std::array<const char*, n_methods> method_names{
    "50 random points", "50 scattered points", "GeometricTaylor", "Geometric"};

/// Returns the midpoints of `count` equal subintervals of [-1, 1].
inline std::vector<double> make_grid(nef::Index count) {
  std::vector<double> points(count);
  for (nef::Index m = 0; m < count; ++m) {
    points[m] = static_cast<double>(2 * m + 1) / static_cast<double>(count) - 1;
  }
  return points;
}

/// One ensemble, with the decoders that each method computes for one function.
struct Trial {
  nef::DecodingProblem training; ///< The problem on the random sample points.
  nef::DecodingProblem dense;
  std::array<nef::Array, n_methods> decoders;

  /// Returns the relative error of `method` on `problem`, in percent.
  double compute_error(nef::DecodingProblem& problem, int method) {
    return 100 * nef::compute_decoding_error(problem, decoders[method]).get_relative_error();
  }
};

inline Trial solve_trial(const nef::Tuning& tuning, const nef::Function& function, nef::Index seed,
                         nef::ThreadPool& pool) {
  const auto make_problem = [&](const nef::EvalPoints& points) {
    return nef::DecodingProblem(tuning, {{.function = function}}, points, pool, nef::Random(seed));
  };
  nef::DecodingProblem random = make_problem({nef::UniformHypersphere{}, n_points});
  nef::DecodingProblem scattered = make_problem({nef::ScatteredHypersphere{}, n_points});
  const nef::Solver baseline = nef::LstsqL2{.reg = reg};

  // As published, the integrals take their sigma from the baseline's sampled rates.
  const std::span<const double> rates = random.activities().values();
  const double sigma = reg * *std::max_element(rates.begin(), rates.end());
  const double matched_reg = sigma / nef::Geometric{.reg = 1}.integrals(random).sigma;
  return {random,
          make_problem({make_grid(1000)}),
          {baseline->solve(random), baseline->solve(scattered),
           nef::Solver(nef::GeometricTaylor{.reg = matched_reg})->solve(random),
           nef::Solver(nef::Geometric{.reg = matched_reg})->solve(random)}};
}

/// Each method's error for each seed.
struct Errors {
  std::array<std::vector<double>, n_methods> training;
  std::array<std::vector<double>, n_methods> dense;

  /// Returns the fraction of seeds for which `method` has a lower dense-grid error than the random
  /// points.
  double compute_win_fraction(Method method) const {
    double win_count = 0;
    for (std::size_t seed = 0; seed < dense[method].size(); ++seed) {
      win_count += dense[method][seed] < dense[random_points][seed] ? 1 : 0;
    }
    return win_count / static_cast<double>(dense[method].size());
  }
};

class Experiment {
public:
  Experiment(const nef::NeuronType& type, const char* function) : function_(function) {
    nef::Model model;
    model.ensemble("a", n_neurons, 1, {.neuron_type = type});
    graph_ = model.graph();
  }

  Trial run_trial(nef::Index seed) {
    return solve_trial(nef::sample_tuning(graph_->ensembles.front(), seed), function_, seed, pool_);
  }

  Errors measure_errors(nef::Index seed_count) {
    Errors errors;
    for (nef::Index seed = 0; seed < seed_count; ++seed) {
      Trial trial = run_trial(seed);
      for (int method = 0; method < n_methods; ++method) {
        errors.training[method].push_back(trial.compute_error(trial.training, method));
        errors.dense[method].push_back(trial.compute_error(trial.dense, method));
      }
    }
    return errors;
  }

private:
  nef::Function function_;
  std::shared_ptr<const nef::Graph> graph_;
  nef::ThreadPool pool_{1};
};

} // namespace published
