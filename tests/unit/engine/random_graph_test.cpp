#include "tests/support/command.hpp"
#include "tests/support/matrices.hpp"
#include "tests/support/samples.hpp"
#include "tests/unit/engine/random_model.hpp"
#include "tests/unit/engine/reference_interpreter.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace nef::test {
namespace {

constexpr Index step_count = 37;

std::vector<Array> run_and_drain_probes(const Model& model, const SimulatorOptions& options) {
  Simulation simulation(model, options);
  simulation.run_steps(step_count);
  return drain_probe_samples(simulation);
}

void expect_agreement_with_reference(std::uint64_t seed) {
  const RandomModel generated_model = generate_random_model(seed, false);
  std::vector<Array> expected;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Simulation simulation(generated_model.model, {.precision = Precision::full});
    if (expected.empty()) {
      expected = run_reference(simulation.built(), generated_model.topological_order, step_count);
    }
    simulation.run_steps(step_count);
    const std::vector<Array> actual = drain_probe_samples(simulation);
    for (std::size_t probe = 0; probe < actual.size(); ++probe) {
      EXPECT_LE(compute_relative_difference(actual[probe], expected[probe]), 1e-9)
          << "seed " << seed << ", probe " << probe << ", " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

void expect_bitwise_reproducibility(std::uint64_t seed) {
  SCOPED_TRACE(seed);
  const Model model = generate_random_model(seed, true).model;
  const Precision precision = seed % 3 == 0 ? Precision::full : Precision::single;
  const std::vector<Array> expected =
      run_and_drain_probes(model, {.precision = precision, .threads = 1});
  EXPECT_TRUE(run_and_drain_probes(
                  model, {.precision = precision, .threads = 2, .block_steps = 1}) == expected);
  EXPECT_TRUE(run_and_drain_probes(
                  model, {.precision = precision, .threads = 3, .block_steps = 6}) == expected);

  Simulation stepped(model, {.precision = precision, .threads = 2});
  for (Index step = 0; step < step_count; ++step) {
    stepped.step();
  }
  EXPECT_TRUE(drain_probe_samples(stepped) == expected);

  const Workspace workspace;
  stepped.save(workspace.get_path("saved.npz"));
  Simulation resumed(model, {.precision = precision, .resume = workspace.get_path("saved.npz")});
  stepped.run_steps(step_count);
  resumed.run_steps(step_count);
  EXPECT_EQ(resumed.time(), stepped.time());
  EXPECT_TRUE(drain_probe_samples(resumed) == drain_probe_samples(stepped));

  stepped.reset();
  stepped.run_steps(step_count);
  EXPECT_TRUE(drain_probe_samples(stepped) == expected);
}

TEST(RandomGraphTest, MatchesReferenceInterpreter) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    expect_agreement_with_reference(seed);
  }
}

TEST(RandomGraphTest, IsBitwiseIdenticalAcrossThreadsBlocksResumeAndReset) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    expect_bitwise_reproducibility(seed);
  }
}

TEST(SlowRandomGraphTest, MatchesReferenceAndIsReproducibleForMoreSeeds) {
  for (std::uint64_t seed = 40; seed < 400; ++seed) {
    expect_agreement_with_reference(seed);
    expect_bitwise_reproducibility(seed);
  }
}

} // namespace
} // namespace nef::test
