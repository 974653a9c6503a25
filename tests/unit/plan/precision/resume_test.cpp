#include "tests/support/command.hpp"
#include "tests/support/samples.hpp"

#include <nef/model.hpp>

#include <gtest/gtest.h>

namespace nef::test {
namespace {

TEST(PrecisionTest, ResumesWithSamePrecisionForSharedMatrix) {
  // `w` is shared by a loop, which requires double precision, and an output, which does not.
  const Network model = parse_model(R"yaml(
    params: {w: {shape: [40, 40], formula: sin(i*j + i + 1)/10}}
    nodes: {u: {output: "sin(50*t*arange(40))"}, state: {size_in: 40}, out: {size_in: 40}}
    connections:
      - {pre: u, post: state}
      - {pre: state, post: state, transform: w}
      - {pre: state, post: out, transform: w}
    probes: {p: out})yaml",
                                    "shared.yaml", standard_catalogue());
  const Workspace workspace;
  Simulation uninterrupted(model, {.threads = 1});
  uninterrupted.run_steps(20);
  uninterrupted.save(workspace.get_path("saved.npz"));
  uninterrupted.clear_probes();
  uninterrupted.run_steps(20);
  Simulation resumed(model,
                     {.threads = 2, .resume = workspace.get_path("saved.npz"), .block_steps = 3});
  resumed.run_steps(20);
  EXPECT_TRUE(drain_probe_samples(resumed) == drain_probe_samples(uninterrupted));
}

} // namespace
} // namespace nef::test
