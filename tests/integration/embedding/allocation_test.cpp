#include "tests/integration/embedding/allocation_counter.hpp"

#include <nef/nef.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

namespace nef::test {
namespace {

TEST(AllocationCounterTest, CountsEveryAllocationFunction) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "ThreadSanitizer does not call its hook for aligned_alloc or posix_memalign";
#endif
  constexpr std::align_val_t alignment{64};
  const auto count_allocations = [](const auto& allocate_and_free) {
    const long count_before = get_allocation_count();
    allocate_and_free();
    return get_allocation_count() - count_before;
  };
  EXPECT_EQ(count_allocations([] { operator delete(operator new(64)); }), 1);
  EXPECT_EQ(count_allocations([] { operator delete(operator new(64, alignment), alignment); }), 1);
  EXPECT_EQ(count_allocations([] { std::free(std::malloc(64)); }), 1);
  EXPECT_EQ(count_allocations([] { std::free(std::calloc(8, 8)); }), 1);
  EXPECT_EQ(count_allocations([] { std::free(std::realloc(nullptr, 64)); }), 1);
  EXPECT_EQ(count_allocations([] { std::free(std::aligned_alloc(64, 64)); }), 1);
  EXPECT_EQ(count_allocations([] {
              void* memory = nullptr;
              ASSERT_EQ(posix_memalign(&memory, 64, 64), 0);
              std::free(memory);
            }),
            1);
}

TEST(HostLoopTest, SetStepAndOutputDoNotAllocate) {
  Model model;
  const Node command = model.input("command", 2);
  const Node noise = model.node("noise", WhiteNoise{.scale = false});
  const Node error =
      model.node("error", [](double, const VectorView& x) { return x[0]; }, {.size_in = 2});
  const Ensemble population = model.ensemble("cells", 20000, 2, {.n_eval_points = 50});
  model.connect(command, population, {.synapse = Alpha{0.002}});
  model.connect(noise, population[0], {.function = "0.01*tanh(x)"});
  const Connection learned = model.connect(population, error, {.learning_rule_type = PES{}});
  model.connect(error, learned.learning_rule()[0]);
  const Probe echo = model.output("echo", command);
  const Probe decoded = model.output("decoded", population, {.synapse = 0.01});

  const long count_at_start = get_allocation_count();
  Simulator simulator(model, {.threads = 2});
  ASSERT_GT(get_allocation_count(), count_at_start); // The library's allocations are counted.
  const long count_after_build = get_allocation_count();
  double total_echo_error = 0;
  for (int step = 0; step < 200; ++step) {
    const Eigen::Vector2d value(0.5, 0.001 * step);
    simulator.set(command, value);
    simulator.step();
    total_echo_error += (simulator.output(echo) - value).norm();
  }
  EXPECT_EQ(get_allocation_count(), count_after_build);
  EXPECT_EQ(total_echo_error, 0);
  EXPECT_NEAR(simulator.output(decoded)[0], 0.5, 0.05);
}

} // namespace
} // namespace nef::test
