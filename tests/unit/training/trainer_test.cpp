#include "tests/support/diagnostics.hpp"
#include "tests/unit/frontends/command_line/command_test.hpp"
#include "tests/unit/training/training_test.hpp"

#include <fmt/core.h>

#include <utility>

namespace nef::test {
namespace {

/// Returns a model with one weight w, initially 0, and a constant input of 1. The loss is (w -
/// 3)^2.
std::string make_quadratic_loss_yaml(const std::string& train_options,
                                     const std::string& output = "x") {
  return fmt::format(R"(
nodes: {{one: {{output: 1}}, three: {{output: 3}}, y: {{size_in: 1, output: {}}}}}
connections: [{{name: w, pre: one, post: y, transform: 0, synapse: none, trainable: true}}]
probes: {{y: y, three: three}}
train: {{loss: {{output: y, target: three}}, steps: 2, test_trials: 1, {}}}
)",
                     output, train_options);
}

double train_and_get_weight(const std::string& train_options) {
  Trainer trainer(parse_training_model(make_quadratic_loss_yaml(train_options)),
                  double_precision_options);
  trainer.run();
  return trainer.parameters().at("w/weights")[0];
}

const std::string small_rnn_yaml = R"(
dt: 1
params: {optimizer: SOAP, batch: 6}
networks: {rnn: {file: TOP/models/place_cell_network.yaml, params: {n: 24, size: 4}}}
probes: {places: rnn.places.neurons, target: rnn.target}
train: {loss: {output: places, target: target}, steps: 20, trials: 200, batch: batch,
        optimizer: optimizer, schedule: {type: cosine, warmup: 5}, clip: 0.05, relative: true}
)";

class TrainingCheckpointTest : public CommandTest {
protected:
  TrainingCheckpointTest() {
    std::string text = small_rnn_yaml;
    write("rnn.yaml", text.replace(text.find("TOP"), 3, std::filesystem::current_path().string()));
  }
  Network load_rnn_model(const std::string& optimizer) const {
    return read_model(get_path("rnn.yaml"), standard_catalogue(), {{{"optimizer", optimizer}}});
  }
};

TEST(OptimizerTest, UpdatesMatchClosedForm) {
  EXPECT_DOUBLE_EQ(train_and_get_weight("trials: 1, optimizer: {type: SGD, learning_rate: 0.1}"),
                   0.6);
  EXPECT_DOUBLE_EQ(
      train_and_get_weight("trials: 2, optimizer: {type: SGD, learning_rate: 0.1, momentum: 0.5, "
                           "weight_decay: 1}"),
      0.9 * 0.6 + 0.1 * (0.5 * 6 + 4.8));
  EXPECT_DOUBLE_EQ(
      train_and_get_weight("trials: 1, clip: 2, optimizer: {type: SGD, learning_rate: 0.1}"), 0.2);
  EXPECT_NEAR(train_and_get_weight("trials: 5, batch: 9, optimizer: SOAP"), 1e-3, 1e-10);
}

TEST(OptimizerTest, SoapConvergesOnRotatedIllConditionedProblem) {
  const auto train_and_get_loss = [](const char* optimizer) {
    Trainer trainer(parse_training_model(fmt::format(R"(
params: {{A: [[1, 0.99, 1], [1, 1, 0.99], [0.99, 1, 1]]}}
nodes: {{u: {{output: {{type: WhiteNoise, scale: false}}, size_out: 3}}, mixed: {{size_in: 3}}, y: {{size_in: 3}}}}
connections:
  - {{pre: u, post: mixed, transform: A, synapse: none}}
  - {{pre: mixed, post: y, transform: 0, synapse: none, trainable: true}}
probes: {{y: y, u: u}}
train: {{loss: {{output: y, target: u}}, steps: 50, trials: 600, schedule: linear, optimizer: {{type: {}, learning_rate: 1}}}}
)",
                                                     optimizer)));
    trainer.run();
    return trainer.test_loss();
  };
  EXPECT_LT(train_and_get_loss("SOAP"), 1e-3);
  EXPECT_GT(train_and_get_loss("Adam"), 0.1);
}

