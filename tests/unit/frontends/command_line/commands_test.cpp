#include "tests/unit/frontends/command_line/command_test.hpp"

#include <numeric>

namespace nef::test {
namespace {

using HelpCommandTest = CommandTest;
using CheckCommandTest = CommandTest;
using ListCommandTest = CommandTest;
using ReadmeTest = CommandTest;

TEST_F(HelpCommandTest, PrintsCommandsExamplesAndVersion) {
  EXPECT_THAT(run_and_get_stdout("nefsim --help"),
              AllOf(HasSubstr("run"), HasSubstr("check"), HasSubstr("list")));
  EXPECT_THAT(run_and_get_stdout("nefsim run --help"),
              AllOf(HasSubstr("--resume"), HasSubstr("  nefsim run model.yaml")));
  EXPECT_THAT(run_and_get_stdout("nefsim --version"), testing::MatchesRegex("nefsim [0-9.]+\n"));
}

TEST_F(HelpCommandTest, SuggestsAlternativeForUnknownCommand) {
  EXPECT_THAT(run_expecting_rejection("nefsim"), reports_error(ErrorCode::missing_value, "check"));
  EXPECT_THAT(run_expecting_rejection("nefsim chekc clock.yaml"),
              reports_error(ErrorCode::unknown_name, "did you mean 'check'"));
  EXPECT_THAT(run_expecting_rejection("nefsim clock.yaml"),
              reports_error(ErrorCode::unknown_name, "nefsim run clock.yaml"));
}

TEST_F(ReadmeTest, RunsFirstModelAndCommands) {
  run_and_get_stdout(R"(set -e
    sed -n '/^```yaml/,/^```$/{/```/!p;/^```$/q}' $TOP/README.md >square.yaml
    grep '^nefsim .*square.yaml' $TOP/README.md | bash -e)");
  EXPECT_THAT(read_array(get_path("squared.csv")).shape(), ElementsAre(1000, 2));
}

TEST_F(CheckCommandTest, PrintsSizesAndMemoryEstimate) {
  EXPECT_THAT(run_and_get_stdout("nefsim check channel.yaml --set n=3000"),
              AllOf(HasSubstr("6,000 neurons in 2 ensembles, 1 node, 2 connections, 2 probes"),
                    HasSubstr("1000 steps"), HasSubstr("MB to build and run"),
                    HasSubstr("16 kB of samples")));
}

TEST_F(ListCommandTest, PrintsTypesWithDefaults) {
  EXPECT_THAT(run_and_get_stdout("nefsim list"),
              AllOf(HasSubstr("LIF(tau_rc=0.02, tau_ref=0.002"), HasSubstr("LstsqL2("),
                    HasSubstr("Lowpass("), HasSubstr("Uniform(")));
}

TEST_F(ListCommandTest, FiltersByTypeOrFamily) {
  EXPECT_THAT(run_and_get_stdout("nefsim list lif_rate"),
              AllOf(HasSubstr("LIFRate"), HasSubstr("tau_rc"), Not(HasSubstr("Sigmoid"))));
  EXPECT_THAT(run_and_get_stdout("nefsim list ReLU"), HasSubstr("RectifiedLinear"));
  EXPECT_THAT(run_and_get_stdout("nefsim list neurons"),
              AllOf(HasSubstr("Sigmoid"), Not(HasSubstr("LstsqL2"))));
  EXPECT_THAT(run_expecting_rejection("nefsim list Sigmiod"),
              reports_error(ErrorCode::unknown_name, "did you mean 'Sigmoid'"));
}

TEST_F(ListCommandTest, MarkdownMatchesReferencePage) {
  EXPECT_EQ(run_and_get_stdout("nefsim list --markdown | diff $TOP/docs/types.md -"), "")
      << "regenerate the page with: build/bin/nefsim list --markdown > docs/types.md";
}

/// The first line of each file in tests/invalid_models states the expected result.
class InvalidModelTest : public CommandTest {
protected:
  static std::string format_command(const std::string& subcommand, const std::string& name) {
    return "nefsim " + subcommand + " $TOP/tests/invalid_models/" + name + ".yaml";
  }

