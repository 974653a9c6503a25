#include "tests/unit/frontends/command_line/command_test.hpp"

#include <unistd.h>

#include <string>
#include <utility>

namespace nef::test {
namespace {

class OutputDestinationTest : public CommandTest {
protected:
  /// Without capabilities, root has the permissions of an ordinary user.
  static std::string get_unprivileged_prefix() {
    return geteuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all " : "";
  }

  /// The model does not exist, so an error about the output shows that it was checked first.
  std::string expect_rejection(const std::string& prefix, const std::string& output) const {
    const std::string message =
        run_and_get_stderr(prefix + "nefsim run missing.yaml --out " + output, 2);
    EXPECT_THAT(message, reports_error(ErrorCode::invalid_output, "cannot write '" + output + "'"));
    return message;
  }
};

TEST_F(OutputDestinationTest, OnlyCheckpointReplacesCheckpoint) {
  run_and_get_stdout(
      "nefsim run channel.yaml --time 0.01 --save c.npz && cp c.npz c.html && ln -s c.npz "
      "link.csv");
  const std::string expected = read("c.npz");
  for (const std::string arguments :
       {"run clock.yaml --out c.npz", "run clock.yaml --out link.csv",
        "run clock.yaml --stats c.npz", "run clock.yaml --report c.html",
        "compare channel.yaml --out link.csv", "train clock.yaml --stats c.npz"}) {
    EXPECT_THAT(run_and_get_stderr("nefsim " + arguments, 2),
                reports_error(ErrorCode::invalid_output, "would overwrite a checkpoint"));
  }
  EXPECT_TRUE(read("c.npz") == expected && read("c.html") == expected);
  run_and_get_stdout(
      "nefsim run clock.yaml --save c.npz --out a.npz && nefsim run clock.yaml --out a.npz");
  EXPECT_EQ(read_npz_arrays("c.npz").at("meta/step")[0], 4);
}

TEST_F(OutputDestinationTest, RejectsInvalidPaths) {
  run_and_get_stdout("ln -s missing/a.csv dangling.csv && ln -s loop.csv loop.csv");
  expect_rejection("", "dangling.csv");
  expect_rejection("", "loop.csv");
  expect_rejection("", "clock.yaml/a.csv");
  expect_rejection("", std::string(252, 'n') + ".csv");
  run_and_get_stdout("nefsim run clock.yaml --out " + std::string(251, 'n') + ".csv");
}

TEST_F(OutputDestinationTest, RejectsReadOnlyDestinations) {
  run_and_get_stdout(
      "mkdir -m 555 directory && touch a.csv && chmod 444 a.csv && mkfifo -m 444 pipe.csv");
  for (const std::string output : {"directory/a.csv", "a.csv", "pipe.csv"}) {
    expect_rejection(get_unprivileged_prefix(), output);
  }
}

TEST_F(OutputDestinationTest, RejectsOtherUsersFileInStickyDirectory) {
  if (run("mkdir -m 1777 d && touch d/a.csv && chmod 666 d/a.csv && chown -R 65534 d").status !=
      0) {
    GTEST_SKIP() << "chown requires root";
  }
  EXPECT_THAT(expect_rejection(get_unprivileged_prefix(), "d/a.csv"), HasSubstr("sticky"));
  run_and_get_stdout("nefsim run clock.yaml --out d/a.csv");
}

TEST_F(OutputDestinationTest, RejectsImmutableAndAppendOnlyDestinations) {
  if (run("mkdir d && touch i.csv a.csv && chattr +i i.csv && chattr +a a.csv d").status != 0) {
    GTEST_SKIP() << "chattr requires root, and a file system that supports it";
  }
  EXPECT_THAT(expect_rejection("", "i.csv"), HasSubstr("immutable"));
  EXPECT_THAT(expect_rejection("", "a.csv"), HasSubstr("append-only"));
  EXPECT_THAT(expect_rejection("", "d/a.csv"), HasSubstr("append-only"));
  EXPECT_EQ(run_and_get_stdout("chattr -ia i.csv a.csv d && ls -A d"), "");
}

TEST_F(OutputDestinationTest, RejectsBindMountedFile) {
  const std::string prefix = "unshare --mount sh -c 'mount --bind b.csv a.csv && \"$@\"' sh ";
  if (run("touch a.csv b.csv && " + prefix + "true").status != 0) {
    GTEST_SKIP() << "a mount namespace requires root";
  }
  EXPECT_THAT(expect_rejection(prefix, "a.csv"), HasSubstr("mount point"));
}

TEST_F(OutputDestinationTest, KeepsAllResultsWhenRenameFails) {
  // The rows exceed the pipe's capacity, so the run cannot end before `cat` starts.
  const std::string message = run_and_get_stderr(R"(
    nefsim run clock.yaml --time 20000 --out - --out a.csv --out b.npz --save c.npz |
      { read -r header; mkdir a.csv; echo "$header"; cat; } >expected.csv)",
                                                 1);
  const std::string temporary_file = run_and_get_stdout("printf %s .nefsim-*");
  EXPECT_THAT(message, reports_error(ErrorCode::write_failed, temporary_file));
  EXPECT_TRUE(read(temporary_file) == read("expected.csv"));
  EXPECT_EQ(read_npz_arrays("b.npz").at("t").size(), 80000);
  EXPECT_EQ(read_npz_arrays("c.npz").at("meta/step")[0], 80000);
}

class StopSignalTest : public CommandTest {
protected:
  /// Starts `nefsim run` with `arguments` while the FIFO pipe.csv is open and unread, sends
  /// `signal` once `condition` succeeds, and expects exit status 1. A run that hangs is killed.
  std::string interrupt_run(const std::string& arguments, const std::string& condition,
                            const std::string& signal) const {
    return run_and_get_stderr("rm -f pipe.csv; mkfifo pipe.csv; exec 3<>pipe.csv\n"
                              "env --default-signal timeout --foreground -s KILL 60 nefsim run " +
                                  arguments + " &\n" + condition + " && kill -" + signal +
                                  " $!\nwait $!",
                              1);
  }

