#pragma once

#include "tests/support/command.hpp"

#include <nef/array_file.hpp>
#include <nef/error_code.hpp>

#include <gmock/gmock.h>

#include <algorithm>

namespace nef::test {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Matches error text that contains the suffix for `code`, and each of `substrings`.
template <class... Substrings> auto reports_error(ErrorCode code, const Substrings&... substrings) {
  return AllOf(HasSubstr("[" + std::string(get_error_code_name(code)) + "]"),
               HasSubstr(substrings)...);
}

inline Index count_lines(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

inline std::vector<double> copy_array_values(const Array& array) {
  return {array.values().begin(), array.values().end()};
}

/// Runs the built command in a temporary directory that contains two small models.
class CommandTest : public testing::Test, public Workspace {
protected:
  CommandTest() {
    write("clock.yaml", "{time: 1, dt: 0.25, params: {gain: 2},\n"
                        " nodes: {clock: {output: gain*t}}, probes: {value: clock}}");
    std::filesystem::copy_file("examples/channel.yaml", get_path("channel.yaml"));
  }

  /// Expects exit status 0 and empty standard error. Returns standard output.
  std::string run_and_get_stdout(const std::string& script) const {
    const CommandResult result = run(script);
    EXPECT_EQ(result.status, 0) << script;
    EXPECT_EQ(result.err, "") << script;
    return result.out;
  }

  /// Expects exit status `expected_status`. Returns standard error.
  std::string run_and_get_stderr(const std::string& script, int expected_status) const {
    const CommandResult result = run(script);
    EXPECT_EQ(result.status, expected_status) << script << "\n" << result.err;
    return result.err;
  }

  /// Expects exit status 2. Returns standard error.
  std::string run_expecting_rejection(const std::string& script) const {
    return run_and_get_stderr(script, 2);
  }

  NamedArrays read_npz_arrays(const std::string& file) const { return read_npz(get_path(file)); }

  double read_json_statistic(const std::string& file, const std::string& key) const {
    const std::string json = read(file);
    const std::string label = '"' + key + "\":";
    return std::stod(json.substr(json.find(label)).substr(label.size()));
  }
};

} // namespace nef::test
