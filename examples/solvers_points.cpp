// Shows that the error of LstsqL2 converges to that of Geometric as the sample points increase.
#include "solver_study.hpp"

#include <nef/geometric.hpp>
#include <nef/model.hpp>
#include <nef/parts/distributions.hpp>
#include <nef/solvers.hpp>

#include <cmath>

namespace {

constexpr double reg = 0.01;
constexpr nef::Index n_neurons = 100;

/// Returns the held-out error for each seed. An ensemble's neurons depend on its name and the seed,
/// so every call uses the same neurons.
std::vector<double> measure_errors(const nef::Solver& solver, nef::Index dimensions,
                                   const nef::EnsembleOptions& options, nef::Index seed_count) {
  nef::Model model;
  model.probe("x", model.ensemble("a", n_neurons, dimensions, options));
  const nef::Comparison comparison =
      nef::compare_solvers(model, {.solvers = {{.solver = solver}}, .seeds = seed_count});
  return comparison.targets[0].scores[0].held_out_error;
}

nef::Plot make_convergence_plot(nef::Index dimensions, nef::Index seed_count,
                                nef::TextTable& table) {
  nef::Series exact{.name = "Geometric", .stroke = nef::Stroke::dashed};
  nef::Series random{.name = "LstsqL2, random", .stroke = nef::Stroke::line_and_markers};
  nef::Series scattered{.name = "LstsqL2, scattered", .stroke = nef::Stroke::line_and_markers};
  const std::vector<double> limit =
      measure_errors(nef::Geometric{.reg = reg}, dimensions, {}, seed_count);
  for (const nef::Index point_count : {50, 100, 200, 500, 1000, 2000, 5000, 10000}) {
    const auto measure_sampled_errors = [&](const nef::Values& points) {
      return measure_errors(nef::LstsqL2{.reg = reg}, dimensions,
                            {.eval_points = points, .n_eval_points = point_count}, seed_count);
    };
    const auto x = static_cast<double>(point_count);
    table.rows.push_back(
        {std::to_string(dimensions), std::to_string(point_count),
         study::add_point(random, x, measure_sampled_errors(nef::UniformHypersphere{})).to_string(),
         study::add_point(scattered, x, measure_sampled_errors(nef::ScatteredHypersphere{}))
             .to_string(),
         study::add_point(exact, x, limit).to_string()});
  }
  return {"d = " + std::to_string(dimensions),
          {.label = "Sample points", .log = true, .ticks = {100, 1000, 10000}},
          {.label = "Held-out error", .unit = "%", .log = true},
          {exact, random, scattered}};
}

bool run_comparison(nef::Index seed_count, nef::Report& report) {
  nef::TextTable table{"rrrrr",
                       {{"dimensions", "points", "random (%)", "scattered (%)", "Geometric (%)"}}};
  const std::vector<nef::Plot> plots{make_convergence_plot(1, seed_count, table),
                                     make_convergence_plot(2, seed_count, table),
                                     make_convergence_plot(8, seed_count, table)};
  report.text("Decoding x from 100 LIF neurons with reg = 0.01: means over " +
              std::to_string(seed_count) + " ensembles, with 95% intervals.");
  report.plots(plots);
  study::show_table(table, report);

  bool converges = true;
  for (const nef::Plot& plot : plots) {
    const double limit = plot.series[0].y.back();
    const std::vector<double>& sampled_errors = plot.series[1].y;
    converges = converges && sampled_errors.front() > limit &&
                std::abs(sampled_errors.back() / limit - 1) < 0.03;
  }
  return converges;
}

} // namespace

int main(int argc, char** argv) {
  return study::run(argc, argv, "Error against the number of sample points", 2, run_comparison);
}
