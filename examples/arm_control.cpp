// Adaptive control of a two-link arm that is simulated in the host's loop. The PD controller has no
// gravity compensation, so it has a tracking error. An ensemble that represents the joint angles
// learns a compensating torque by PES, with the PD torque as the error signal.

#include <nef/model.hpp>
#include <nef/parts/learning_rules.hpp>
#include <nef/simulator.hpp>
#include <nef/solvers.hpp>

#include <Eigen/LU>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace {

using Eigen::Vector2d;

/// Two equal links in a vertical plane, each with a mass at its end. SI units.
struct Arm {
  static constexpr double length = 0.3;
  static constexpr double mass = 1;
  static constexpr double gravity = 9.81;

  Vector2d angle = Vector2d::Zero();
  Vector2d angular_velocity = Vector2d::Zero();

  void advance(const Vector2d& torque, double dt) {
    const double link_inertia = mass * length * length;
    const double elbow_cosine = std::cos(angle[1]);
    const Eigen::Matrix2d inertia{{3 + 2 * elbow_cosine, 1 + elbow_cosine}, {1 + elbow_cosine, 1}};
    const Vector2d coriolis_terms{-angular_velocity[1] *
                                      (2 * angular_velocity[0] + angular_velocity[1]),
                                  angular_velocity[0] * angular_velocity[0]};
    const double tip_angle_cosine = std::cos(angle.sum());
    const Vector2d gravity_terms{2 * std::cos(angle[0]) + tip_angle_cosine, tip_angle_cosine};
    const Vector2d net_torque = torque - link_inertia * std::sin(angle[1]) * coriolis_terms -
                                mass * gravity * length * gravity_terms;
    angular_velocity += dt / link_inertia * (inertia.inverse() * net_torque);
    angle += dt * angular_velocity;
  }
};

constexpr double lap_seconds = 4;

/// Tracks a closed trajectory in joint space for one lap, and returns the RMS error in radians.
template <class Adapt> double run_lap(Arm& arm, double dt, const Adapt& compute_adaptive_torque) {
  constexpr double angular_frequency = 2 * std::numbers::pi / lap_seconds;
  const long step_count = std::lround(lap_seconds / dt);
  double squared_error_sum = 0;
  for (long step = 0; step < step_count; ++step) {
    const double phase = angular_frequency * step * dt;
    const Vector2d target_angle{0.8 * std::sin(phase), 0.6 * (1 - std::cos(phase))};
    const Vector2d target_velocity{0.8 * angular_frequency * std::cos(phase),
                                   0.6 * angular_frequency * std::sin(phase)};
    const Vector2d feedback =
        20 * (target_angle - arm.angle) + 4 * (target_velocity - arm.angular_velocity);
    arm.advance(feedback + compute_adaptive_torque(feedback), dt);
    squared_error_sum += (target_angle - arm.angle).squaredNorm();
  }
  return std::sqrt(squared_error_sum / step_count);
}

} // namespace

int main() {
  nef::Model model;
  const nef::Node angle = model.input("angle", 2);
  const nef::Node feedback = model.input("feedback", 2);
  const nef::Node torque = model.passthrough("torque", 2);
  const nef::Ensemble sensory_ensemble = model.ensemble("sense", 500, 2, {.radius = 1.5});
  model.connect(angle, sensory_ensemble);
  const nef::Connection learned_connection = model.connect(
      sensory_ensemble, torque,
      {.synapse = 0.01, .solver = nef::NoSolver{}, .learning_rule_type = nef::PES{4e-4}});
  model.connect(feedback, learned_connection.learning_rule(), {.transform = -1});
  const nef::Probe torque_output = model.output("extra", torque);

  nef::Simulator simulator(model);
  Arm baseline_arm;
  Arm adaptive_arm;
  const auto get_zero_torque = [](const Vector2d&) { return Vector2d(0, 0); };
  const auto compute_neural_torque = [&](const Vector2d& feedback_torque) {
    simulator.set(angle, adaptive_arm.angle);
    simulator.set(feedback, feedback_torque);
    simulator.step();
    return Vector2d(simulator.output(torque_output));
  };

  double baseline_error = 0;
  double adaptive_error = 0;
  std::puts("lap  RMS error without neurons, and with them (rad)");
  for (int lap = 1; lap <= 10; ++lap) {
    baseline_error = run_lap(baseline_arm, simulator.dt(), get_zero_torque);
    adaptive_error = run_lap(adaptive_arm, simulator.dt(), compute_neural_torque);
    std::printf("%3d  %.4f  %.4f\n", lap, baseline_error, adaptive_error);
  }
  return adaptive_error < baseline_error / 20 ? 0 : 1;
}
