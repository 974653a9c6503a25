// A custom neuron type, defined only by its rate curve: the quadratic integrate-and-fire neuron.
// The library derives its threshold, gains, biases, derivative and step function numerically.
#include <nef/model.hpp>
#include <nef/simulation.hpp>
#include <nef/testing.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>

class QuadraticRate : public nef::NeuronModel {
public:
  static constexpr nef::About about{"QuadraticRate", "The rate of a quadratic integrator."};

  void declare(nef::Parameters& parameters) {
    parameters.add("tau", tau_, "The membrane's time constant, in seconds.").above(0);
  }

  double rate(double current) const override {
    return current > 1 ? std::sqrt(current - 1) / (std::numbers::pi * tau_) : 0;
  }

private:
  double tau_ = 0.01;
};

namespace {

/// Returns the maximum error of 200 QuadraticRate neurons that compute the square of a sine wave.
double measure_squaring_error() {
  nef::Model model;
  const nef::Node input = model.node("input", "0.9*sin(2*pi*t)");
  const nef::Ensemble ensemble = model.ensemble("cells", 200, 1, {.neuron_type = QuadraticRate{}});
  const nef::Node error = model.passthrough("error", 1);
  model.connect(input, ensemble, {.synapse = nef::none});
  model.connect(ensemble, error, {.function = "x**2", .synapse = nef::none});
  model.connect(input, error, {.function = "-x**2", .synapse = nef::none});
  const nef::Probe probe = model.probe("error", error);

  nef::Simulation simulation(model);
  simulation.run(1.0);
  const nef::ConstRows errors = simulation.samples(probe);
  double max_error = 0;
  for (nef::Index step = 0; step < errors.rows; ++step) {
    max_error = std::max(max_error, std::abs(errors(step, 0)));
  }
  return max_error;
}

} // namespace

int main() try {
  const nef::Failures failures = nef::check_neuron_type(QuadraticRate{});
  for (const std::string& failure : failures) {
    std::cerr << failure << '\n';
  }
  const double error = measure_squaring_error();
  std::cout << failures.size() << " checks failed; largest error in x**2: " << error << '\n';
  return failures.empty() && error < 0.05 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
