#include "tests/unit/frontends/command_line/command_test.hpp"

#include "framework/frontends/cli/console.hpp"

namespace nef::test {
namespace {

using RunOutputTest = CommandTest;
using RunOptionsTest = CommandTest;
using RunFailureTest = CommandTest;
using RunWarningsTest = CommandTest;

TEST_F(RunOutputTest, CsvHasHeaderAndOneRowPerStep) {
  const std::string expected = "t,value\n0.25,0.5\n0.5,1\n0.75,1.5\n1,2\n";
  EXPECT_EQ(run_and_get_stdout("nefsim run clock.yaml --out -"), expected);
  EXPECT_EQ(run_and_get_stdout("nefsim run clock.yaml --out 'my probes.CSV'"), "");
  EXPECT_EQ(read("my probes.CSV"), expected);
}

TEST_F(RunOutputTest, CsvHasEmptyCellsForUnsampledSteps) {
  write("m.yaml", R"(
time: 6
dt: 1
nodes: {pair: {output: [t, -t]}}
probes:
  every_2: {target: pair, sample_every: 2}
  every_3: {target: "pair[0]", sample_every: 3}
  latest: {target: pair, record: false})");
  EXPECT_EQ(run_and_get_stdout("nefsim run m.yaml --out -"),
            "t,every_2[0],every_2[1],every_3\n2,2,-2,\n3,,,3\n4,4,-4,\n6,6,-6,6\n");
}

TEST_F(RunOutputTest, CsvEqualsNpzAcrossChunks) {
  run_and_get_stdout("nefsim run channel.yaml --time 3 --out a.csv --out a.npz");
  const Array table = read_array(get_path("a.csv"));
  const NamedArrays arrays = read_npz_arrays("a.npz");
  ASSERT_THAT(table.shape(), ElementsAre(3000, 3));
  for (Index row = 0; row < table.rows(); ++row) {
    ASSERT_EQ(table(row, 0), static_cast<double>(row + 1) * 0.001);
    ASSERT_EQ(table(row, 0), arrays.at("t")[row]);
    ASSERT_EQ(table(row, 1), arrays.at("sent")[row]);
    ASSERT_EQ(table(row, 2), arrays.at("received")[row]);
  }
}

TEST_F(RunOutputTest, NpzKeysAndShapesMatchNengo) {
  for (const std::string name : {"hebbian", "product"}) {
    run_and_get_stdout("nefsim run $TOP/tests/parity/" + name +
                       "/model.yaml --out a.npz 2>/dev/null");
    const NamedArrays actual = read_npz_arrays("a.npz");
    const NamedArrays expected = read_npz("tests/parity/" + name + "/expected.npz");
    ASSERT_EQ(actual.size(), expected.size());
    for (const auto& [key, array] : expected) {
      EXPECT_EQ(actual.at(key).shape(), array.shape()) << key;
    }
  }
}

TEST_F(RunOutputTest, ZeroStepsProduceEmptyOutputs) {
  EXPECT_EQ(run_and_get_stdout("nefsim run clock.yaml --time 0 --out - --out a.npz"), "t,value\n");
  EXPECT_THAT(read_npz_arrays("a.npz").at("value").shape(), ElementsAre(0, 1));
  EXPECT_THAT(run_and_get_stdout("nefsim run clock.yaml --time 0"), HasSubstr("0 x 1"));
}

TEST(CsvEscapingTest, EscapesQuotesAndFormulas) {
  EXPECT_EQ(cli::escape_csv_cell("net.a[0]"), "net.a[0]");
  EXPECT_EQ(cli::escape_csv_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
  for (const std::string formula : {"=1+1", "+1", "-1", "@sum"}) {
    EXPECT_EQ(cli::escape_csv_cell(formula), "'" + formula);
  }
}

TEST_F(RunOutputTest, CsvHeaderContainsNoFormula) {
  write("m.yaml", R"(
time: 0
nodes: {u: {output: 1}, v: {output: [1, 2]}}
probes: {"=A1": v, "  @b": u, "c;+A1;d": u, "e-f; g": u})");
  EXPECT_EQ(run_and_get_stdout("nefsim run m.yaml --out -"),
            "t,'=A1[0],'=A1[1],'  @b,\"c;'+A1;d\",\"e-f; g\"\n");
}

TEST_F(RunOutputTest, NpzBytesDoNotDependOnTimeZone) {
  run_and_get_stdout("TZ=AAA+11 nefsim run clock.yaml --out a.npz --save c.npz && "
                     "TZ=BBB-9:30 nefsim run clock.yaml --out b.npz --save d.npz && "
                     "cmp a.npz b.npz && cmp c.npz d.npz");
}

TEST_F(RunOutputTest, PeakMemoryExcludesParentProcess) {
  run_and_get_stdout("nefsim run clock.yaml --stats small.json");
  run_and_get_stdout("printf -v padding %60000000s; exec nefsim run clock.yaml --stats large.json");
  EXPECT_GT(read_json_statistic("small.json", "peak_memory_bytes"), 1e6);
  EXPECT_LT(read_json_statistic("large.json", "peak_memory_bytes"),
            read_json_statistic("small.json", "peak_memory_bytes") + 15e6);
}

TEST_F(RunOutputTest, SummaryDescribesBuildAndProbes) {
  EXPECT_THAT(run_and_get_stdout("nefsim run channel.yaml"),
              AllOf(HasSubstr("200 neurons in 2 ensembles"), HasSubstr("1,000 steps"),
                    HasSubstr("sent"), HasSubstr("received")));
  EXPECT_THAT(run_and_get_stdout("nefsim run clock.yaml | tr -s ' '"),
              HasSubstr("probe samples min mean max last\nvalue 4 x 1 0.5 1.25 2 2\n"));
}

TEST_F(RunOutputTest, StatsContainSizesAndTimings) {
  run_and_get_stdout("nefsim run channel.yaml --time 0.25 --seed 7 --stats s.json");
  EXPECT_EQ(read_json_statistic("s.json", "neurons"), 200);
  EXPECT_EQ(read_json_statistic("s.json", "steps"), 250);
  EXPECT_EQ(read_json_statistic("s.json", "seed"), 7);
  EXPECT_GT(read_json_statistic("s.json", "build_seconds"), 0);
  EXPECT_GT(read_json_statistic("s.json", "run_seconds"), 0);
  EXPECT_THAT(run_and_get_stdout("nefsim run clock.yaml --stats -"), StartsWith("{"));
}

TEST_F(RunOutputTest, MemoryDoesNotGrowWithSimulatedTime) {
  write("m.yaml", "{ensembles: {a: {n_neurons: 500, dimensions: 1}}, probes: {all: a.neurons}}");
  for (const std::string output_option : {"", "--out a.npz", "--out a.csv"}) {
    run_and_get_stdout("nefsim run m.yaml --time 1 --stats short.json " + output_option);
    // The longer run records an additional 40 MB.
    run_and_get_stdout("nefsim run m.yaml --time 11 --stats long.json " + output_option);
    EXPECT_LT(read_json_statistic("long.json", "peak_memory_bytes"),
              read_json_statistic("short.json", "peak_memory_bytes") + 15e6)
        << output_option;
  }
}

TEST_F(RunOptionsTest, SetOverridesParamWithLastValue) {
  EXPECT_EQ(run_and_get_stdout(
                "nefsim run --set gain=5 --set 'gain=2**3' clock.yaml --time 0.25 --out -"),
            "t,value\n0.25,2\n");
  EXPECT_EQ(run_and_get_stdout("nefsim run clock.yaml --set 'gain=[4, 8]' --time 0.25 --out -"),
            "t,value[0],value[1]\n0.25,1,2\n");
  EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml --set gian=1"),
              reports_error(ErrorCode::unknown_name, "'gain'"));
}

TEST_F(RunOptionsTest, ResultsDependOnSeedAndPrecisionButNotThreadCount) {
  const auto run_with_options = [&](const std::string& options) {
    return run_and_get_stdout("nefsim run channel.yaml --time 0.1 --out - " + options);
  };
  const std::string baseline = run_with_options("");
  EXPECT_EQ(run_with_options("--seed 0 --precision single --threads 1"), baseline);
  EXPECT_EQ(run_with_options("--threads 3"), baseline);
  EXPECT_NE(run_with_options("--seed 1"), baseline);
  EXPECT_NE(run_with_options("--precision double"), baseline);
  EXPECT_EQ(run_with_options("--seed 010"), run_with_options("--seed 10"));
}

TEST_F(RunOptionsTest, NeuronsOptionSelectsRateOrDirectMode) {
  write("m.yaml", R"(
time: 0.01
nodes: {half: {output: 0.5}}
ensembles: {a: {n_neurons: 100, dimensions: 1}}
connections: [{pre: half, post: a, synapse: none}]
probes: {decoded: a})");
  run_and_get_stdout("nefsim run m.yaml --neurons direct --out direct.npz");
  run_and_get_stdout("nefsim run m.yaml --neurons rate --out rate.npz");
  EXPECT_THAT(copy_array_values(read_npz_arrays("direct.npz").at("decoded")), testing::Each(0.5));
  EXPECT_THAT(copy_array_values(read_npz_arrays("rate.npz").at("decoded")),
              testing::Each(AllOf(DoubleNear(0.5, 0.03), Not(0.5))));
}

TEST_F(RunOptionsTest, ResumeContinuesExactlyForSpecifiedTime) {
  const std::string segmented_output = run_and_get_stdout(R"(
    nefsim run channel.yaml --seed 4 --time 0.103 --save c.npz --out - &&
    nefsim run channel.yaml --time 0.05 --resume c.npz --save c.npz --out - | tail -n +2 &&
    nefsim run channel.yaml --time 0.047 --resume c.npz --out - --out last.npz | tail -n +2)");
  EXPECT_EQ(segmented_output,
            run_and_get_stdout("nefsim run channel.yaml --seed 4 --time 0.2 --out -"));
  EXPECT_EQ(read_npz_arrays("last.npz").at("t")[0], 154 * 0.001);
}

TEST_F(RunOptionsTest, LoadStartsAtTimeZeroWithSavedParameters) {
  const std::string command_line = "nefsim run channel.yaml --neurons rate --time 0.05 --out - ";
  const std::string saved = run_and_get_stdout(command_line + "--seed 1 --save c.npz");
  EXPECT_NE(run_and_get_stdout(command_line + "--seed 2"), saved);
  EXPECT_EQ(run_and_get_stdout(command_line + "--seed 2 --load c.npz"), saved);
}

TEST_F(RunOptionsTest, CheckpointPreservesSampledParams) {
  write("m.yaml", "{time: 0.001, params: {v: {type: Gaussian, mean: 0, std: 1, shape: 2}},\n"
                  " nodes: {u: {output: v}}, probes: {p: u}}");
  const auto run_and_get_values = [&](const std::string& arguments) {
    return run_and_get_stdout("nefsim run m.yaml --out - " + arguments + " | cut -d, -f2-");
  };
  const std::string saved = run_and_get_values("--seed 5 --save a.npz");
  EXPECT_NE(run_and_get_values(""), saved);
  EXPECT_EQ(run_and_get_values("--resume a.npz"), saved);
  EXPECT_EQ(run_and_get_values("--load a.npz --seed 6 --save b.npz"), saved);
  EXPECT_EQ(run_and_get_values("--resume b.npz"), saved);
}

TEST_F(RunOptionsTest, DirectModeKeepsRequiredNeuronsWithWarning) {
  write("m.yaml", R"(
time: 0.001
nodes: {u: {output: 0.5}, y: {size_in: 1}}
ensembles: {a: {n_neurons: 10, dimensions: 1, neuron_type: None}}
connections: [{pre: u, post: a, synapse: none}, {pre: a, post: y, solver: NoSolver, synapse: none}]
probes: {y: y})");
  const CommandResult result = run("nefsim run m.yaml --neurons direct --out -");
  EXPECT_EQ(result.out, "t,y\n0.001,0\n");
  EXPECT_THAT(result.err, HasSubstr("a: the ensemble uses rate neurons"));
}

TEST_F(RunOptionsTest, RealtimeThrottlesToWallClock) {
  run_and_get_stderr("nefsim run channel.yaml --time 0.2 --realtime --stats s.json", 0);
  EXPECT_GE(read_json_statistic("s.json", "run_seconds") +
                read_json_statistic("s.json", "output_seconds"),
            0.2);
}

TEST_F(RunOptionsTest, PrintsProgressOnlyOnTerminal) {
  const std::string command_line = "nefsim run clock.yaml --time 0.5 --realtime --out a.csv";
  EXPECT_THAT(run_and_get_stdout("script -qec '" + command_line + "' /dev/null"),
              HasSubstr("running [###"));
  EXPECT_THAT(run_and_get_stderr(command_line, 0), Not(HasSubstr("running")));
}

TEST_F(RunFailureTest, RejectsInvalidArgumentsByName) {
  for (const std::string arguments :
       {"--time -1", "--time nan", "--time inf", "--time 1s", "--seed -1", "--seed 1.5",
        "--threads 99999", "--precision half", "--neurons none", "--set gain", "--set =1",
        "--out a.txt", "--out ''", "--save -", "--load a.npz --resume a.npz", "--frobnicate",
        "--time 1 --time 2"}) {
    EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml " + arguments),
                HasSubstr(arguments.substr(0, arguments.find(' '))));
  }
  EXPECT_THAT(run_expecting_rejection("nefsim run"), reports_error(ErrorCode::syntax, "MODEL"));
  EXPECT_THAT(run_expecting_rejection("nefsim run missing.yaml"),
              reports_error(ErrorCode::read_failed, "missing.yaml"));
  EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml --resume missing.npz"),
              reports_error(ErrorCode::read_failed, "missing.npz"));
  run_expecting_rejection("nefsim run clock.yaml --time 1e300");
}

