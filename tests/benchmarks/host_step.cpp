// Measures the latency of one `set`, `step` and `output` cycle, for 1,000 neurons with PES.
#include <nef/nef.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

namespace {

void report_step_latency(nef::Index dimensions) {
  nef::Model model;
  const auto sensor_input = model.input("sensed", dimensions);
  const auto error = model.input("error", dimensions);
  const auto ensemble = model.ensemble("cells", 1000, dimensions);
  const auto force = model.passthrough("force", dimensions);
  model.connect(sensor_input, ensemble);
  const auto learned_connection =
      model.connect(ensemble, force, {.solver = nef::NoSolver{}, .learning_rule_type = nef::PES{}});
  model.connect(error, learned_connection.learning_rule());
  const auto command = model.output("command", force);

  nef::Simulator simulator(model);
  Eigen::VectorXd state(dimensions);
  Eigen::VectorXd tracking_error = Eigen::VectorXd::Zero(dimensions);
  std::vector<double> latencies_us(300'000);
  for (double& latency_us : latencies_us) {
    state.setConstant(0.4 * std::sin(simulator.time()));
    const auto start = std::chrono::steady_clock::now();
    simulator.set(sensor_input, state);
    simulator.set(error, tracking_error);
    simulator.step();
    tracking_error = simulator.output(command) - state;
    latency_us =
        1e6 * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(latencies_us);
  std::cout << dimensions << " dimensions: median " << latencies_us[latencies_us.size() / 2]
            << " µs, 99.9th percentile " << latencies_us[latencies_us.size() * 999 / 1000]
            << " µs\n";
}

} // namespace

int main() {
  for (const nef::Index dimensions : {1, 2, 6}) {
    report_step_latency(dimensions);
  }
}
