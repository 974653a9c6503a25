#include "tests/support/command.hpp"
#include "tests/support/diagnostics.hpp"
#include "tests/support/samples.hpp"

#include <nef/array_file.hpp>
#include <nef/model.hpp>

#include <gmock/gmock.h>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A model with every kind of state: neurons, filters, processes, rules, encoders and an input.
constexpr const char* model_file = "tests/unit/engine/checkpoints/model.yaml";

class SavedStateTest : public testing::Test {
protected:
  SavedStateTest() {
    simulation.set_values(model["bias"], std::array{0.25});
    simulation.run(0.1);
    simulation.save(file);
    simulation.clear_probes();
  }

  std::string capture_restore_error(const Model& target_model,
                                    const SimulatorOptions& options) const {
    return capture_first_diagnostic([&] { Simulation(target_model, options); }).to_string();
  }

  Workspace workspace;
  std::filesystem::path file = workspace.get_path("saved.npz");
  Model model = Model::load(model_file);
  Simulation simulation{model};
};

TEST_F(SavedStateTest, ResumesBitwiseIdentically) {
  simulation.set_learning_rate(model["learned"], 3e-3);
  simulation.set_learning(model["tuned"], false);
  simulation.save(file);
  Simulation resumed(model, {.resume = file});
  simulation.run(0.1);
  resumed.run(0.1);
  EXPECT_EQ(resumed.sample_times(resumed.probe(0))[0], 0.101);
  EXPECT_TRUE(drain_probe_samples(resumed) == drain_probe_samples(simulation));
}

TEST_F(SavedStateTest, NoiseSeedAffectsOnlyNoiseAndIsRestoredOnResume) {
  const auto run_and_drain = [](Simulation& target_simulation) {
    target_simulation.run(0.05);
    return drain_probe_samples(target_simulation);
  };
  Simulation baseline(model);
  Simulation seeded(model, {.noise_seed = 7});
  EXPECT_TRUE(seeded.built().collect_parameters() == baseline.built().collect_parameters());
  const auto baseline_samples = run_and_drain(baseline);
  const auto seeded_samples = run_and_drain(seeded);
  EXPECT_FALSE(seeded_samples == baseline_samples);

  baseline.reseed(7);
  EXPECT_TRUE(run_and_drain(baseline) == seeded_samples);
  baseline.save(file);
  Simulation resumed(model, {.resume = file});
  EXPECT_TRUE(run_and_drain(resumed) == run_and_drain(seeded));
  EXPECT_THAT(capture_restore_error(model, {.resume = file, .noise_seed = 8}),
              AllOf(HasSubstr("noise_seed = 8 does not match the checkpoint's 7"),
                    HasSubstr("[checkpoint_mismatch]")));

  seeded.reseed(std::nullopt);
  EXPECT_TRUE(run_and_drain(seeded) == baseline_samples);
}

TEST_F(SavedStateTest, LoadMatchesResetWithLearnedWeights) {
  const Array learned_weights = simulation.weights(model["learned"]);
  EXPECT_FALSE(learned_weights == simulation.built().connections[model["learned"].id].weights);
  Simulation loaded(model, {.load = file});
  simulation.reset(Learned::keep);
  EXPECT_EQ(loaded.steps(), 0);
  EXPECT_TRUE(loaded.weights(model["learned"]) == learned_weights);
  simulation.run(0.05);
  loaded.run(0.05);
  EXPECT_TRUE(drain_probe_samples(loaded) == drain_probe_samples(simulation));
}

TEST_F(SavedStateTest, LoadWithDifferentSeedPreservesParameters) {
  const Simulation loaded(model, {.seed = 99, .load = file});
  loaded.save(workspace.get_path("resaved.npz"));
  const NamedArrays resaved_arrays = read_npz(workspace.get_path("resaved.npz"));
  for (const auto& [name, array] : read_npz(file)) {
    const bool is_parameter = !name.starts_with("state/") && !name.starts_with("meta/");
    EXPECT_TRUE(!is_parameter || resaved_arrays.at(name) == array) << name;
  }
  EXPECT_FALSE(resaved_arrays.at("state/cells/voltage") ==
               read_npz(file).at("state/cells/voltage"));
}

TEST_F(SavedStateTest, ResetRestoresInitialWeightsAndRandomState) {
  Simulation new_simulation(model);
  simulation.reset();
  simulation.run(0.05);
  new_simulation.run(0.05);
  EXPECT_TRUE(drain_probe_samples(new_simulation) == drain_probe_samples(simulation));
}

TEST_F(SavedStateTest, RejectsMismatchedCheckpoint) {
  EXPECT_THAT(
      capture_restore_error(Model::load(model_file, {.params = {{"n", "21"}}}), {.load = file}),
      AllOf(HasSubstr("cells"), HasSubstr("[checkpoint_mismatch]")));
  EXPECT_THAT(capture_restore_error(Model::load(model_file, {.params = {{"tau", "0.5"}}}),
                                    {.resume = file}),
              AllOf(HasSubstr("error/Alpha(tau=0.5) is in the model, but not in the checkpoint"),
                    HasSubstr("[checkpoint_mismatch]")));
  EXPECT_THAT(capture_restore_error(model, {.seed = 5, .resume = file}),
              AllOf(HasSubstr("seed = 5 does not match"), HasSubstr("[checkpoint_mismatch]")));
  model.settings().dt = 0.002;
  EXPECT_THAT(capture_restore_error(model, {.resume = file}),
              AllOf(HasSubstr("dt = 0.002 does not match the checkpoint's 0.001"),
                    HasSubstr("[checkpoint_mismatch]")));
}