TEST_F(RunFailureTest, RejectsUnwritableOutputBeforeReadingModel) {
  std::filesystem::create_directory(get_path("directory.npz"));
  for (const std::string option : {"--out", "--stats", "--save"}) {
    EXPECT_THAT(run_expecting_rejection("nefsim run missing.yaml " + option + " missing/a.npz"),
                reports_error(ErrorCode::invalid_output, "missing/a.npz"));
    EXPECT_THAT(run_expecting_rejection("nefsim run missing.yaml " + option + " directory.npz"),
                reports_error(ErrorCode::invalid_output, "directory.npz"));
  }
}

TEST_F(RunFailureTest, RejectsOutputThatAliasesInputOrOtherOutput) {
  const std::string model = read("clock.yaml");
  run_and_get_stdout("ln -s clock.yaml link.csv && nefsim run clock.yaml --save c.npz");
  for (const std::string arguments :
       {"--stats clock.yaml", "--save ./clock.yaml", "--out link.csv", "--out a.npz --save ./a.npz",
        "--out a.csv --out a.csv", "--out - --stats -", "--resume c.npz --out c.npz",
        "--load c.npz --stats c.npz"}) {
    EXPECT_THAT(run_expecting_rejection("nefsim run clock.yaml " + arguments),
                reports_error(ErrorCode::invalid_output, "is the same file as"));
  }
  EXPECT_EQ(read("clock.yaml"), model);
  EXPECT_EQ(run_and_get_stdout("ls -A"), "c.npz\nchannel.yaml\nclock.yaml\nlink.csv\n");
}