TEST(ScheduleTest, AppliesWarmupHoldAndDecay) {
  const Schedule cosine{.type = "cosine", .warmup = 4, .hold = 0.5, .final = 0.1};
  EXPECT_DOUBLE_EQ(cosine.get_scale(0, 100), 0.25);
  EXPECT_DOUBLE_EQ(cosine.get_scale(50, 100), 1);
  EXPECT_DOUBLE_EQ(cosine.get_scale(75, 100), 0.55);
  EXPECT_DOUBLE_EQ(Schedule{.type = "linear"}.get_scale(75, 100), 0.25);
}

TEST(TrainerTest, BoundedLossHistoryCoversAllTrials) {
  Trainer trainer(parse_training_model(make_quadratic_loss_yaml("trials: 4100")),
                  double_precision_options);
  double loss_sum = 0;
  while (!trainer.finished()) {
    loss_sum += trainer.update();
  }
  Index previous_trial_count = 0;
  for (const LossPoint& point : trainer.history()) {
    loss_sum -= point.loss * (point.trials - std::exchange(previous_trial_count, point.trials));
  }
  EXPECT_EQ(trainer.history().size(), 513);
  EXPECT_EQ(previous_trial_count, 4100);
  EXPECT_NEAR(loss_sum, 0, 1e-8);
}

TEST(TrainerTest, RejectsNondifferentiableOrInvalidModels) {
  const auto capture_training_error = [](std::string yaml, const std::string& old_text = "",
                                         const std::string& new_text = "") {
    yaml.replace(yaml.find(old_text), old_text.size(), new_text);
    return capture_error_message([&] { Trainer(parse_training_model(yaml)).update(); });
  };
  const std::string valid_yaml = make_quadratic_loss_yaml("trials: 1");
  EXPECT_THAT(capture_training_error(make_quadratic_loss_yaml("", "floor(x)")),
              reports_error(ErrorCode::unsupported, "y: 'floor(x)' is piecewise constant"));
  EXPECT_THAT(
      capture_training_error(make_quadratic_loss_yaml("", "{type: PlaceCode, dimensions: 1}"),
                             "{y: y,", "{y: \"y[0]\","),
      reports_error(ErrorCode::unsupported, "y: the process PlaceCode has no derivative"));
  EXPECT_THAT(capture_training_error(valid_yaml, "probes: {y: y,",
                                     "ensembles: {a: {n_neurons: 5, dimensions: 1, neuron_type: "
                                     "AdaptiveLIF}}\nprobes: {y: a,"),
              reports_error(ErrorCode::unsupported,
                            "a: the rate of AdaptiveLIF neurons depends on their state"));
  EXPECT_THAT(
      capture_training_error(valid_yaml, "probes: {y: y,",
                             "ensembles: {a: {n_neurons: 1, dimensions: 1}}\nprobes: {y: {target: "
                             "a.neurons, attr: voltage},"),
      reports_error(ErrorCode::unsupported, "has no variable 'voltage'"));
  EXPECT_THAT(capture_training_error(
                  valid_yaml, "connections: [",
                  "ensembles: {a: {n_neurons: 5, dimensions: 1}}\nconnections: [{name: c, pre: "
                  "a, post: y, learning_rule_type: PES}, "),
              reports_error(ErrorCode::unsupported, "c: the learning rule PES has no derivative"));
  EXPECT_THAT(capture_training_error(valid_yaml, "trainable: true", ""),
              reports_error(ErrorCode::missing_value, "no trainable parameter affects 'y'"));
  EXPECT_THAT(capture_training_error(valid_yaml, "target: three", "target: thre"),
              reports_error(ErrorCode::unknown_name, "model.yaml:5:", "did you mean 'three'"));
  EXPECT_THAT(capture_training_error(valid_yaml, "output: 3", "output: [3, 4]"),
              reports_error(ErrorCode::shape_mismatch, "'y' has size 1", "'three' has size 2"));
  EXPECT_THAT(capture_training_error(valid_yaml, "output: 3", "output: log(-t)"),
              reports_error(ErrorCode::not_finite, "three: the output is not finite"));
  EXPECT_THAT(capture_training_error(make_quadratic_loss_yaml("batch: 0")),
              reports_error(ErrorCode::invalid_value, "batch must be"));
  EXPECT_THAT(capture_training_error(make_quadratic_loss_yaml("optimiser: Adam")),
              reports_error(ErrorCode::unknown_name, "did you mean 'optimizer'"));
  EXPECT_THAT(capture_training_error(make_quadratic_loss_yaml("schedule: cosin")),
              HasSubstr("cosine"));
}

