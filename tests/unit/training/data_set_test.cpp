#include "tests/support/diagnostics.hpp"
#include "tests/unit/frontends/command_line/command_test.hpp"
#include "tests/unit/training/training_test.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <utility>

namespace nef::test {
namespace {

/// `formula` has the recording index in `i` and the sample index in `j`.
std::string make_playback(Index recording_count, Index sample_count, const std::string& formula,
                          const std::string& keys = "") {
  return fmt::format("{{type: Playback, data: {{shape: [{}, {}, 1], formula: \"{}\"}}, {}}}",
                     recording_count, sample_count, formula, keys);
}

/// The output is the input times a weight that starts at 0, so the untrained loss is the mean
/// square of the target.
struct RegressionModel {
  std::string input = "1";
  std::string target = "1";
  std::string train_options{};
  std::string settings{};
  std::string output = "x";

  std::string to_yaml() const {
    return fmt::format(R"({}
nodes:
  stimulus: {{output: {}}}
  label: {{output: {}}}
  y: {{size_in: 1, output: {}}}
connections: [{{name: w, pre: stimulus, post: y, transform: 0, synapse: none, trainable: true}}]
probes: {{y: y, label: label}}
train: {{loss: {{output: y, target: label}}, {}}}
)",
                       settings, input, target, output, train_options);
  }
};

Trainer make_trainer(const RegressionModel& model,
                     const TrainerOptions& options = double_precision_options) {
  return Trainer(parse_training_model(model.to_yaml()), options);
}

std::string capture_trainer_error(const RegressionModel& model) {
  return capture_error_message([&] { make_trainer(model); });
}

std::string join_warnings(const Trainer& trainer) {
  std::string text;
  for (const Diagnostic& warning : trainer.list_warnings()) {
    text += warning.message + "\n";
  }
  return text;
}

Evaluation train_and_evaluate(const RegressionModel& model) {
  Trainer trainer = make_trainer(model);
  trainer.run();
  return trainer.evaluate();
}

/// Returns the mean of k^2 for k from 0 to `count` - 1.
double compute_mean_square(double count) { return (count - 1) * (2 * count - 1) / 6; }

class DataSetTest : public CommandTest {};

TEST_F(DataSetTest, EvaluatesEveryRecordingOnce) {
  for (const Index count : {7, 333}) {
    const Evaluation evaluation = make_trainer({.target = make_playback(count, 2, "i")}).evaluate();
    EXPECT_EQ(evaluation.trial_count, count);
    EXPECT_NEAR(evaluation.loss, compute_mean_square(count), 1e-9);
  }
}

TEST_F(DataSetTest, DefaultTrialsCoverLargeDataSet) {
  Trainer trainer = make_trainer({.input = make_playback(1234, 1, "i / 1234")});
  trainer.run();
  EXPECT_EQ(trainer.trials(), 1234);
  EXPECT_EQ(join_warnings(trainer), "");
  EXPECT_EQ(make_trainer({.input = make_playback(12, 1, "i")}).training().trials, 1000);
}

TEST_F(DataSetTest, WarnsOfExplicitCountsThatOmitRecordings) {
  Trainer trainer = make_trainer(
      {.target = make_playback(30, 1, "i"), .train_options = "trials: 8, test_trials: 5"});
  EXPECT_NEAR(trainer.evaluate().loss, compute_mean_square(5), 1e-12);
  EXPECT_THAT(join_warnings(trainer),
              AllOf(HasSubstr("trials = 8 covers only the first 8 of 30"),
                    HasSubstr("test_trials = 5 covers only the first 5 of 30")));
}

TEST_F(DataSetTest, RejectsUnequalRecordingCounts) {
  EXPECT_THAT(capture_trainer_error(
                  {.input = make_playback(12, 2, "i"), .target = make_playback(6, 2, "i")}),
              reports_error(ErrorCode::shape_mismatch, "model.yaml:", "'stimulus' has 12",
                            "'label' has 6"));
}

TEST_F(DataSetTest, SharesSingleRecordingBetweenTrials) {
  for (const char* target :
       {"{type: Playback, data: [1, 3]}", "{type: Playback, data: [[[1], [3]]]}"}) {
    EXPECT_DOUBLE_EQ(
        make_trainer({.input = make_playback(4, 2, "i"), .target = target}).evaluate().loss, 5);
  }
}

TEST_F(DataSetTest, TrialSpansEntireRecordingByDefault) {
  for (const Index sample_count : {40, 1500}) {
    Trainer trainer = make_trainer(
        {.input = make_playback(2, 1, "i"), .target = make_playback(2, sample_count, "j")});
    EXPECT_EQ(trainer.steps(), sample_count);
    EXPECT_NEAR(trainer.evaluate().loss, compute_mean_square(sample_count), 1e-6);
    EXPECT_EQ(join_warnings(trainer), "");
  }
  EXPECT_EQ(make_trainer({.input = make_playback(2, 7, "j", "sample_period: 0.003")}).steps(), 21);
  EXPECT_EQ(make_trainer({.target = "{type: Playback, data: [1, 2, 3]}"}).steps(), 3);
  EXPECT_EQ(
      make_trainer({.input = "{type: PresentInput, inputs: [1, 2, 3], presentation_time: 0.7}"})
          .steps(),
      2100);
}

TEST_F(DataSetTest, ShortZeroPaddedOrCyclicInputKeepsDefaultTime) {
  EXPECT_EQ(make_trainer({.input = "{type: Playback, data: [1, 2], at_end: zero}"}).steps(), 1000);
  EXPECT_EQ(make_trainer({.target = "{type: PresentInput, inputs: [1, 2], presentation_time: 0.1}"})
                .steps(),
            1000);
}

TEST_F(DataSetTest, RejectsTimeThatTruncatesRecordings) {
  EXPECT_THAT(capture_trainer_error({.input = make_playback(2, 1200, "j"), .settings = "time: 1"}),
              reports_error(ErrorCode::conflict, "'stimulus' has recordings of 1200 steps",
                            "time = 1 gives trials of 1000"));
  Network model =
      parse_training_model(RegressionModel{.input = make_playback(2, 50, "j")}.to_yaml());
  model.settings().time = 0.02;
  EXPECT_THAT(capture_error_message([&] { Trainer{model}; }),
              reports_error(ErrorCode::conflict, "gives trials of 20"));
}

TEST_F(DataSetTest, RejectsUnequalRecordingLengths) {
  EXPECT_THAT(capture_trainer_error(
                  {.input = make_playback(2, 9, "j"), .target = make_playback(2, 8, "j")}),
              reports_error(ErrorCode::shape_mismatch, "'stimulus' has recordings of 9 steps",
                            "'label' has recordings of 8"));
  // A list of labels without a sample axis is one recording.
  EXPECT_THAT(capture_trainer_error({.input = make_playback(3, 1, "i"),
                                     .target = "{type: Playback, data: [4, 5, 6]}"}),
              reports_error(ErrorCode::shape_mismatch, "'label' has a recording of 3 steps"));
}

TEST_F(DataSetTest, UsesExplicitLengthWithWarning) {
  Trainer truncated =
      make_trainer({.target = make_playback(2, 9, "j"), .train_options = "steps: 4"});
  EXPECT_DOUBLE_EQ(truncated.evaluate().loss, compute_mean_square(4));
  EXPECT_THAT(join_warnings(truncated), HasSubstr("9 steps, but a trial has 4"));
  const Trainer extended =
      make_trainer({.target = make_playback(2, 9, "j"), .settings = "time: 1"});
  EXPECT_EQ(extended.steps(), 1000);
  EXPECT_THAT(join_warnings(extended), HasSubstr("the last sample is held"));
}

TEST_F(DataSetTest, ResumesWithDefaultsOfEarlierRelease) {
  // The explicit values are the defaults of a release that wrote neither of the erased keys.
  RegressionModel model{.input = make_playback(1003, 2, "i / 1003 + j"),
                        .train_options = "steps: 4, trials: 1000, schedule: linear",
                        .settings = "dt: 0.25"};
  Trainer original = make_trainer(model);
  original.update();
  original.save(get_path("partial.npz"));
  original.run();
  NamedArrays arrays = read_npz_arrays("partial.npz");
  for (const char* key : {"meta/default_trials", "meta/trained_recordings", "meta/digest"}) {
    ASSERT_EQ(arrays.erase(key), 1);
  }
  write_npz(get_path("partial.npz"), arrays);

  model.train_options = "schedule: linear";
  Trainer resumed =
      make_trainer(model, {.precision = Precision::full, .resume = get_path("partial.npz")});
  resumed.run();
  EXPECT_TRUE(resumed.parameters() == original.parameters());
  EXPECT_EQ(resumed.evaluate().held_out_count, 0); // The training history is unknown.
}

TEST_F(DataSetTest, ResumesWithDefaultsOfDataSet) {
  const RegressionModel model{.input = make_playback(1003, 2, "i / 1003 + j"),
                              .train_options = "schedule: linear"};
  Trainer original = make_trainer(model);
  original.update();
  original.save(get_path("partial.npz"));
  original.run();
  Trainer resumed =
      make_trainer(model, {.precision = Precision::full, .resume = get_path("partial.npz")});
  resumed.run();
  EXPECT_EQ(resumed.trials(), 1003);
  EXPECT_TRUE(resumed.parameters() == original.parameters());
}

class HeldOutTest : public CommandTest {};

TEST_F(HeldOutTest, RequiresRandomInputWithoutRecordings) {
  const auto is_held_out = [](const std::string& input) {
    return train_and_evaluate({.input = input, .train_options = "steps: 3, trials: 2"})
        .is_held_out();
  };
  EXPECT_TRUE(is_held_out("WhiteNoise"));
  EXPECT_TRUE(is_held_out("{type: WhiteNoise, seed: 4}")); // Each trial has its own stream.
  EXPECT_FALSE(is_held_out("sin(t)"));
  EXPECT_FALSE(is_held_out("{type: WhiteNoise, dist: {type: Choice, options: [2]}}"));
  EXPECT_FALSE(is_held_out("{type: PresentInput, inputs: [1, 2], presentation_time: 0.001}"));
}

TEST_F(HeldOutTest, NoiseDoesNotMakeRecordingsHeldOut) {
  const std::string train_options = "steps: 2, trials: 5";
  for (const Index count : {1, 5}) {
    const Evaluation evaluation = train_and_evaluate({.input = "WhiteNoise",
                                                      .target = make_playback(count, 2, "i + j"),
                                                      .train_options = train_options});
    EXPECT_EQ(evaluation.held_out_count, 0);
  }
  EXPECT_TRUE(train_and_evaluate({.input = make_playback(1, 2, "j"),
                                  .target = "WhiteNoise",
                                  .train_options = train_options})
                  .is_held_out());
}

TEST_F(HeldOutTest, TestLossRejectsTrainingData) {
  Trainer trainer = make_trainer({.input = make_playback(6, 1, "i")});
  EXPECT_DOUBLE_EQ(trainer.test_loss(), 1);
  trainer.update();
  trainer.gradients({.first = 9, .count = 2});
  EXPECT_THAT(capture_error_message([&] { trainer.test_loss(); }),
              reports_error(ErrorCode::invalid_state, "3 of 6 evaluation trials"));
}

TEST_F(HeldOutTest, CommandRecognizesTrainingRecordingsAcrossCheckpoints) {
  write("model.yaml", RegressionModel{.input = make_playback(8, 1, "first + i"),
                                      .target = make_playback(8, 1, "i % 2"),
                                      .train_options = "trials: 8",
                                      .settings = "params: {first: 0}"}
                          .to_yaml());
  const std::string train_command =
      "nefsim train model.yaml --stats stats.json --report page.html ";
  EXPECT_THAT(
      run_and_get_stdout(train_command + "--weights a.npz"),
      AllOf(HasSubstr("Loss on 8 trials (0 known to be held out)"), Not(HasSubstr("test"))));
  EXPECT_THAT(read("stats.json"), AllOf(HasSubstr("evaluation_loss"), Not(HasSubstr("test"))));
  EXPECT_THAT(read("page.html"), AllOf(HasSubstr("\"evaluation\""), Not(HasSubstr("test trial"))));

  run_and_get_stdout(train_command + "--load a.npz --set first=20 --weights b.npz");
  const std::string evaluate_command = train_command + "--load b.npz --trials 0 --set first=";
  for (const auto& [first, expected_count] : {std::pair("0", 0), {"3", 3}, {"20", 0}}) {
    EXPECT_THAT(run_and_get_stdout(evaluate_command + first), Not(HasSubstr("test")));
    EXPECT_EQ(read_json_statistic("stats.json", "held_out_trials"), expected_count);
  }
  EXPECT_THAT(run_and_get_stdout(evaluate_command + "8"), HasSubstr("Loss on 8 test trials"));
  EXPECT_EQ(read_json_statistic("stats.json", "test_loss"),
            read_json_statistic("stats.json", "evaluation_loss"));
  EXPECT_THAT(read("page.html"), HasSubstr("\"test\""));
}

TEST_F(HeldOutTest, RecognizesTrainingRecordingsRoundedToSinglePrecision) {
  const auto make_model = [](const std::string& formula) {
    return RegressionModel{.input = make_playback(4, 1, formula), .train_options = "trials: 4"};
  };
  Trainer trainer = make_trainer(make_model("1 + i + 1e-9"));
  trainer.run();
  trainer.save(get_path("trained.npz"));
  EXPECT_THROW(make_trainer(make_model("1 + i"), {.load = get_path("trained.npz")}).test_loss(),
               Error);
  EXPECT_NO_THROW(
      make_trainer(make_model("1.5 + i"), {.load = get_path("trained.npz")}).test_loss());
}

TEST(EvaluationTest, RequiresDerivativeOnlyForGradient) {
  Trainer trainer =
      make_trainer({.target = "5", .train_options = "trials: 0", .output = "floor(x + 2.5)"});
  EXPECT_DOUBLE_EQ(trainer.evaluate().loss, 9);
  EXPECT_THAT(capture_error_message([&] { trainer.update(); }),
              reports_error(ErrorCode::unsupported, "has no derivative"));
  EXPECT_THAT(capture_error_message([&] { trainer.gradients({}); }),
              reports_error(ErrorCode::unsupported, "has no derivative"));
}

TEST(EvaluationTest, RunsProcessWithInput) {
  Trainer trainer(parse_training_model(R"(
nodes: {one: {output: 1}, code: {output: {type: PlaceCode, size: 3, dimensions: 1}, size_in: 1}, zeros: {output: [0, 0, 0]}}
connections: [{pre: one, post: code, transform: 0.5, synapse: none, trainable: true}]
probes: {code: code, zeros: zeros}
train: {loss: {output: code, target: zeros}, steps: 2, trials: 0})"),
                  double_precision_options);
  EXPECT_DOUBLE_EQ(trainer.evaluate().loss, (0.25 + 0.25) / 3);
}

class TrainingOutputTest : public CommandTest {
protected:
  TrainingOutputTest() {
    write("fit.yaml",
          RegressionModel{.target = "3",
                          .train_options = "steps: 1, optimizer: {type: SGD, learning_rate: 0.25}"}
              .to_yaml());
  }

