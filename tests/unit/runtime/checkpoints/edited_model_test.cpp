#include "tests/support/command.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/array_file.hpp>
#include <nef/callback.hpp>
#include <nef/model.hpp>
#include <nef/simulation.hpp>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

namespace nef::test {
namespace {

using testing::HasSubstr;

/// An object's options before and after an edit to `key`, as YAML map entries.
struct Edit {
  std::string key;
  std::string before;
  std::string after;
};

const std::vector<Edit> connection_edits{
    {"function", "function: x**2", "function: x**3"},
    {"function", "function: {points: [0, 1], targets: [0, 1]}",
     "function: {points: [0, 1], targets: [0, 2]}"},
    {"transform", "transform: 2", "transform: 2.000001"},
    {"transform", "transform: {type: Choice, options: [[1], [2]]}",
     "transform: {type: Choice, options: [[3], [4]]}"},
    {"seed", "transform: Gaussian, seed: 1", "transform: Gaussian, seed: 2"},
    {"solver", "solver: LstsqL2", "solver: {type: LstsqL2, reg: 0.05}"},
    {"solver", "solver: {type: NoSolver, values: [[1], [2], [3], [4]]}",
     "solver: {type: NoSolver, values: [[1], [2], [4], [3]]}"},
    {"solver", "solver: {type: LstsqDrop, solver1: {type: NoSolver, values: [[1], [2], [3], [4]]}}",
     "solver: {type: LstsqDrop, solver1: {type: NoSolver, values: [[4], [3], [2], [1]]}}"},
    {"eval_points", "eval_points: [[-1], [0.5], [1]]", "eval_points: [[-1], [0.25], [1]]"},
    {"scale_eval_points", "eval_points: [-1, 1]",
     "eval_points: [-1, 1], scale_eval_points: false"}};

class EditedModelTest : public testing::Test, public Workspace {
protected:
  Model create_model(const std::string& ensemble_options,
                     const std::string& connection_options = "label: none") const {
    write("model.yaml", fmt::format(R"(
nodes: {{output: {{size_in: 1}}}}
ensembles: {{cells: {{n_neurons: 4, dimensions: 1, radius: 2, {}}}}}
connections: [{{name: readout, pre: cells, post: output, {}}}]
probes: {{value: cells}})",
                                    ensemble_options, connection_options));
    return Model::load(get_path("model.yaml"));
  }

  static Model create_callback_model(const Function& function, bool is_writable) {
    Model model;
    model.connect(model.ensemble("cells", 20, 1), model.ensemble("output", 5, 1),
                  {.name = "readout", .function = function, .writable = is_writable});
    return model;
  }

  /// Checks that loading and resuming both produce the parameters of a build without the
  /// checkpoint.
  void expect_rebuilt(const Model& before, const Model& after) const {
    const Simulation original(before);
    original.save(checkpoint_);
    const NamedArrays expected = Simulation(after).built().collect_parameters();
    EXPECT_FALSE(original.built().collect_parameters() == expected);
    EXPECT_TRUE(Simulation(after, {.seed = 9, .load = checkpoint_}).built().collect_parameters() ==
                expected);
    EXPECT_TRUE(Simulation(after, {.resume = checkpoint_}).built().collect_parameters() ==
                expected);
  }

  void expect_rejected(const Model& before, const Model& after, const std::string& object,
                       const std::string& key) const {
    Simulation(before).save(checkpoint_);
    EXPECT_NO_THROW(Simulation(before, {.seed = 9, .load = checkpoint_}));
    for (const SimulatorOptions& options :
         {SimulatorOptions{.load = checkpoint_}, SimulatorOptions{.resume = checkpoint_}}) {
      const Diagnostic error = capture_first_diagnostic([&] { Simulation(after, options); });
      EXPECT_EQ(error.code, ErrorCode::checkpoint_mismatch);
      EXPECT_EQ(error.object, object);
      EXPECT_THAT(error.message, HasSubstr("undo the edit to " + key + ","));
    }
  }

