// Squares a sine wave with two ensembles of spiking neurons.
#include <nef/nef.hpp>

#include <iostream>

int main() {
  nef::Model model;
  auto wave = model.node("wave", [](double t) { return std::sin(t); });
  auto a = model.ensemble("a", 100, 1);
  auto b = model.ensemble("b", 100, 1);
  model.connect(wave, a);
  model.connect(a, b, {.function = [](double x) { return x * x; }});
  auto squared = model.probe("squared", b, {.synapse = 0.01});

  nef::Simulator sim(model);
  sim.run(5.0);
  auto error = sim.data(squared).array() - sim.times(squared).array().sin().square();
  std::cout << "mean error " << error.abs().mean() << '\n';
  return error.abs().mean() < 0.05 ? 0 : 1;
}
