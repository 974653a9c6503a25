// Passes Eigen objects, lambdas and exceptions across the library's boundary, in both directions.
// Compiler flags change how Eigen aligns and frees memory, so this is built with several sets.
// It prints nothing unless a check fails.

#include <nef/nef.hpp>

#include <cmath>
#include <cstdio>
#include <thread>

namespace {

using Eigen::MatrixXd;
using Eigen::Vector4d;
using Eigen::VectorXd;

bool check_condition(bool passed, const char* description) {
  if (!passed) {
    std::printf("check failed: %s\n", description);
  }
  return passed;
}

bool test_eigen_round_trip() {
  const Vector4d offset(1, 2, 3, 4); // Captured, so the library must keep it aligned.
  const MatrixXd transform_matrix = VectorXd::LinSpaced(36, -1, 1).reshaped(4, 9);
  nef::Model model;
  const nef::Node input = model.input("input", 9);
  const nef::Node shifted =
      model.node("shifted", [offset](double, const Vector4d& x) -> Vector4d { return x + offset; },
                 {.size_in = 4});
  const auto double_input = [](const VectorXd& x) -> VectorXd { return 2 * x; };
  const nef::Connection connection = model.connect(
      input, shifted,
      {.function = double_input, .transform = transform_matrix, .synapse = nef::none});
  const nef::Probe probe = model.probe("shifted", shifted);

  nef::Simulator simulator(model, {.precision = nef::Precision::full});
  const VectorXd value = VectorXd::LinSpaced(9, 0, 4);
  simulator.set(input, value);
  simulator.run_steps(3);

  const Vector4d expected = transform_matrix * (2 * value) + offset;
  const MatrixXd samples = simulator.data(probe);
  const nef::Array weights = simulator.weights(connection);
  return check_condition(simulator.output(probe).isApprox(expected),
                         "the output is 2Mx + offset") &&
         check_condition(samples.isApprox(expected.transpose().replicate(3, 1)),
                         "each sample is 2Mx + offset") &&
         check_condition(nef::as_matrix(weights) == transform_matrix,
                         "the weights equal the transform");
}

bool test_concurrent_lambda_decoding() {
  nef::Model model;
  const nef::Ensemble ensemble = model.ensemble("cells", 400, 2);
  const nef::Node product = model.passthrough("product", 1);
  model.connect(model.node("stimulus", Eigen::Vector2d(0.6, -0.5)), ensemble);
  model.connect(ensemble, product, {.function = [](const nef::VectorView& x) { return x.prod(); }});
  const nef::Probe probe = model.probe("product", product, {.synapse = 0.02});

  const auto run_simulation = [&]() -> VectorXd {
    nef::Simulator simulator(model);
    simulator.run(0.3);
    return simulator.data(probe).col(0);
  };
  VectorXd worker_result;
  std::thread worker_thread([&] { worker_result = run_simulation(); });
  const VectorXd main_result = run_simulation();
  worker_thread.join();
  return check_condition(std::abs(main_result.tail(100).mean() + 0.3) < 0.05,
                         "neurons multiply 0.6 by -0.5") &&
         check_condition(main_result == worker_result, "both threads compute the same result");
}

struct CallbackException {
  double time;
};

bool test_host_exception_propagation() {
  nef::Model model;
  model.probe("clock", model.node("clock", [](double t) {
    return t < 0.0045 ? t : throw CallbackException{t};
  }));
  try {
    nef::Simulator(model).run(1);
  } catch (const CallbackException& exception) {
    return check_condition(std::abs(exception.time - 0.005) < 1e-12,
                           "the exception's time is 0.005");
  }
  return check_condition(false, "the callback's exception propagates");
}

bool test_library_exception_propagation() {
  try {
    nef::Model().ensemble("cells", 10, 1, {.neuron_type = nef::LIF{.tau_rc = -1}});
  } catch (const nef::ModelError& error) {
    return check_condition(std::string_view(error.what()).find("tau_rc") != std::string_view::npos,
                           "the message names tau_rc");
  }
  return check_condition(false, "a negative tau_rc is rejected");
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): an uncaught exception fails the test.
  const bool passed = test_eigen_round_trip() && test_concurrent_lambda_decoding() &&
                      test_host_exception_propagation() && test_library_exception_propagation();
  return passed ? 0 : 1;
}