TEST_F(RunFailureTest, RejectsOutputThatAliasesReferencedFile) {
  write("data.csv", "1\n2\n");
  write("included.yaml", "nodes: {a: {output: {file: data.csv}}}");
  write("m.yaml", "{networks: {n: {file: included.yaml}}, probes: {p: n.a}}");
  for (const std::string arguments :
       {"run m.yaml --out ./data.csv", "run m.yaml --stats included.yaml",
        "compare m.yaml --out data.csv", "train m.yaml --save data.csv"}) {
    EXPECT_THAT(run_expecting_rejection("nefsim " + arguments),
                reports_error(ErrorCode::invalid_output, "an input file of the model"));
  }
  EXPECT_EQ(read("data.csv"), "1\n2\n");
}

TEST_F(RunFailureTest, WriteFailurePreservesExistingOutput) {
  for (const std::string output : {"--out a.csv", "--out a.npz", "--save a.npz"}) {
    const std::string file = output.substr(output.find(' ') + 1);
    write(file, "old");
    EXPECT_THAT(run_and_get_stderr("ulimit -f 2; nefsim run channel.yaml " + output, 1),
                reports_error(ErrorCode::write_failed, file));
    EXPECT_EQ(read(file), "old");
  }
  EXPECT_EQ(run_and_get_stdout("ls -A"), "a.csv\na.npz\nchannel.yaml\nclock.yaml\n");
  for (const std::string command : {"run clock.yaml --out -", "run clock.yaml", "list", "--help"}) {
    EXPECT_THAT(run_and_get_stderr("nefsim " + command + " >/dev/full", 1),
                reports_error(ErrorCode::write_failed, "standard output"));
  }
}

