// Measures the error and solve time of LstsqL2 and Geometric, from 1 to 64 dimensions.
#include "solver_study.hpp"

#include <nef/geometric.hpp>
#include <nef/model.hpp>
#include <nef/solvers.hpp>

namespace {

constexpr double reg = 0.01;

/// Adds a section for one function. Returns whether Geometric is never more than 2% worse.
bool sweep_dimensions(const std::string& heading, const char* function,
                      nef::Index neurons_per_dimension, nef::Index seed_count,
                      nef::Report& report) {
  const nef::CompareOptions options{
      .solvers = {{"Geometric", nef::Geometric{.reg = reg}}, {"LstsqL2", nef::LstsqL2{.reg = reg}}},
      .seeds = seed_count};
  const nef::Axis x{.label = "Dimensions", .log = true, .ticks = {1, 2, 4, 8, 16, 32, 64}};
  const std::vector<nef::Series> solver_series{
      {.name = "Geometric", .stroke = nef::Stroke::line_and_markers},
      {.name = "LstsqL2", .stroke = nef::Stroke::line_and_markers}};
  nef::Plot error_plot{
      "Held-out error", x, {.label = "Error", .unit = "%", .log = true}, solver_series};
  nef::Plot time_plot{
      "Time to solve", x, {.label = "Time", .unit = "ms", .log = true}, solver_series};
  nef::TextTable table{"rrrrrr",
                       {{"dimensions", "neurons", "Geometric (%)", "LstsqL2 (%)", "Geometric (ms)",
                         "LstsqL2 (ms)"}}};
  bool is_within_tolerance = true;
  for (const double d : x.ticks) {
    const auto dimensions = static_cast<nef::Index>(d);
    const nef::Index n_neurons = neurons_per_dimension * dimensions;
    nef::Model model;
    const nef::Ensemble a = model.ensemble("a", n_neurons, dimensions);
    model.connect(a, model.passthrough("out", dimensions), {.function = function});
    const auto scores = nef::compare_solvers(model, options).targets[0].scores;
    table.rows.push_back(
        {std::to_string(dimensions), std::to_string(n_neurons),
         study::add_point(error_plot.series[0], d, scores[0].held_out_error).to_string(),
         study::add_point(error_plot.series[1], d, scores[1].held_out_error).to_string(),
         study::add_point(time_plot.series[0], d, scores[0].milliseconds).to_string(),
         study::add_point(time_plot.series[1], d, scores[1].milliseconds).to_string()});
    is_within_tolerance = is_within_tolerance &&
                          error_plot.series[0].y.back() <= 1.02 * error_plot.series[1].y.back();
  }
  std::puts(heading.c_str());
  report.section(heading).plots({error_plot, time_plot});
  study::show_table(table, report);
  return is_within_tolerance;
}

bool run_comparison(nef::Index seed_count, nef::Report& report) {
  // The default of two seeds is a smoke test, and uses smaller ensembles.
  const nef::Index neurons_per_dimension = seed_count > 2 ? 20 : 10;
  report.text(std::to_string(neurons_per_dimension) +
              " LIF neurons for each dimension, with reg = 0.01: means over " +
              std::to_string(seed_count) + " ensembles, with 95% intervals.");
  const bool polynomial_passed =
      sweep_dimensions("A polynomial: f = x", "x", neurons_per_dimension, seed_count, report);
  const bool sampled_passed = sweep_dimensions("Any other function: f = sin(2*x)", "sin(2*x)",
                                               neurons_per_dimension, seed_count, report);
  return polynomial_passed && sampled_passed;
}

} // namespace

int main(int argc, char** argv) {
  return study::run(argc, argv, "Error and time against dimension", 2, run_comparison);
}
