#include "tests/unit/frontends/command_line/command_test.hpp"

#include <string>

namespace nef::test {
namespace {

/// The parameter is the output's extension.
class ResumeOutputTest : public CommandTest, public testing::WithParamInterface<std::string> {
protected:
  ResumeOutputTest() {
    write("m.yaml", R"(
params: {period: 0.0035, v: [0.5, -0.25], gain: 1}
nodes: {u: {output: gain*v*cos(40*t)}, zero: {output: -0*t}}
ensembles: {a: {n_neurons: 20, dimensions: 1}, b: {n_neurons: 3, dimensions: 1}}
connections:
  - {pre: "u[0]", post: a}
  - {name: c, pre: a.neurons, post: b.neurons, transform: {type: Gaussian, mean: 0, std: 0.001}}
probes:
  decoded: {target: a, synapse: 0.01}
  'in, "put"': {target: u, sample_every: period}
  weights: {target: c, attr: weights, sample_every: 0.02}
  zero: zero)");
  }

  std::string get_output_name() const { return "probes" + GetParam(); }
  std::string format_command(const std::string& options) const {
    return "nefsim run m.yaml --out " + get_output_name() + " " + options;
  }
  void run_model(const std::string& options) const { run_and_get_stdout(format_command(options)); }

  void expect_uninterrupted_output(const std::string& seconds) const {
    run_and_get_stdout("nefsim run m.yaml --time " + seconds + " --out uninterrupted" + GetParam());
    EXPECT_TRUE(read(get_output_name()) == read("uninterrupted" + GetParam())) << seconds;
  }

