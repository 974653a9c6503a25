// Registers a custom solver, and compares it with the built-in solvers.
#include "solver_study.hpp"

#include <nef/decoding_problem.hpp>
#include <nef/model.hpp>

#include <numeric>

namespace {

/// Fits one neuron at a time to the residual of the others. Early stopping regularizes the result.
struct CoordinateDescent : nef::SolverModel {
  static constexpr nef::About about{"CoordinateDescent", "Fits one neuron at a time."};
  nef::Index sweeps = 100;

  void declare(nef::Parameters& parameters) {
    parameters.add("sweeps", sweeps, "The number of passes over the neurons.").at_least(1);
  }

  nef::Array solve(nef::DecodingProblem& problem) const override {
    const nef::Array curves = problem.activities().transpose();
    nef::Array residuals = problem.target_values().transpose();
    nef::Array decoders = nef::Array::zeros({problem.n_outputs(), problem.n_neurons()});
    for (nef::Index output = 0; output < decoders.rows(); ++output) {
      for (nef::Index step = 0; step < sweeps * curves.rows(); ++step) {
        const nef::Index neuron = step % curves.rows();
        decoders.edit_matrix()(output, neuron) +=
            subtract_projection(curves.matrix()[neuron], residuals.edit_matrix()[output]);
      }
    }
    return decoders;
  }

  /// Subtracts the projection of `residual` onto `curve` from `residual`, and returns its
  /// coefficient.
  static double subtract_projection(std::span<const double> curve, std::span<double> residual) {
    const double squared_norm = std::inner_product(curve.begin(), curve.end(), curve.begin(), 0.0);
    const double dot_product =
        std::inner_product(curve.begin(), curve.end(), residual.begin(), 0.0);
    const double coefficient = squared_norm > 0 ? dot_product / squared_norm : 0;
    for (std::size_t m = 0; m < curve.size(); ++m) {
      residual[m] -= coefficient * curve[m];
    }
    return coefficient;
  }
};

bool run_comparison(nef::Index seed_count, nef::Report& report) {
  // A registered solver can be named like a built-in one: in model files, and after --solvers in a
  // program whose main() calls nef::run_command_line(argc, argv, catalogue).
  nef::Catalogue catalogue = nef::standard_catalogue();
  catalogue.add<CoordinateDescent>();
  nef::CompareOptions options{.seeds = seed_count};
  for (const char* text :
       {"CoordinateDescent", "{type: CoordinateDescent, sweeps: 5}", "LstsqL2", "Geometric"}) {
    options.solvers.push_back(
        {text, nef::Solver(nef::parse_plugin(text, nef::Family::solver, catalogue))});
  }

  nef::Model model;
  const nef::Ensemble ensemble = model.ensemble("pair", 100, 2);
  model.connect(ensemble, model.passthrough("product", 1), {.function = "x[0]*x[1]"});

  const nef::Comparison comparison = nef::compare_solvers(model, options);
  std::fputs(comparison.table().text().c_str(), stdout);
  comparison.add_to(report);
  const auto get_mean_error = [&](int solver) {
    return nef::Estimate::from_samples(comparison.targets[0].scores[solver].held_out_error).mean;
  };
  return get_mean_error(0) < get_mean_error(1) && get_mean_error(0) < 1.5 * get_mean_error(2);
}

} // namespace

int main(int argc, char** argv) {
  return study::run(argc, argv, "A custom solver", 5, run_comparison);
}