  /// Starts training on 1e12 trials, and sends SIGINT once `checkpoint` exists. Returns standard
  /// error.
  std::string interrupt_training(const std::string& options, const std::string& checkpoint) const {
    return run_and_get_stderr(
        fmt::format("set -m; nefsim train fit.yaml --trials 1000000000000 {} & "
                    "until [ -e {} ] || ! kill -0 $!; do sleep 0.005; done; "
                    "kill -INT $!; wait $!",
                    options, checkpoint),
        1);
  }
};

TEST_F(TrainingOutputTest, EvaluatesModelWithoutTrainableParameters) {
  write("fixed.yaml", "{nodes: {a: {output: 1}, b: {output: 4}}, probes: {a: a, b: b},\n"
                      " train: {loss: {output: a, target: b}, steps: 1}}");
  EXPECT_THAT(run_and_get_stdout("nefsim train fixed.yaml --trials 0 --report page.html"),
              HasSubstr("9.0000e+00"));
  EXPECT_FALSE(std::filesystem::exists(get_path("fixed.checkpoint.npz")));
}

TEST_F(TrainingOutputTest, InterruptWritesWeightsWithoutSave) {
  EXPECT_THAT(interrupt_training("--weights w.npz", "w.checkpoint.npz"),
              reports_error(ErrorCode::interrupted, "interrupted after"));
  EXPECT_TRUE(read_npz_arrays("w.npz").at("w/weights") ==
              read_npz_arrays("w.checkpoint.npz").at("w/weights"));
}

TEST_F(TrainingOutputTest, InterruptKeepsExistingWeightsAndProgress) {
  write("w.npz", "earlier weights");
  EXPECT_THAT(interrupt_training("--weights w.npz", "w.checkpoint.npz"),
              reports_error(ErrorCode::interrupted, "is w.checkpoint.npz:", "--resume"));
  EXPECT_EQ(read("w.npz"), "earlier weights");
  run_and_get_stdout(
      "nefsim train fit.yaml --resume w.checkpoint.npz --trials 100 --weights w.npz");
  EXPECT_NEAR(read_npz_arrays("w.npz").at("w/weights")[0], 3, 1e-5);
  EXPECT_TRUE(std::filesystem::exists(get_path("w.checkpoint.npz")));
  EXPECT_FALSE(std::filesystem::exists(get_path("w.checkpoint-2.npz")));
}

TEST_F(TrainingOutputTest, SavesToNewFileByDefault) {
  EXPECT_THAT(run_and_get_stderr("nefsim train fit.yaml --trials 1", 0),
              HasSubstr("fit.checkpoint.npz"));
  EXPECT_THAT(run_and_get_stderr("nefsim train fit.yaml --trials 2", 0),
              HasSubstr("fit.checkpoint-2.npz"));
  // Each update halves the distance to 3.
  EXPECT_EQ(read_npz_arrays("fit.checkpoint.npz").at("w/weights")[0], 1.5);
  EXPECT_EQ(read_npz_arrays("fit.checkpoint-2.npz").at("w/weights")[0], 2.25);
  run_and_get_stdout("nefsim train fit.yaml --trials 1 --weights /dev/null");
}

} // namespace
} // namespace nef::test