  NamedArrays run_and_read_probes(const std::string& name) const {
    run_and_get_stderr(format_command("run", name) + " --out a.npz", 0);
    return read_npz_arrays("a.npz");
  }

  /// Expects the same error from `run` and `check`. Returns its text, starting at ".yaml:".
  std::string capture_model_error(const std::string& name) const {
    std::string message = run_expecting_rejection(format_command("run", name));
    EXPECT_EQ(run_expecting_rejection(format_command("check", name)), message);
    EXPECT_THAT(message, testing::ContainsRegex(name + "\\.yaml:[0-9]+:[0-9]+: "));
    return message.substr(message.find(".yaml:"));
  }
};

double compute_mean(const Array& array) {
  return std::reduce(array.values().begin(), array.values().end()) /
         static_cast<double>(array.size());
}

TEST_F(InvalidModelTest, PreservesFiringRateWithLargeDt) {
  const NamedArrays probes = run_and_read_probes("coarse-step");
  EXPECT_NEAR(compute_mean(probes.at("spiking")), 300, 3);
  EXPECT_NEAR(compute_mean(probes.at("rate")), 300, 3);
}

TEST_F(InvalidModelTest, RejectsInterceptOfOneOrMore) {
  EXPECT_THAT(capture_model_error("reject-intercept"),
              reports_error(ErrorCode::invalid_value, "intercepts"));
}

TEST_F(InvalidModelTest, RejectsLoopWithoutSynapse) {
  EXPECT_THAT(capture_model_error("reject-loop"),
              reports_error(ErrorCode::cycle, "first", "second", "synapse"));
}

TEST_F(InvalidModelTest, RejectsMisspelledKey) {
  EXPECT_THAT(capture_model_error("reject-misspelled"),
              AllOf(StartsWith(".yaml:3:"), reports_error(ErrorCode::unknown_name, "'radius'")));
}

TEST_F(InvalidModelTest, StopsAtNanAndWritesEarlierSamples) {
  EXPECT_THAT(run_expecting_rejection(format_command("run", "reject-nan") +
                                      " --out a.npz --out a.csv --save c.npz"),
              reports_error(ErrorCode::not_finite, "root", "t = 0.011"));
  EXPECT_THAT(read_npz_arrays("a.npz").at("t").shape(), ElementsAre(10));
  EXPECT_THAT(read_npz_arrays("a.npz").at("decoded").shape(), ElementsAre(10, 1));
  EXPECT_THAT(read_array(get_path("a.csv")).shape(), ElementsAre(10, 2));
  EXPECT_FALSE(std::filesystem::exists(get_path("c.npz")));
}

TEST_F(InvalidModelTest, RejectsMaxRateBelowSigmoidMidpoint) {
  EXPECT_THAT(capture_model_error("reject-sigmoid-rate"),
              reports_error(ErrorCode::invalid_value, "max_rates", "200"));
}

TEST_F(InvalidModelTest, RejectsUnquotedSlice) {
  EXPECT_THAT(
      capture_model_error("reject-unquoted-slice"),
      AllOf(StartsWith(".yaml:5:"), reports_error(ErrorCode::syntax, "quote", "\"pair[0]\"")));
}

TEST_F(InvalidModelTest, AccumulatesAtRepeatedIndex) {
  EXPECT_THAT(copy_array_values(run_and_read_probes("repeated-index").at("total")),
              ElementsAre(-0.5, 0, -0.5, 0));
}

TEST_F(InvalidModelTest, SamplesAtMultiplesOfPeriod) {
  const NamedArrays probes = run_and_read_probes("sample-period");
  const auto expected_times =
      ElementsAre(DoubleNear(0.035, 1e-15), DoubleNear(0.07, 1e-15), DoubleNear(0.105, 1e-15));
  EXPECT_THAT(copy_array_values(probes.at("sampled.t")), expected_times);
  EXPECT_THAT(copy_array_values(probes.at("sampled")), expected_times);
}

TEST_F(InvalidModelTest, DoesNotScaleTableByRadius) {
  EXPECT_NEAR(compute_mean(run_and_read_probes("table-with-radius").at("decoded")), 0.8, 0.05);
}

} // namespace
} // namespace nef::test