TEST_F(RunFailureTest, SampleWriteFailurePreservesCheckpoint) {
  run_and_get_stdout("nefsim run clock.yaml --save c.npz");
  const std::string saved = read("c.npz");
  run_and_get_stderr(
      "ulimit -f 100; nefsim run clock.yaml --time 2500 --resume c.npz --save c.npz --out a.npz",
      1);
  EXPECT_EQ(read("c.npz"), saved);
}

TEST_F(RunFailureTest, FirstStepFailurePreservesExistingOutput) {
  write("m.yaml", "{nodes: {a: {output: 1/(t - dt)}}, probes: {p: a}}");
  write("a.csv", "old");
  EXPECT_THAT(run_expecting_rejection("nefsim run m.yaml --out a.csv"),
              reports_error(ErrorCode::not_finite, "t = 0.001"));
  EXPECT_EQ(read("a.csv"), "old");
}

TEST_F(RunFailureTest, SighupStopsRunAndSavesCheckpoint) {
  run_and_get_stderr(R"(
    mkfifo rows
    env --default-signal=HUP nefsim run channel.yaml --time 1e6 --out - --save c.npz >rows &
    exec 3<rows
    read -r header <&3 && kill -HUP $! && cat <&3 >a.csv
    wait $!)",
                     1);
  EXPECT_EQ(read_npz_arrays("c.npz").at("meta/step")[0], count_lines(read("a.csv")));
}

