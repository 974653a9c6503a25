// Trains the LIF integrator of train_spiking.yaml, and compares its spiking error before and after.
//   train_spiking [MODEL.yaml]
#include <nef/model.hpp>
#include <nef/training.hpp>

#include <cmath>
#include <cstdio>
#include <filesystem>

namespace {

/// Returns the RMS error over new inputs, with the parameters loaded from `parameter_file`.
double measure_spiking_error(const nef::Model& model, const std::filesystem::path& parameter_file) {
  constexpr int run_count = 100;
  double sum = 0;
  for (int seed = 1; seed <= run_count; ++seed) {
    nef::Simulation simulation(model, {.threads = 1, .seed = seed, .load = parameter_file});
    simulation.run(1.0);
    const nef::ConstRows result = simulation.samples(model.find_probe("result"));
    const nef::ConstRows ideal = simulation.samples(model.find_probe("ideal"));
    for (nef::Index step = 0; step < result.rows; ++step) {
      sum += std::pow(result(step, 0) - ideal(step, 0), 2) / result.rows;
    }
  }
  return std::sqrt(sum / run_count);
}

} // namespace

int main(int argc, char** argv) try {
  const nef::Model model =
      nef::Model::load(argc > 1 ? argv[1] : NEFSIM_SOURCE_DIR "/examples/train_spiking.yaml");
  const std::filesystem::path parameter_file = "train_spiking.npz";
  nef::Trainer trainer(model);

  trainer.save_parameters(parameter_file);
  const double solved_error = measure_spiking_error(model, parameter_file);
  trainer.run();
  trainer.save_parameters(parameter_file);
  const double trained_error = measure_spiking_error(model, parameter_file);

  std::printf("RMS error with spikes: %.4f as solved, %.4f as trained and saved in %s\n",
              solved_error, trained_error, parameter_file.c_str());
  return trained_error < 0.7 * solved_error ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
