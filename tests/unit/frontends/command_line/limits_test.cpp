// Input that exceeds a limit must be rejected within 1 s of CPU time and 1 GB of virtual memory.

#include "tests/unit/frontends/command_line/command_test.hpp"

#include <fmt/core.h>

namespace nef::test {
namespace {

#ifdef NEFSIM_SANITIZED // Sanitizers reserve terabytes, and are many times slower.
const std::string ulimit_prefix;
#else
const std::string ulimit_prefix = "ulimit -v 1000000 -t 1; ";
#endif

struct LimitTestCase {
  std::string name;
  std::string yaml;
  ErrorCode expected_code;
  std::string expected_message;
};

void PrintTo(const LimitTestCase& test_case, std::ostream* out) { *out << test_case.name; }

std::string make_doubling_aliases_yaml() {
  std::string yaml = "params:\n  a0: &a0 [1, 1]\n";
  for (int level = 1; level < 40; ++level) {
    yaml += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  return yaml;
}

std::string make_probed_ensemble_yaml(const std::string& ensemble) {
  return "{ensembles: {a: {" + ensemble + "}}, probes: {p: a}}";
}

std::string make_connection_yaml(const std::string& options) {
  return "{nodes: {a: {size_in: 1e6}, b: {size_in: 1e6}}, connections: [{pre: a, post: b, " +
         options + "}]}";
}

const std::string object_limit_message = "limit of 2000000 objects";
const std::string memory_limit_message = "of memory, but only";

const std::vector<LimitTestCase> limit_test_cases{
    {"nesting", "time: " + std::string(100'000, '['), ErrorCode::limit_exceeded,
     "limit of 200 levels"},
    {"aliases", make_doubling_aliases_yaml(), ErrorCode::limit_exceeded,
     "limit of 10000000 values"},
    {"repeat", "nodes: {'a{i}': {repeat: {i: 1e12}, output: 1}}", ErrorCode::limit_exceeded,
     object_limit_message},
    {"nested_repeats",
     "networks: {'n{j}': {repeat: {j: 1e5}, nodes: {'a{i}': {repeat: {i: 1e5}, output: 1}}}}",
     ErrorCode::limit_exceeded, object_limit_message},
    {"library_network", "networks: {n: {type: EnsembleArray, n_neurons: 1, n_ensembles: 1e6}}",
     ErrorCode::limit_exceeded, object_limit_message},
    {"repeated_library_network",
     "networks: {'n{i}': {repeat: {i: 1e5}, type: Product, n_neurons: 2, dimensions: 1e4}}",
     ErrorCode::limit_exceeded, object_limit_message},
    {"recursive_include", "networks: {n: {file: m.yaml}}", ErrorCode::cycle, "include"},
    {"included_device", "networks: {n: {file: /dev/zero}}", ErrorCode::read_failed,
     "'/dev/zero' does not exist or is not a regular file"},
    {"expression_depth", "time: " + std::string(10'000, '(') + "1" + std::string(10'000, ')'),
     ErrorCode::limit_exceeded, "depth exceeds the limit of 100;"},
    {"expression_size", "time: sum(zeros(1e10))", ErrorCode::limit_exceeded,
     "more than 268435456 values"},
    {"array_size", "params: {w: {shape: [1e5, 1e5], formula: i}}", ErrorCode::limit_exceeded,
     "10000000000 values, which exceeds the limit"},
    {"total_array_size",
     "params: {v: {shape: 100, formula: i}, w: {shape: 2**27, formula: sum(v)}}\ntime: v[1] + w[0]",
     ErrorCode::limit_exceeded, "values in total"},
    {"neurons", make_probed_ensemble_yaml("n_neurons: 1e8, dimensions: 1"),
     ErrorCode::insufficient_memory, memory_limit_message},
    {"dimensions", make_probed_ensemble_yaml("n_neurons: 1e4, dimensions: 1e8"),
     ErrorCode::insufficient_memory, memory_limit_message},
    {"evaluation_points",
     make_probed_ensemble_yaml("n_neurons: 1, dimensions: 1e4, n_eval_points: 1e9"),
     ErrorCode::insufficient_memory, memory_limit_message},
    {"weights", make_connection_yaml("transform: {type: Gaussian, mean: 0, std: 1}"),
     ErrorCode::insufficient_memory, memory_limit_message},
    {"delay_line", make_connection_yaml("synapse: {type: Delay, delay: 1000}"),
     ErrorCode::insufficient_memory, memory_limit_message},
};

class InputLimitsTest : public CommandTest, public testing::WithParamInterface<LimitTestCase> {};

TEST_P(InputLimitsTest, RejectsWithSourceLocation) {
  write("m.yaml", GetParam().yaml);
  const std::string message =
      run_expecting_rejection(ulimit_prefix + "nefsim run m.yaml --threads 1");
  EXPECT_THAT(message, AllOf(StartsWith("m.yaml:"),
                             reports_error(GetParam().expected_code, GetParam().expected_message)));
}

INSTANTIATE_TEST_SUITE_P(, InputLimitsTest, testing::ValuesIn(limit_test_cases),
                         testing::PrintToStringParamName());

using AtomicOutputTest = CommandTest;

TEST_F(AtomicOutputTest, SigkillLeavesOldOrCompleteFiles) {
  write("m.yaml", "{time: 0.3, ensembles: {a: {n_neurons: 2000, dimensions: 1}},\n"
                  " probes: {spikes: a.neurons}}");
  const std::string command = "nefsim run m.yaml --out a.npz --out a.csv --save c.npz";
  const std::vector<std::string> files{"a.npz", "a.csv", "c.npz"};
  run_and_get_stdout(command + " && mkdir complete && cp a.npz a.csv c.npz complete");
  int kill_count = 0;
  // Increase the timeout until the run completes before it expires.
  for (double timeout_seconds = 0.001;; timeout_seconds *= 1.2, ++kill_count) {
    std::ranges::for_each(files, [&](const std::string& file) { write(file, "old"); });
    const int status =
        run(fmt::format("timeout --signal=KILL {} {}", timeout_seconds, command)).status;
    for (const std::string& file : files) {
      const std::string contents = read(file);
      EXPECT_TRUE(contents == read("complete/" + file) || (status != 0 && contents == "old"))
          << file << " after " << timeout_seconds << " s";
    }
    if (status != 128 + SIGKILL) {
      EXPECT_EQ(status, 0);
      break;
    }
  }
  EXPECT_GT(kill_count, 3);
}

} // namespace
} // namespace nef::test