  void expect_consistent_results() const {
    const double step_count = read_npz_arrays("c.npz").at("meta/step")[0];
    EXPECT_GT(step_count, 0);
    EXPECT_EQ(read_npz_arrays("a.npz").at("p").rows(), step_count);
    EXPECT_EQ(read_json_statistic("s.json", "steps"), step_count);
  }
};

TEST_F(StopSignalTest, EndsRunWithFullPipe) {
  // One row exceeds the pipe's capacity.
  write("m.yaml", "{params: {v: {type: Gaussian, mean: 0, std: 1, shape: 5000}},\n"
                  " nodes: {u: {output: v}}, probes: {p: u}}");
  const std::pair<std::string, std::string> cases[] = {
      {"TERM", "- >pipe.csv"}, {"INT", "pipe.csv"}, {"HUP", "- >pipe.csv 2>&1"}};
  for (const auto& [signal, destination] : cases) {
    run_and_get_stdout("rm -f a.npz c.npz s.json");
    const std::string message = interrupt_run(
        "m.yaml --time 1e6 --save c.npz --stats s.json --out " + destination + " --out a.npz",
        "read -rn 1 <&3", signal);
    EXPECT_EQ(message.contains("is incomplete"), signal != "HUP") << message;
    expect_consistent_results();
  }
}

TEST_F(StopSignalTest, EndsWaitForFifoReader) {
  write("a.csv", "old");
  run_and_get_stdout("mkfifo unopened.npz");
  // The sleep distinguishes the output's temporary file from the short-lived one of the path check.
  EXPECT_THAT(
      interrupt_run(
          "clock.yaml --out a.csv --out unopened.npz",
          "until f=$(echo .nefsim-*); [ -e $f ] && sleep 0.2 && [ -e $f ]; do sleep 0.05; done",
          "TERM"),
      HasSubstr("unopened.npz"));
  EXPECT_EQ(read("a.csv"), "old");
}

TEST_F(StopSignalTest, NohupLeavesSighupIgnored) {
  run_and_get_stdout(R"(
    mkfifo rows
    nohup nefsim run clock.yaml --time 20000 --out - >rows &
    exec 3<rows
    read -r header <&3 && kill -HUP $! && cat <&3 >a.csv
    wait $!)");
  EXPECT_EQ(count_lines(read("a.csv")), 80000);
}

} // namespace
} // namespace nef::test