TEST_F(SavedStateTest, RejectsUnsupportedVersionAndNonCheckpointFile) {
  NamedArrays arrays = read_npz(file);
  arrays["meta/version"] = 2.0;
  write_npz(file, arrays);
  EXPECT_THAT(capture_restore_error(model, {.load = file}),
              AllOf(HasSubstr("format version 2"), HasSubstr("[invalid_file]")));
  write_npz(file, {{"t", Array{1.0, 2.0}}});
  EXPECT_THAT(capture_restore_error(model, {.load = file}),
              AllOf(HasSubstr("not a checkpoint"), HasSubstr("[invalid_file]")));
}

TEST_F(SavedStateTest, RejectsTruncatedOrCorruptedData) {
  const std::string original_bytes = workspace.read("saved.npz");
  const NamedArrays saved = read_npz(file);
  for (std::size_t byte_offset = 0; byte_offset < original_bytes.size(); byte_offset += 97) {
    workspace.write("saved.npz", original_bytes.substr(0, byte_offset));
    EXPECT_NE(capture_restore_error(model, {.resume = file}), "accepted")
        << "truncated at byte " << byte_offset;

    std::string corrupted_bytes = original_bytes;
    corrupted_bytes[byte_offset] = static_cast<char>(corrupted_bytes[byte_offset] ^ 0x10);
    workspace.write("saved.npz", corrupted_bytes);
    // Some bytes of a ZIP archive, such as timestamps, do not affect the stored arrays.
    EXPECT_TRUE(capture_restore_error(model, {.resume = file}) != "accepted" ||
                read_npz(file) == saved)
        << byte_offset;
  }
}

TEST_F(SavedStateTest, ResumesFormatVersionOne) {
  const std::filesystem::path checkpoint_directory =
      std::filesystem::path(model_file).parent_path();
  Simulation resumed(
      model, {.precision = Precision::full, .resume = checkpoint_directory / "version1.npz"});
  resumed.run(0.05);
  const Array uninterrupted_samples =
      read_array(checkpoint_directory / "version1-unbroken.npz", "residual");
  const Array resumed_samples = copy_probe_samples(resumed, model.find_probe("residual"));
  ASSERT_EQ(uninterrupted_samples.size(), 150);
  for (Index row = 0; row < 50; ++row) {
    EXPECT_NEAR(resumed_samples[row], uninterrupted_samples[100 + row], 1e-9);
  }
}

TEST_F(SavedStateTest, LoadsButDoesNotResumeModifiedCheckpoint) {
  NamedArrays arrays = read_npz(file);
  arrays.at("learned/weights").edit()[0] = 42;
  write_npz(file, arrays);
  EXPECT_THAT(capture_restore_error(model, {.resume = file}),
              AllOf(HasSubstr("modified"), HasSubstr("[invalid_file]")));
  EXPECT_EQ(Simulation(model, {.load = file}).weights(model["learned"])[0], 42);
}

/// A model that is saved, edited through its params, and loaded.
class EditedParamsTest : public testing::Test {
protected:
  EditedParamsTest() {
    workspace_.write("m.yaml", R"(
params: {gain: 1, f: x, k: 0, r: 1, neurons: LIFRate}
nodes: {u: {output: [0.5, -0.25]}, y: {size_in: 2}}
ensembles: {state: {n_neurons: 200, dimensions: 2, radius: r, neuron_type: neurons}}
connections:
  - {pre: u, post: state, transform: gain, synapse: none}
  - {pre: state, post: y, function: f, synapse: none}
probes: {y: "y[0]", element: "state[k]"})");
    Simulation(Model::load(workspace_.get_path("m.yaml"))).save(file_);
  }

  Simulation load_with_param(const std::string& name, const std::string& value) const {
    Simulation simulation(Model::load(workspace_.get_path("m.yaml"), {.params = {{name, value}}}),
                          {.load = file_});
    simulation.step();
    return simulation;
  }

  Workspace workspace_;
  std::filesystem::path file_ = workspace_.get_path("saved.npz");
};

TEST_F(EditedParamsTest, RebuildsEditedTransformsFunctionsAndProbes) {
  const auto get_latest_value = [](const Simulation& simulation, Index probe_id) {
    return simulation.latest(simulation.probe(probe_id))[0];
  };
  EXPECT_NEAR(get_latest_value(load_with_param("gain", "-1"), 0), -0.5, 0.03);
  EXPECT_NEAR(get_latest_value(load_with_param("f", "x**2"), 0), 0.25, 0.03);
  EXPECT_NEAR(get_latest_value(load_with_param("k", "1"), 1), -0.25, 0.03);
}

TEST_F(EditedParamsTest, RejectsEditedRadiusOrRateCurve) {
  EXPECT_THAT(
      capture_error_message([&] { load_with_param("r", "2"); }),
      AllOf(HasSubstr("state: radius = 2 does not match"), HasSubstr("[checkpoint_mismatch]")));
  EXPECT_THAT(capture_error_message([&] { load_with_param("neurons", "ReLU"); }),
              AllOf(HasSubstr("state: the rate curve of neuron_type = RectifiedLinear"),
                    HasSubstr("[checkpoint_mismatch]")));
  EXPECT_EQ(capture_error_message([&] { load_with_param("neurons", "LIF"); }), "accepted");
}

TEST_F(EditedParamsTest, ResumesWithObjectNamedState) {
  const Model model = Model::load(workspace_.get_path("m.yaml"));
  EXPECT_EQ(capture_error_message([&] { Simulation(model, {.resume = file_}); }), "accepted");
}

} // namespace
} // namespace nef::test
