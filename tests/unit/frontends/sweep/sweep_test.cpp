#include "tests/unit/frontends/sweep/sweep_test.hpp"

#include "framework/frontends/cli/split_list.hpp"

#include <format>
#include <tuple>

namespace nef::test {
namespace {

using testing::EndsWith;

using SweepResultsTest = SweepTest;
using SweepResumeTest = SweepTest;
using SweepErrorTest = SweepTest;

TEST(SplitListTest, KeepsCommasInsideBracketsAndQuotes) {
  EXPECT_THAT(cli::split_list("1, [2, 3] ,{a: 1, b: [2, 3]},max(1, 2)"),
              ElementsAre("1", "[2, 3]", "{a: 1, b: [2, 3]}", "max(1, 2)"));
  EXPECT_THAT(cli::split_list(R"('a,b',"c\",]",it's,'d'',e',)"),
              ElementsAre("'a,b'", R"("c\",]")", "it's", "'d'',e'", ""));
}

TEST_F(SweepResultsTest, SummaryHasOneStatisticsRowPerRun) {
  write("m.yaml", "{seed: 7, time: 2, dt: 1, params: {a: 0, b: 0},\n"
                  " nodes: {line: {output: a*(6*t - 5) + b}}, probes: {x: line}}");
  // The samples are a + b and 7a + b.
  run_expecting_success("nefsim sweep m.yaml --set a=1,-2 --set b=0 --seeds 2");
  EXPECT_EQ(read("m-sweep/summary.csv"),
            "run,a,b,seed,status,x.mean,x.rms,x.last,x.min,x.max,message\n"
            "0,1,0,7,ok,4,5,7,1,7,\n"
            "1,1,0,8,ok,4,5,7,1,7,\n"
            "2,-2,0,7,ok,-8,10,-14,-14,-2,\n"
            "3,-2,0,8,ok,-8,10,-14,-14,-2,\n");
  run_expecting_success(
      "nefsim sweep m.yaml --set a=0,1 --set b=1,2 --seed 3 --settle 1 --out settled");
  EXPECT_THAT(read("settled/summary.csv"),
              EndsWith("0,0,1,3,ok,1,1,1,1,1,\n1,0,2,3,ok,2,2,2,2,2,\n"
                       "2,1,1,3,ok,8,8,8,8,8,\n3,1,2,3,ok,9,9,9,9,9,\n"));
}

TEST_F(SweepResultsTest, ParsesValuesAsYamlAndEscapesThemInCsv) {
  write("m.yaml",
        "{time: 1, dt: 1, params: {status: 0}, nodes: {a: {output: status}}, probes: {x: a}}");
  run_expecting_success("nefsim sweep m.yaml --set 'status=[1, 7],-1-1,1e200'");
  EXPECT_EQ(read("m-sweep/summary.csv"),
            "run,params.status,seed,status,x.mean,x.rms,x.last,x.min,x.max,message\n"
            "0,\"[1, 7]\",0,ok,4,5,4,1,7,\n"
            "1,'-1-1,0,ok,-2,2,-2,-2,-2,\n"
            "2,1e200,0,ok,1e+200,1e+200,1e+200,1e+200,1e+200,\n");
}

TEST_F(SweepResultsTest, MissingProbesHaveEmptyCells) {
  write("m.yaml", "{time: 1, dt: 1, params: {k: 1}, nodes: {a: {output: 3}}, probes: {'p{k}': a}}");
  run_expecting_success("nefsim sweep m.yaml --set k=1,2");
  EXPECT_THAT(read("m-sweep/summary.csv"),
              EndsWith("0,1,0,ok,3,3,3,3,3,,,,,,\n1,2,0,ok,,,,,,3,3,3,3,3,\n"));
}

TEST_F(SweepResultsTest, OutputMatchesRunCommand) {
  const std::string sweep = "nefsim sweep noisy.yaml --set n=10,30 --seeds 2 --time 0.1 ";
  run_expecting_success(sweep + "--out a && " + sweep + "--out b --format csv && " + sweep +
                        "--out c --format none");
  run_expecting_success(
      "nefsim run noisy.yaml --set n=30 --seed 6 --time 0.1 --out one.npz --out one.csv");
  run_expecting_success("cmp one.npz a/runs/000003.npz && cmp one.csv b/runs/000003.csv");
  EXPECT_NE(read("b/runs/000002.csv"), read("b/runs/000003.csv"));
  EXPECT_EQ(run_expecting_success("ls c/runs | grep -c ."), "4\n");
  EXPECT_EQ(read("c/summary.csv"), read("a/summary.csv"));
}

TEST_F(SweepResultsTest, OutputIsIndependentOfThreadCount) {
  run_expecting_success(
      "for n in 1 3 16; do nefsim sweep noisy.yaml --set n=10,300 --seeds 4 --threads $n "
      "--out $n --report $n/page.html || exit; done; diff -r 1 3 && diff -r 1 16");
  EXPECT_EQ(count_lines(read("3/summary.csv")), 9);
}

TEST_F(SweepResultsTest, RecordsFailedRunAndContinues) {
  write("clock.yaml", "{time: 1, dt: 0.25, params: {n: 1, pole: 9},\n"
                      " ensembles: {a: {n_neurons: n, dimensions: 1}},\n"
                      " nodes: {f: {output: 1/(t - pole)}}, probes: {value: f}}");
  const std::string command = "nefsim sweep clock.yaml --set n=-1,1 --set pole=0.75,2 --format csv";
  EXPECT_THAT(run_and_get_stderr(command, 2),
              HasSubstr("3 runs failed; the first was run 0 (n=-1, pole=0.75, seed 0): "));
  EXPECT_THAT(run_expecting_success("grep ^1, clock-sweep/summary.csv"),
              AllOf(StartsWith("1,-1,2,0,failed,,,,,,"), HasSubstr("n_neurons")));
  EXPECT_THAT(run_expecting_success("grep ^2, clock-sweep/summary.csv"),
              AllOf(StartsWith("2,1,0.75,0,failed,,,,,,"), HasSubstr("0.75")));
  EXPECT_THAT(run_expecting_success("grep ^3, clock-sweep/summary.csv"), StartsWith("3,1,2,0,ok,"));
  EXPECT_EQ(read("clock-sweep/runs/000002.csv"), "t,value\n0.25,-2\n0.5,-4\n");
  EXPECT_THAT(run(command).out, StartsWith("Ran 0 of 4 runs"));
  EXPECT_THAT(run(command + " --retry-failed").out, StartsWith("Ran 3 of 4 runs"));
}

TEST_F(SweepResultsTest, ReportHasOneSectionPerSweptParam) {
  run_expecting_success(
      "nefsim sweep noisy.yaml --set n=10,20 --set 'tau=0.01,{type: Alpha, tau: 0.01}' --seeds "
      "2 --report a.html");
  EXPECT_THAT(read("a.html"), AllOf(HasSubstr("Statistics by n"), HasSubstr("Statistics by tau"),
                                    HasSubstr("spikes: rms"),
                                    HasSubstr("tau={type: Alpha, tau: 0.01}"), HasSubstr("8 ok")));
  run_expecting_success("nefsim sweep noisy.yaml --seeds 2 --out seeds --report b.html");
  EXPECT_THAT(read("b.html"), HasSubstr("Statistics by seed"));
}

TEST_F(SweepResumeTest, RepeatsOnlyMissingOrCorruptedRuns) {
  const std::string sweep = "nefsim sweep noisy.yaml --set n=10,20 --seeds 2 --out ";
  run_expecting_success(sweep + "complete && cp -r complete partial && cd partial && "
                                "rm summary.csv runs/000001.* && "
                                "echo '{' > runs/000002.json && touch runs/.nefsim-0.tmp && "
                                "touch -d 2001-01-01 runs/00000[03].*");
  EXPECT_THAT(run_expecting_success(sweep + "partial"),
              AllOf(StartsWith("Ran 2 of 4 runs"), HasSubstr("2 had finished")));
  run_expecting_success("diff -r complete partial");
  EXPECT_EQ(run_expecting_success("find partial -type f -mtime +365 | wc -l"), "4\n");
}

TEST_F(SweepResumeTest, RepeatsRunWithMissingProbeFile) {
  for (const std::string format : {"npz", "csv"}) {
    const std::string sweep = "nefsim sweep noisy.yaml --seeds 3 --format " + format + " --out ";
    run_expecting_success(std::format("rm -rf complete partial && {} complete && cp -r complete "
                                      "partial && rm partial/runs/000001.{}",
                                      sweep, format));
    EXPECT_THAT(run_expecting_success(sweep + "partial"), StartsWith("Ran 1 of 3 runs"));
    run_expecting_success("diff -r complete partial");
  }
  const std::string sweep = "nefsim sweep noisy.yaml --seeds 3 --format none";
  run_expecting_success(sweep);
  EXPECT_THAT(run_expecting_success(sweep), StartsWith("Ran 0 of 3 runs"));
}

TEST_F(SweepResumeTest, KeepsFinishedRunsAfterSigkillAndSigterm) {
  const std::string sweep = "nefsim sweep long_run.yaml --set step=0.5,1e-11 --threads 1 --out s";
  EXPECT_EQ(run(sweep + " &\n" + make_wait_for_file_script("s/runs/000000.json") +
                "kill -KILL $!; wait $!")
                .status,
            137);
  run_expecting_success("rm -f s/runs/.nefsim-*; touch -d 2001-01-01 s/runs/*");
  const CommandResult result =
      run(sweep + " &\n" + make_wait_for_file_script("s/runs/.nefsim-*.tmp") + "kill $!; wait $!");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err,
              reports_error(ErrorCode::interrupted, "1 run remaining", "same command to resume"));
  EXPECT_THAT(read("s/summary.csv"),
              AllOf(HasSubstr("\n0,0.5,0,ok,0.75,"), EndsWith("\n1,1e-11,0,pending,,,,,,\n")));
  EXPECT_EQ(run_expecting_success("find s/runs -type f -mtime -365"), "");
}

TEST_F(SweepErrorTest, RejectsLockedOutputDirectory) {
  const std::string sweep = "nefsim sweep long_run.yaml --set step=1e-11 --out s";
  EXPECT_THAT(run_expecting_rejection(sweep + " & trap 'kill $!; wait' EXIT\n" +
                                      make_wait_for_file_script("s/runs") + sweep),
              reports_error(ErrorCode::invalid_output, "another sweep is running in 's'"));
}

TEST_F(SweepErrorTest, RejectsOutputDirectoryOfAnotherSweep) {
  run_expecting_success("nefsim sweep clock.yaml --set gain=1,2 --out s && cp -r s before");
  for (const std::string change :
       {"--set gain=1,3", "--seeds 2", "--seed 1", "--time 2", "--settle 0.5", "--format csv",
        "--precision double", "--neurons rate"}) {
    const std::string sweep = change.starts_with("--set ")
                                  ? "nefsim sweep clock.yaml --out s "
                                  : "nefsim sweep clock.yaml --set gain=1,2 --out s ";
    EXPECT_THAT(run_expecting_rejection(sweep + change),
                reports_error(ErrorCode::checkpoint_mismatch,
                              "differs in " + change.substr(0, change.find(' ')) + ";"));
  }
  EXPECT_THAT(run_expecting_rejection(
                  "sed -i s/0.25/0.5/ clock.yaml; nefsim sweep clock.yaml --set gain=1,2 --out s"),
              reports_error(ErrorCode::checkpoint_mismatch, "differs in model;"));
  run_expecting_success("diff -r s before");
}

TEST_F(SweepErrorTest, RejectsModifiedReferencedFile) {
  run_expecting_success("mkdir a");
  write("a/m.yaml", "{networks: {inner: {file: inner.yaml}}, probes: {x: inner.value}}");
  write("a/inner.yaml", "nodes: {value: {output: {file: value.csv}}}");
  write("a/value.csv", "1\n");
  run_expecting_success("nefsim sweep a/m.yaml && mv a b");
  EXPECT_THAT(run_expecting_success("nefsim sweep $PWD/b/m.yaml"), StartsWith("Ran 0 of 1 run"));
  for (const std::string file : {"c/inner.yaml", "c/value.csv"}) {
    EXPECT_THAT(
        run_expecting_rejection("rm -rf c; cp -r b c; echo >> " + file + "; nefsim sweep c/m.yaml"),
        reports_error(ErrorCode::checkpoint_mismatch, "differs in named files;"));
  }
}

TEST_F(SweepErrorTest, StopsWhenInputFileIsModified) {
  write("m.yaml", "{time: 200, nodes: {a: {output: {file: value.csv}}}, probes: {x: a}}");
  write("value.csv", "1\n");
  const std::string sweep = "nefsim sweep m.yaml --seeds 2 --threads 1 --format csv --out s";
  // A full pipe blocks the first run until the file has been changed.
  run_expecting_success(sweep + " && rm s/runs/* && mkfifo s/runs/000000.csv");
  EXPECT_THAT(
      run_and_get_stderr(sweep + " & { echo 2 >value.csv; cat; } <s/runs/000000.csv; wait $!", 1),
      reports_error(ErrorCode::checkpoint_mismatch, "value.csv' has changed"));
  EXPECT_EQ(run_expecting_success("cd s/runs && echo *.json"), "000000.json\n");
}

TEST_F(SweepErrorTest, RejectsInvalidArgumentsWithoutCreatingFiles) {
  const std::string initial_listing = run_expecting_success("ls -A");
  for (const auto& [arguments, expected_code, expected_message] :
       std::vector<std::tuple<std::string, ErrorCode, std::string>>{
           {"--set gian=1,2", ErrorCode::unknown_name, "did you mean 'gain'?"},
           {"--set gain=1,,2", ErrorCode::missing_value, "gain has an empty value"},
           {"--set gain=1,1", ErrorCode::invalid_value, "gain has the value '1' twice"},
           {"--set gain", ErrorCode::syntax, "NAME=VALUE"},
           {"--set gain=1,2 --seeds 500001", ErrorCode::limit_exceeded, "limit of 1,000,000 runs"},
           {"--set gain=1 --set gain=2", ErrorCode::duplicate_name, "same param twice"},
           {"--settle 5", ErrorCode::conflict, "--settle must be less than"},
           {"--seeds 0", ErrorCode::syntax, "at least 1"},
           {"--report clock.yaml", ErrorCode::invalid_output, "must end in .html"},
           {"--out -", ErrorCode::invalid_output, "must be a directory"},
           {"--out clock.yaml", ErrorCode::invalid_output, "cannot create the directory"},
           {"--out .", ErrorCode::invalid_output, "files that do not belong to a sweep"}}) {
    EXPECT_THAT(run_expecting_rejection("nefsim sweep clock.yaml " + arguments),
                reports_error(expected_code, expected_message));
  }
  EXPECT_EQ(run_expecting_success("ls -A"), initial_listing);
}

TEST_F(SweepErrorTest, WriteFailureStopsSweepWithoutMarkingRunsFailed) {
  const std::string sweep = "nefsim sweep noisy.yaml --set n=200 --seeds 3";
  EXPECT_THAT(run_and_get_stderr("ulimit -f 8; " + sweep, 1),
              reports_error(ErrorCode::write_failed, "cannot write"));
  EXPECT_THAT(run_expecting_success(sweep), StartsWith("Ran 3 of 3 runs"));
}

} // namespace
} // namespace nef::test
