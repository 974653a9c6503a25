// Reproduces the published experiment: three neuron types by three functions, with ten neurons.
#include "published_experiment.hpp"
#include "solver_study.hpp"

#include <nef/neurons.hpp>

#include <cmath>
#include <numeric>

namespace {

using namespace published;

constexpr std::array functions{"x", "x**2", "x**4 - x**3 - x**2"};

std::vector<double> to_vector(const nef::Array& array) {
  return {array.values().begin(), array.values().end()};
}

/// Plots the tuning curve of the neuron with the highest intercept, which has the fewest segments.
nef::Plot make_segment_plot(Trial trial) {
  const std::vector<double> intercepts = to_vector(trial.dense.tuning().intercepts);
  const auto neuron = std::max_element(intercepts.begin(), intercepts.end()) - intercepts.begin();
  nef::Series curve{.name = "Tuning curve", .x = to_vector(trial.dense.points()), .color = 6};
  for (nef::Index m = 0; m < std::ssize(curve.x); ++m) {
    curve.y.push_back(trial.dense.activities()(m, neuron));
  }
  nef::Plot plot{"One LIFRate neuron", {.label = "x"}, {.label = "Rate", .unit = "Hz"}};
  for (const nef::TaylorSegment& segment : nef::GeometricTaylor::segments(trial.training, neuron)) {
    nef::Series segment_series{.name = plot.series.empty() ? "Taylor polynomials" : "",
                               .color = std::ssize(plot.series) % 2};
    for (const double u : make_grid(100)) {
      segment_series.x.push_back(segment.center + u * segment.half_width);
      segment_series.y.push_back(segment.evaluate(u));
    }
    plot.series.push_back(segment_series);
    plot.x_marks.push_back(segment.center - segment.half_width);
    plot.x_marks.push_back(segment.center + segment.half_width);
  }
  plot.x.min = std::max(-1.0, plot.x_marks.front() - 0.05);
  plot.x.max = std::min(1.0, plot.x_marks.back() + 0.05);
  curve.stroke = nef::Stroke::dashed;
  plot.series.insert(plot.series.begin(), curve);
  return plot;
}

nef::Series make_error_series(nef::DecodingProblem& problem, const nef::Array& decoders) {
  nef::Series series{.x = to_vector(problem.points())};
  for (nef::Index m = 0; m < std::ssize(series.x); ++m) {
    const std::span<const double> rates = problem.activities().matrix()[m];
    series.y.push_back(std::inner_product(rates.begin(), rates.end(), decoders.values().begin(),
                                          -problem.target_values()[m]));
  }
  return series;
}

nef::Plot make_error_plot(Trial trial, const std::string& function) {
  nef::Plot plot{"f = " + function, {.label = "x", .min = -1, .max = 1}, {.label = "Decoded − f"}};
  for (const Method method : {random_points, taylor, geometric}) {
    nef::Series line = make_error_series(trial.dense, trial.decoders[method]);
    nef::Series markers = make_error_series(trial.training, trial.decoders[method]);
    line.name = method_names[method];
    line.stroke = method == geometric ? nef::Stroke::dashed : nef::Stroke::line;
    markers.stroke = nef::Stroke::markers;
    line.color = markers.color = method == random_points ? 1 : method == taylor ? 5 : 6;
    plot.series.insert(plot.series.begin(), {line, markers});
  }
  const nef::Tuning& tuning = trial.dense.tuning();
  for (nef::Index i = 0; i < n_neurons; ++i) {
    plot.x_marks.push_back(tuning.encoders[i] * tuning.intercepts[i]);
  }
  return plot;
}

void add_row(nef::TextTable& table, const nef::NeuronType& type, const char* function,
             const std::array<std::vector<double>, n_methods>& errors) {
  table.rows.push_back({std::string(type.name()), function});
  for (const std::vector<double>& error : errors) {
    table.rows.back().push_back(nef::Estimate::from_samples(error).to_string());
  }
}

bool run_comparison(nef::Index seed_count, nef::Report& report) {
  const std::vector<nef::NeuronType> types{nef::ReLU{}, nef::Sigmoid{}, nef::LIFRate{}};
  nef::TextTable dense{"llrrrrr", {{"neurons", "function"}}};
  dense.rows[0].insert(dense.rows[0].end(), method_names.begin(), method_names.end());
  nef::TextTable training = dense;
  dense.rows[0].emplace_back("beats random");
  bool integrals_outperform = true;
  for (const nef::NeuronType& type : types) {
    for (const char* function : functions) {
      const Errors errors = Experiment(type, function).measure_errors(seed_count);
      add_row(training, type, function, errors.training);
      add_row(dense, type, function, errors.dense);
      const double win_fraction = errors.compute_win_fraction(geometric);
      dense.rows.back().push_back(std::to_string(std::lround(100 * win_fraction)) + "%");
      integrals_outperform = integrals_outperform && win_fraction > 0.5;
    }
  }
  report.text("Ten neurons, reg = 0.01, and LstsqL2 on 50 points as the baseline. Errors are the "
              "RMSE as a percentage of the function's RMS: means over " +
              std::to_string(seed_count) + " ensembles, with 95% intervals.");
  std::puts("Error (%) on a dense grid");
  report.section("Error on a dense grid")
      .text("The integrals beat random points; the last column says how often Geometric does. "
            "Evenly scattered points are nearly as good as the integrals.");
  study::show_table(dense, report);
  std::puts("Error (%) on the 50 random points");
  report.section("Error on the 50 random points")
      .text("The baseline was fitted to these points, so its error here is optimistically biased.");
  study::show_table(training, report);

  report.section("Taylor segments")
      .text("GeometricTaylor replaces a tuning curve by a quadratic on each segment.")
      .plots({make_segment_plot(Experiment(nef::LIFRate{}, "x").run_trial(0))});
  for (const nef::NeuronType& type : types) {
    std::vector<nef::Plot> plots;
    plots.reserve(functions.size());
    for (const char* function : functions) {
      plots.push_back(make_error_plot(Experiment(type, function).run_trial(0), function));
    }
    report.section("Error along x: " + std::string(type.name()))
        .text("One ensemble. Dots are the training points, and dotted lines the intercepts.")
        .plots(plots);
  }
  return integrals_outperform;
}

} // namespace

int main(int argc, char** argv) {
  return study::run(argc, argv, "The published geometric decoder experiment", 30, run_comparison);
}
