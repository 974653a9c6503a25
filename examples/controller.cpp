// A spiking PD controller in a host's control loop. It moves a mass on a spring to a target.
#include <nef/nef.hpp>

#include <iostream>

int main() {
  constexpr double target = 0.6;
  constexpr double stiffness = 2;

  nef::Model model;
  auto sensed = model.input("sensed", 2); // The distance to the target, and the velocity.
  auto state = model.ensemble("state", 400, 2, {.radius = 1.5});
  auto force = model.passthrough("force", 1);
  model.connect(sensed, state, {.synapse = nef::none});
  model.connect(state, force, {.function = [](const Eigen::Vector2d& x) {
                  return 20 * x[0] - 8 * x[1] + stiffness * target;
                }});
  auto command = model.output("command", force);

  nef::Simulator sim(model);
  double position = 0;
  double velocity = 0;
  while (sim.time() < 3) {
    sim.set(sensed, Eigen::Vector2d(target - position, velocity));
    sim.step();
    velocity += sim.dt() * (sim.output(command)[0] - stiffness * position);
    position += sim.dt() * velocity;
    if (sim.steps() % 500 == 0) {
      std::cout << "t = " << sim.time() << " s, position " << position << '\n';
    }
  }
  return std::abs(position - target) < 0.02 ? 0 : 1;
}