TEST_F(RunFailureTest, BrokenPipeStopsRunWithoutOutput) {
  run_and_get_stderr("nefsim run clock.yaml --time 1e12 --out - --out a.npz | head -n 1", 1);
  EXPECT_EQ(run_and_get_stdout("ls -A"), "channel.yaml\nclock.yaml\n");
}

TEST_F(RunFailureTest, SigintWritesPartialOutputAndCheckpoint) {
  const std::string message = run_and_get_stderr(R"(
    mkfifo rows
    nefsim run channel.yaml --time 1e6 --out - --out a.npz --save c.npz --stats s.json >rows &
    exec 3<rows
    read -r header <&3 && kill -INT $! && cat <&3 >a.csv
    wait $!)",
                                                 1);
  EXPECT_THAT(message, reports_error(ErrorCode::interrupted, "interrupted at t = "));
  const Index step_count = count_lines(read("a.csv"));
  EXPECT_GT(step_count, 0);
  EXPECT_THAT(read_npz_arrays("a.npz").at("received").shape(), ElementsAre(step_count, 1));
  EXPECT_EQ(read_json_statistic("s.json", "steps"), step_count);
  EXPECT_THAT(read("s.json"), HasSubstr("\"completed\": false"));
  run_and_get_stdout("nefsim run channel.yaml --resume c.npz --time 0.001 --out next.npz");
  EXPECT_EQ(read_npz_arrays("next.npz").at("t")[0], static_cast<double>(step_count + 1) * 0.001);
}