TEST_F(TrainingCheckpointTest, ResumesExactlyWithAnyThreadCount) {
  for (const char* optimizer : {"Adam", "{type: SGD, momentum: 0.9}", "{type: SOAP, refresh: 7}"}) {
    Trainer uninterrupted(load_rnn_model(optimizer), {.threads = 1});
    const double initial_loss = uninterrupted.test_loss();
    uninterrupted.run();
    Trainer first(load_rnn_model(optimizer), {.threads = 2});
    while (first.trials() < 60) {
      first.update();
    }
    first.save(get_path("partial.npz"));
    Trainer second(load_rnn_model(optimizer), {.threads = 3, .resume = get_path("partial.npz")});
    second.run();
    EXPECT_EQ(second.trials(), 200);
    EXPECT_TRUE(second.parameters() == uninterrupted.parameters()) << optimizer;
    EXPECT_EQ(second.test_loss(), uninterrupted.test_loss());
    EXPECT_LT(second.test_loss(), initial_loss);
  }
}

TEST_F(TrainingCheckpointTest, SavesOnSigtermAndResumesExactly) {
  const std::string train_command = "nefsim train rnn.yaml --threads 1 --trials 12000 ";
  const CommandResult interrupted_result = run(
      train_command + "--save a.npz & until [ -e a.npz ]; do sleep 0.005; done; kill $!; wait $!");
  EXPECT_EQ(interrupted_result.status, 1);
  EXPECT_THAT(interrupted_result.err,
              reports_error(ErrorCode::interrupted, "interrupted after", "--resume"));
  run_and_get_stderr(train_command + "--resume a.npz --save a.npz", 0);
  run_and_get_stderr(train_command + "--save b.npz --weights w.npz --stats stats.json", 0);
  EXPECT_TRUE(read_npz_arrays("a.npz") == read_npz_arrays("b.npz"));
  EXPECT_EQ(read_json_statistic("stats.json", "trials"), 12000);

  run_and_get_stderr("nefsim train rnn.yaml --load w.npz --trials 0 --stats reloaded.json", 0);
  EXPECT_EQ(read_json_statistic("reloaded.json", "test_loss"),
            read_json_statistic("stats.json", "test_loss"));
  EXPECT_THAT(
      run_expecting_rejection(train_command + "--resume a.npz --set batch=2"),
      reports_error(ErrorCode::checkpoint_mismatch, "batch = 2 does not match the checkpoint's 6"));
  EXPECT_THAT(run_expecting_rejection(train_command + "--resume w.npz"),
              reports_error(ErrorCode::checkpoint_mismatch, "contains no training state"));
}

TEST_F(TrainingCheckpointTest, RejectsChangedRelativeSettingOnResume) {
  write("absolute.yaml", make_quadratic_loss_yaml("trials: 1"));
  write("relative.yaml", make_quadratic_loss_yaml("trials: 2, relative: true"));
  run_and_get_stdout("nefsim train absolute.yaml --save saved.npz");
  EXPECT_THAT(run_expecting_rejection("nefsim train relative.yaml --resume saved.npz"),
              reports_error(ErrorCode::checkpoint_mismatch,
                            "relative = true does not match the checkpoint's false"));
}

TEST_F(TrainingCheckpointTest, RunCommandLoadsTrainedWeights) {
  write("quadratic.yaml",
        make_quadratic_loss_yaml("trials: 1, optimizer: {type: SGD, learning_rate: 0.25}"));
  EXPECT_THAT(run_and_get_stdout("nefsim train quadratic.yaml --save w.npz"),
              HasSubstr("2.2500e+00"));
  EXPECT_THAT(run_and_get_stdout("nefsim run quadratic.yaml --load w.npz --time 0.001 --out -"),
              HasSubstr("0.001,1.5,3"));
  EXPECT_THAT(run_expecting_rejection("nefsim train clock.yaml"),
              reports_error(ErrorCode::missing_value, "no train section"));
}