  std::filesystem::path checkpoint_ = get_path("checkpoint.npz");
};

TEST_F(EditedModelTest, ProtectsAdaptedWeightsSavedAgainByFixedModel) {
  Simulation(create_model("label: a", "writable: true")).save(checkpoint_);
  Simulation(create_model("label: a"), {.load = checkpoint_}).save(checkpoint_);
  const Diagnostic error = capture_first_diagnostic(
      [&] { Simulation(create_model("label: a", "transform: 2"), {.load = checkpoint_}); });
  EXPECT_EQ(error.code, ErrorCode::checkpoint_mismatch);
  EXPECT_EQ(error.key, "transform");
}

TEST_F(EditedModelTest, RejectsEditedTuning) {
  for (const auto& [key, before, after] : std::vector<Edit>{
           {"encoders", "encoders: [[1], [1], [-1], [-1]]", "encoders: [[1], [-1], [1], [-1]]"},
           {"encoders", "encoders: {type: Choice, options: [[1], [1]]}",
            "encoders: {type: Choice, options: [[1], [-1]]}"},
           {"normalize_encoders", "encoders: 2", "encoders: 2, normalize_encoders: false"},
           {"intercepts", "label: none", "intercepts: {type: Uniform, low: -1, high: 0.5}"},
           {"max_rates", "max_rates: [100, 110, 120, 130]", "max_rates: [100, 110, 120, 130.001]"},
           {"gain", "gain: 1, bias: 2", "gain: 3, bias: 2"},
           {"gain", "gain: 1, bias: 2", "max_rates: 100"},
           {"bias", "gain: 1, bias: 2", "gain: 1, bias: 3"},
           {"seed", "seed: 1", "seed: 2"},
           {"seed", "seed: 1", "label: none"},
           {"neuron_type", "neuron_type: LIF", "neuron_type: {type: LIF, tau_rc: 0.03}"}}) {
    SCOPED_TRACE(after);
    expect_rejected(create_model(before), create_model(after), "cells", key);
  }
}

TEST_F(EditedModelTest, RebuildsEditedFixedConnection) {
  for (const auto& [key, before, after] : connection_edits) {
    SCOPED_TRACE(after);
    expect_rebuilt(create_model("intercepts: -0.5", before),
                   create_model("intercepts: -0.5", after));
  }
}

TEST_F(EditedModelTest, RejectsEditedPlasticConnection) {
  for (const std::string plasticity_option :
       {"learning_rule_type: PES, ", "trainable: true, ", "writable: true, "}) {
    for (const auto& [key, before, after] : connection_edits) {
      SCOPED_TRACE(plasticity_option + after);
      expect_rejected(create_model("intercepts: -0.5", plasticity_option + before),
                      create_model("intercepts: -0.5", plasticity_option + after), "readout", key);
    }
  }
}

TEST_F(EditedModelTest, DetectsEditedEnsembleEvalPoints) {
  for (const auto& [key, before, after] :
       std::vector<Edit>{{"n_eval_points", "n_eval_points: 50", "n_eval_points: 60"},
                         {"eval_points", "label: none", "eval_points: Gaussian"}}) {
    SCOPED_TRACE(after);
    expect_rebuilt(create_model(before), create_model(after));
    expect_rejected(create_model(before, "writable: true"), create_model(after, "writable: true"),
                    "readout", key);
  }
}

TEST_F(EditedModelTest, DetectsEditedCallback) {
  const auto create_power_function = [](double exponent) {
    return Function([exponent](double x) { return std::pow(x, exponent); });
  };
  expect_rebuilt(create_callback_model(create_power_function(2), false),
                 create_callback_model(create_power_function(3), false));
  expect_rejected(create_callback_model(create_power_function(2), true),
                  create_callback_model(create_power_function(3), true), "readout", "function");
  EXPECT_NO_THROW(Simulation(create_callback_model("x*x", true), {.load = checkpoint_}));
}

TEST_F(EditedModelTest, RejectsArraysSampledWithAnotherSeed) {
  write("sampled.yaml", "nodes: {input: {output: {type: Gaussian, shape: 3}}}");
  write("constant.yaml", "nodes: {input: {output: [1, 2, 3]}}");
  const auto capture_load_error = [&](const std::string& file, Index seed) {
    return capture_error_message([&] {
      Simulation(Model::load(get_path(file), {.seed = seed}), {.seed = 9, .load = checkpoint_});
    });
  };
  Simulation(Model::load(get_path("sampled.yaml"), {.seed = 4})).save(checkpoint_);
  EXPECT_THAT(
      capture_load_error("sampled.yaml", 5),
      testing::AllOf(HasSubstr("ReadOptions::seed = 4"), HasSubstr("[checkpoint_mismatch]")));
  EXPECT_EQ(capture_load_error("sampled.yaml", 4), "accepted");
  EXPECT_EQ(capture_load_error("constant.yaml", 5), "accepted");
}

TEST_F(EditedModelTest, CallsCallbackOnlyDuringBuild) {
  Index call_count = 0;
  const Model model = create_callback_model([&](double x) { return x + 0.0 * ++call_count; }, true);
  for (const SimulatorOptions& options :
       {SimulatorOptions{}, SimulatorOptions{.seed = 3, .load = checkpoint_},
        SimulatorOptions{.load = checkpoint_}}) {
    const Simulation simulation(model, options);
    const Index build_call_count = call_count;
    simulation.save(checkpoint_);
    EXPECT_GT(build_call_count, 0);
    EXPECT_EQ(call_count, build_call_count);
  }
}

TEST_F(EditedModelTest, AcceptsNondeterministicCallback) {
  double call_count = 0;
  const Model model = create_callback_model([&](double x) { return x + ++call_count; }, true);
  Simulation(model).save(checkpoint_);
  EXPECT_NO_THROW(Simulation(model, {.load = checkpoint_}));
}

TEST_F(EditedModelTest, AcceptsRoundingDifferencesAndEquivalentValues) {
  Simulation(create_model("intercepts: 0.3, max_rates: {type: Uniform, low: 100, high: 200}",
                          "writable: true, function: x/3, solver: {type: LstsqL2, reg: 0.3}"))
      .save(checkpoint_);
  const Model equivalent =
      create_model("intercepts: [0.3, 0.30000000000000004, 0.3, 0.3], n_eval_points: 750, "
                   "max_rates: {type: Uniform, low: 100.00000000000001, high: 200}",
                   "function: x*(1/3), transform: 1.0000000000000002, "
                   "solver: {type: LstsqL2, reg: 0.30000000000000004}");
  EXPECT_TRUE(Simulation(equivalent, {.load = checkpoint_}).built().connections[0].weights ==
              read_array(checkpoint_, "readout/weights"));
}

} // namespace
} // namespace nef::test