TEST_F(RunFailureTest, RejectsModelExceedingMemoryBeforeBuild) {
  for (const std::string command : {"run", "check"}) {
    EXPECT_THAT(run_expecting_rejection("nefsim " + command + " channel.yaml --set n=5000000"),
                reports_error(ErrorCode::insufficient_memory, "of memory"));
  }
}

TEST_F(RunFailureTest, RejectsReservedProbeName) {
  write("m.yaml", "{nodes: {a: {output: 1}}, probes: {t: a}}");
  EXPECT_THAT(run_expecting_rejection("nefsim run m.yaml --out a.npz"),
              AllOf(StartsWith("m.yaml:1:"), reports_error(ErrorCode::duplicate_name, "'t'")));
}

TEST_F(RunWarningsTest, ReportsInputExceedingRadiusWithBoundedLineCount) {
  write("m.yaml", R"(
time: 0.2
params: {count: 1}
nodes: {three: {output: 3}}
ensembles: {"a{i}": {repeat: {i: count}, n_neurons: 10, dimensions: 1, radius: 2}}
connections: [{repeat: {i: count}, pre: three, post: "a{i}", synapse: none}]
probes: {input: three})");
  EXPECT_THAT(run_and_get_stderr("nefsim run m.yaml --out a.csv", 0),
              AllOf(StartsWith("m.yaml:5:"), HasSubstr("warning: a0"), HasSubstr("radius = 2"),
                    HasSubstr("100%")));
  const std::string warnings = run_and_get_stderr("nefsim run m.yaml --set count=1000", 0);
  EXPECT_EQ(count_lines(warnings), 4);
  EXPECT_THAT(warnings, HasSubstr("997 more ensembles"));
}

TEST_F(RunWarningsTest, ReportsLargeDecodingError) {
  write("m.yaml", R"(
params: {k: 1}
nodes: {out: {size_in: 1}}
ensembles: {a: {n_neurons: 50, dimensions: 1}}
connections: [{pre: a, post: out, function: sin(k*x)}])");
  run_and_get_stdout("nefsim run m.yaml");
  EXPECT_THAT(run_and_get_stderr("nefsim run m.yaml --set k=40", 0),
              AllOf(StartsWith("m.yaml:5:"), HasSubstr("a->out"), HasSubstr("decoding error")));
}

TEST_F(RunWarningsTest, LibraryNetworksWithInRangeInputProduceNoWarnings) {
  write("m.yaml", R"(
time: 0.5
nodes:
  value: {output: [0.8, -0.5]}
  gate: {output: t > 0.2}
networks:
  clean: {type: AssociativeMemory, input_vectors: [[1, 0], [0, 1]]}
  store: {type: InputGatedMemory, n_neurons: 100, dimensions: 2}
  times: {type: Product, n_neurons: 100, dimensions: 2}
connections:
  - {pre: value, post: clean.input}
  - {pre: value, post: store.input}
  - {pre: gate, post: store.gate}
  - {pre: value, post: times.input_a}
  - {pre: store.output, post: times.input_b})");
  run_and_get_stdout("nefsim run m.yaml");
}

TEST_F(RunWarningsTest, ExamplesAndBenchmarksProduceNoWarnings) {
  for (const std::string model :
       {"examples/channel.yaml", "examples/product.yaml", "examples/integrator.yaml",
        "examples/oscillator.yaml", "tests/benchmarks/small.yaml --time 2",
        "tests/benchmarks/selection.yaml --set d=4", "tests/benchmarks/convolution.yaml --set d=16",
        "tests/benchmarks/learning.yaml --set n=200 --set d=2"}) {
    run_and_get_stdout("nefsim run $TOP/" + model);
  }
}

} // namespace
} // namespace nef::test
