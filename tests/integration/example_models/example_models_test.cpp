// Compares each introductory model in examples/ with its analytic solution.
#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <functional>
#include <numbers>

namespace nef {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

class ExampleRun {
public:
  explicit ExampleRun(const std::string& name, const ReadOptions& options = {})
      : model_(Model::load("examples/" + name + ".yaml", options)), simulation_(model_) {
    simulation_.run(model_.settings().time);
  }

  double get_probe_value(const std::string& probe, double time, Index element = 0) const {
    return simulation_.samples(model_.find_probe(probe))(simulation_.convert_to_steps(time) - 1,
                                                         element);
  }

  double compute_rmse(const std::string& probe,
                      const std::function<double(double)>& reference_function, double start_time,
                      double end_time) const {
    double sum_of_squares = 0;
    const Index first_step = simulation_.convert_to_steps(start_time);
    const Index end_step = simulation_.convert_to_steps(end_time);
    for (Index step = first_step; step < end_step; ++step) {
      const double time = static_cast<double>(step) * simulation_.dt();
      sum_of_squares += std::pow(get_probe_value(probe, time) - reference_function(time), 2);
    }
    return std::sqrt(sum_of_squares / static_cast<double>(end_step - first_step));
  }

private:
  Model model_;
  Simulation simulation_;
};

/// Approximates a 1 Hz sine wave filtered by two synapses of 5 ms and one of 10 ms.
double evaluate_filtered_sine(double time) { return std::sin(two_pi * (time - 0.02)); }

TEST(ExampleModelTest, ChannelReproducesInput) {
  EXPECT_LT(ExampleRun("channel").compute_rmse("received", evaluate_filtered_sine, 0.1, 1), 0.05);
}

TEST(ExampleModelTest, ProductMultipliesInputs) {
  const ExampleRun product("product");
  const auto make_scaled_sine = [](double b) {
    return [b](double t) { return b * evaluate_filtered_sine(t); };
  };
  EXPECT_LT(product.compute_rmse("product", make_scaled_sine(0.8), 0.1, 1), 0.06);
  EXPECT_LT(product.compute_rmse("product", make_scaled_sine(-0.5), 1.1, 2), 0.06);
}

TEST(ExampleModelTest, IntegratorMaintainsIntegralOfInput) {
  const ExampleRun integrator("integrator");
  const auto make_constant_function = [](double value) {
    return [value](double /*t*/) { return value; };
  };
  EXPECT_LT(integrator.compute_rmse("position", make_constant_function(0.8), 0.7, 1.6), 0.08);
  EXPECT_LT(integrator.compute_rmse("position", make_constant_function(-0.4), 2.1, 3), 0.08);
}

TEST(ExampleModelTest, OscillatorSustainsConfiguredFrequency) {
  for (const int frequency_hz : {2, 3}) {
    const ExampleRun oscillator("oscillator",
                                {.params = {{"hertz", std::to_string(frequency_hz)}}});
    const auto get_position = [&](double time) {
      return std::complex(oscillator.get_probe_value("position", time, 0),
                          oscillator.get_probe_value("position", time, 1));
    };
    double revolutions = 0;
    for (int sample_index = 100; sample_index < 300; ++sample_index) {
      revolutions +=
          std::arg(get_position(0.01 * (sample_index + 1)) / get_position(0.01 * sample_index)) /
          two_pi;
    }
    EXPECT_NEAR(revolutions / 2, frequency_hz, 0.05 * frequency_hz);
    EXPECT_GT(std::abs(get_position(3)), 0.5);
  }
}

} // namespace
} // namespace nef
