// Compares each library network's RMS error with the Nengo reference from nengo_errors.py.

#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <iostream>
#include <map>

namespace nef::test {
namespace {

const std::filesystem::path data_directory = "tests/unit/models/networks";

struct MeanEstimate {
  double mean = 0;
  double standard_error = 0;
};

double measure_rms_error(const Model& model, double time, Index seed) {
  Simulation simulation(model, {.threads = 1, .seed = seed});
  simulation.run(time);
  const ConstRows samples = simulation.samples(model.find_probe("error"));
  const Index first_row = samples.rows / 2;
  double sum = 0;
  for (Index row = first_row; row < samples.rows; ++row) {
    for (const double value : samples[row]) {
      sum += value * value;
    }
  }
  return std::sqrt(sum / ((samples.rows - first_row) * samples.cols));
}

MeanEstimate estimate_mean_error(const std::filesystem::path& file) {
  constexpr Index seed_count = 20;
  Model model = Model::load(file);
  double sum = 0;
  double sum_of_squares = 0;
  for (Index seed = 0; seed < seed_count; ++seed) {
    const double error = measure_rms_error(model, model.settings().time, seed);
    sum += error;
    sum_of_squares += error * error;
  }
  const double mean = sum / seed_count;
  return {mean, std::sqrt((sum_of_squares / seed_count - mean * mean) / (seed_count - 1))};
}

TEST(NetworkTest, ErrorDoesNotExceedNengoReference) {
  std::map<std::string, MeanEstimate> references;
  std::ifstream table(data_directory / "nengo_errors.txt");
  for (std::string name; table >> name;) {
    table >> references[name].mean >> references[name].standard_error;
  }
  for (const auto& file : std::filesystem::directory_iterator(data_directory / "cases")) {
    const std::string name = file.path().stem();
    const MeanEstimate nengo_estimate = references.at(name);
    const MeanEstimate nefsim_estimate = estimate_mean_error(file.path());
    const double margin =
        3 * std::hypot(nefsim_estimate.standard_error, nengo_estimate.standard_error);
    std::cout << name << ": " << nefsim_estimate.mean << ", Nengo " << nengo_estimate.mean << " +- "
              << margin << "\n";
    EXPECT_LE(nefsim_estimate.mean, nengo_estimate.mean + margin) << name;
  }
}

} // namespace
} // namespace nef::test