TEST_F(TrainingCheckpointTest, ReportsDivergenceAndKeepsLastValidCheckpoint) {
  write("quadratic.yaml", make_quadratic_loss_yaml("optimizer: {type: SGD, learning_rate: 2}"));
  EXPECT_THAT(run_expecting_rejection("nefsim train quadratic.yaml --save w.npz --save-every 0"),
              reports_error(ErrorCode::diverged, "lower the learning_rate",
                            "last valid checkpoint, at 6 trials"));
  // The error triples on each update, so the 7th update's loss exceeds 1e6 times the initial loss.
  EXPECT_EQ(read_npz_arrays("w.npz").at("w/weights")[0], 3 - 3 * std::pow(3, 6));
}

TEST(TrainerTest, HighLossTrialsDoNotTriggerDivergence) {
  Trainer trainer(parse_training_model(R"(
nodes:
  u: {output: {type: Playback, data: {shape: [30, 2, 1], formula: 1e-6 + i}}}
  y: {size_in: 1}
connections: [{pre: u, post: y, transform: 0, synapse: none, trainable: true}]
probes: {u: u, y: y}
train: {loss: {output: y, target: u}, steps: 2, trials: 30})"),
                  double_precision_options);
  EXPECT_NO_THROW(trainer.run());
  EXPECT_FALSE(trainer.has_diverged());
}

TEST(TrainerTest, AppliesSpikeGeneratorAmplitude) {
  Trainer trainer(parse_training_model(R"(
nodes: {zero: {output: 0}}
ensembles:
  a: {n_neurons: 1, dimensions: 1, gain: 1, bias: 5, trainable: [bias],
      neuron_type: {type: RegularSpiking, base_type: ReLU, amplitude: 2}}
probes: {y: a.neurons, zero: zero}
train: {loss: {output: y, target: zero}, steps: 1})"),
                  double_precision_options);
  EXPECT_DOUBLE_EQ(trainer.loss({}), 100); // (2 b)^2
  EXPECT_DOUBLE_EQ(trainer.gradients({}).at("a/bias")[0], 40);
}

TEST(PlaceCellTest, AgentAndPlaceCodeMatchTaskDefinition) {
  const Network model = parse_training_model(R"(
dt: 1
nodes:
  agent: {output: {type: Agent, size: 5, dimensions: 3, acceleration: 0.2}}
  code: {output: {type: PlaceCode, size: 5, dimensions: 3}, size_in: 3}
connections: [{pre: "agent[6:]", post: code, synapse: none}]
probes: {agent: agent, code: code}
)");
  Simulation simulation(model);
  simulation.run_steps(3000);
  const ConstRows agent = simulation.samples(model.find_probe("agent"));
  const ConstRows code = simulation.samples(model.find_probe("code"));
  double sum_of_squares = 0;
  for (Index axis = 0; axis < 3; ++axis) {
    EXPECT_EQ(agent(0, axis), 0);
    double velocity = 0;
    for (Index step = 1; step < agent.rows; ++step) {
      velocity += agent(step, axis);
      sum_of_squares += std::pow(agent(step, axis), 2);
      const double unclamped = agent(step - 1, 6 + axis) + velocity;
      ASSERT_EQ(agent(step, 6 + axis), std::clamp(unclamped, 0.0, 4.0));
      ASSERT_EQ(agent(step, 3 + axis), unclamped < 0 || unclamped > 4 ? -velocity : 0);
      velocity += agent(step, 3 + axis);
    }
  }
  EXPECT_NEAR(std::sqrt(sum_of_squares / 9000), 0.2, 0.006);
  for (Index i = 0; i < 200 * 125; ++i) {
    const auto compute_tent_weight = [&](Index axis, Index cell_coordinate) {
      return std::max(0.0, 1 - std::abs(agent(i / 125, 6 + axis) - cell_coordinate));
    };
    ASSERT_NEAR(code(i / 125, i % 125),
                compute_tent_weight(0, i % 125 / 25) * compute_tent_weight(1, i % 25 / 5) *
                    compute_tent_weight(2, i % 5),
                1e-15);
  }
}

TEST(PlaceCellTest, PretrainedWeightsHaveDocumentedLoss) {
  const Network model = Model::load("models/place_cells.yaml");
  EXPECT_NEAR(Trainer(model, {.load = "models/place_cells.npz"}).test_loss(), 4.472e-4, 5e-7);
}

} // namespace
} // namespace nef::test