  /// Expects exit status 2 and no change to any file. Returns standard error.
  std::string expect_rejection(const std::string& options) const {
    const std::string checksums = run_and_get_stdout("cksum $(ls -A)");
    const std::string message =
        run_and_get_stderr(format_command("--resume c.npz --save c.npz " + options), 2);
    EXPECT_EQ(run_and_get_stdout("cksum $(ls -A)"), checksums);
    EXPECT_THAT(message, HasSubstr("'" + get_output_name() + "' cannot be continued"));
    return message;
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, ResumeOutputTest, testing::Values(".csv", ".npz"));

TEST_P(ResumeOutputTest, RepeatedResumesEqualUninterruptedRun) {
  run_model("--time 0.002 --save c.npz");
  for (const std::string seconds : {"0.031", "0", "0.001", "0.966"}) {
    run_model("--resume c.npz --save c.npz --time " + seconds);
  }
  expect_uninterrupted_output("1");
}

TEST_P(ResumeOutputTest, ReplacesSamplesAfterCheckpoint) {
  run_model("--time 0.025 --save c.npz");
  run_model("--resume c.npz --time 0.03 --set gain=-1");
  run_model("--resume c.npz --time 0.03");
  expect_uninterrupted_output("0.055");
}

TEST_P(ResumeOutputTest, ContinuesFileStartedByEarlierResume) {
  run_and_get_stdout("nefsim run m.yaml --time 0.011 --save c.npz");
  run_model("--resume c.npz --time 0.05");
  const std::string expected = read(get_output_name());
  run_model("--resume c.npz --time 0.02 --set period=0.001"); // Overwrites the file.
  run_model("--resume c.npz --time 0.012 --save d.npz");
  run_model("--resume d.npz --time 0.038");
  EXPECT_TRUE(read(get_output_name()) == expected);
}

TEST_P(ResumeOutputTest, ContinuesWhenNoProbeSamplesAtCheckpoint) {
  write("m.yaml", "{nodes: {u: {output: t}}, probes: {p: {target: u, sample_every: 0.01}}}");
  run_model("--time 0.004 --save c.npz");
  run_model("--resume c.npz --save c.npz --time 0.021");
  run_model("--resume c.npz --time 0.015");
  expect_uninterrupted_output("0.04");
}

TEST_P(ResumeOutputTest, ContinuesWithCheckpointThatHasNoOutputDigests) {
  run_model("--time 0.025 --save c.npz");
  write_npz(get_path("c.npz"), read_npz_arrays("c.npz"));
  run_model("--resume c.npz --time 0.01");
  expect_uninterrupted_output("0.035");
}

TEST_P(ResumeOutputTest, RejectsGap) {
  run_model("--time 0.01 --save c.npz");
  run_and_get_stdout("nefsim run m.yaml --resume c.npz --save c.npz --time 0.001");
  EXPECT_THAT(expect_rejection(""),
              reports_error(ErrorCode::checkpoint_mismatch, "is missing the samples"));
}

TEST_P(ResumeOutputTest, RejectsLossOfLaterSamples) {
  run_model("--time 0.01 --save c.npz");
  run_model("--resume c.npz --time 0.02 --save d.npz");
  EXPECT_THAT(expect_rejection("--time 0.019"),
              reports_error(ErrorCode::conflict, "samples up to t = 0.03"));
  std::filesystem::remove(get_path(get_output_name()));
  run_model("--resume d.npz --time 0.01");
  EXPECT_THAT(expect_rejection(""),
              reports_error(ErrorCode::checkpoint_mismatch, "from t = 0.011 to t = 0.03"));
}

TEST_P(ResumeOutputTest, RejectsMismatchedProbes) {
  run_model("--time 0.03 --save c.npz");
  EXPECT_THAT(expect_rejection("--set period=0.002"),
              reports_error(ErrorCode::checkpoint_mismatch, "sample_every"));
  EXPECT_THAT(expect_rejection("--set 'v=[0.5, 1, 2]'"),
              reports_error(ErrorCode::checkpoint_mismatch, "in, \""));
  const std::string model = read("m.yaml");
  write("m.yaml", model + "\n  added: u");
  EXPECT_THAT(expect_rejection(""), HasSubstr("added"));
  write("m.yaml", model.substr(0, model.rfind('\n')));
  EXPECT_THAT(expect_rejection(""), reports_error(ErrorCode::checkpoint_mismatch, "zero"));
}

TEST_P(ResumeOutputTest, RejectsOutputOfAnotherRun) {
  run_model("--time 0.05 --save c.npz");
  run_model("--time 0.05 --seed 3");
  EXPECT_THAT(expect_rejection(""), reports_error(ErrorCode::checkpoint_mismatch,
                                                  "not from the run that saved the checkpoint"));
}

TEST_P(ResumeOutputTest, RejectsCorruptedOrUnrelatedFile) {
  run_model("--time 0.03 --save c.npz");
  const std::string bytes = read(get_output_name());
  std::string corrupted = bytes;
  corrupted[bytes.size() / 2] = 'x';
  for (const std::string& contents :
       {bytes.substr(0, bytes.size() - 3), corrupted, std::string("x,y\n1,2\n")}) {
    write(get_output_name(), contents);
    expect_rejection("");
  }
}

TEST_P(ResumeOutputTest, KeepsEarlierSamplesWhenRunFails) {
  write("m.yaml",
        "{dt: 1, params: {pole: 100}, nodes: {u: {output: 1/(t - pole)}}, probes: {p: u}}");
  run_model("--time 3 --save c.npz");
  run_and_get_stderr("ulimit -f 4; " + format_command("--resume c.npz --time 9000 --set pole=0"),
                     1);
  expect_uninterrupted_output("3");
  run_and_get_stderr(format_command("--resume c.npz --time 200"), 2);
  expect_uninterrupted_output("99");
  EXPECT_THAT(run_and_get_stderr(format_command("--resume c.npz --time 200 --set pole=50"), 2),
              HasSubstr("is unchanged"));
  expect_uninterrupted_output("99");
}

TEST_P(ResumeOutputTest, CopiesInBoundedMemory) {
  write("m.yaml", "{params: {v: {type: Gaussian, mean: 0, std: 1, shape: 500}},\n"
                  " nodes: {u: {output: v}}, probes: {p: u}}");
  run_model("--time 8 --save c.npz --stats first.json"); // 32 MB of samples.
  // AddressSanitizer's quarantine would retain the freed copy buffers.
  run_and_get_stdout("ASAN_OPTIONS=quarantine_size_mb=0 " +
                     format_command("--time 0.01 --resume c.npz --stats second.json"));
  EXPECT_LT(read_json_statistic("second.json", "peak_memory_bytes"),
            read_json_statistic("first.json", "peak_memory_bytes") + 15e6);
}

} // namespace
} // namespace nef::test
