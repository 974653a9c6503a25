#pragma once

#include "tests/unit/frontends/command_line/command_test.hpp"

namespace nef::test {

class SweepTest : public CommandTest {
protected:
  SweepTest() {
    write("noisy.yaml", R"(
seed: 5
time: 0.05
params: {n: 20, tau: 0.01}
nodes: {noise: {output: {type: WhiteNoise}, size_out: 1}}
ensembles: {a: {n_neurons: n, dimensions: 1}}
connections: [{pre: noise, post: a, transform: 0.01}]
probes: {value: {target: a, synapse: tau}, spikes: a.neurons})");
    // With step=1e-11, a run has 1e11 steps, and does not finish during a test.
    write("long_run.yaml", "{time: 1, dt: step, params: {step: 0.5},\n"
                           " nodes: {clock: {output: t}},\n"
                           " probes: {value: {target: clock, sample_every: 0.5}}}");
  }

  /// Expects exit status 0, and allows progress on standard error. Returns standard output.
  std::string run_expecting_success(const std::string& script) const {
    const CommandResult result = run(script);
    EXPECT_EQ(result.status, 0) << script << "\n" << result.out << result.err;
    return result.out;
  }

  /// Returns a script that waits until `file` exists, or exits with status 99 after a 60 s timeout.
  static std::string make_wait_for_file_script(const std::string& file) {
    return "timeout 60 bash -c 'until [ -e " + file + " ]; do sleep 0.01; done' || exit 99\n";
  }
};

} // namespace nef::test
