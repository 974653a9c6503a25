#include <nef/thread_pool.hpp>

#include <gtest/gtest.h>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

namespace nef::test {
namespace {

/// Returns whether `action` returns true in a forked child. A deadlock ends in SIGALRM.
bool run_in_child(const std::function<bool()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(action() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Returns only if all of the pool's threads run at the same time.
void wait_for_all_threads(ThreadPool& pool) {
  std::atomic<Index> arrival_count{0};
  pool.for_each_partition([&](Index /*partition*/) {
    ++arrival_count;
    while (arrival_count < pool.size()) {
      std::this_thread::yield();
    }
  });
}

TEST(ThreadPoolForkTest, ChildDestroysInheritedPool) {
  auto pool = std::make_unique<ThreadPool>(3);
  wait_for_all_threads(*pool);
  EXPECT_TRUE(run_in_child([&] {
    pool.reset();
    return true;
  }));
  wait_for_all_threads(*pool);
}

TEST(ThreadPoolForkTest, DescendantsRestartWorkers) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "ThreadSanitizer cannot start threads after a multithreaded fork";
#endif
  auto pool = std::make_unique<ThreadPool>(3);
  const auto use_and_destroy = [&] {
    ThreadPool child_pool(3); // Its threads may reuse the handles of the parent's.
    wait_for_all_threads(child_pool);
    wait_for_all_threads(*pool);
    pool.reset();
    wait_for_all_threads(child_pool);
    return true;
  };
  wait_for_all_threads(*pool);
  EXPECT_TRUE(run_in_child([&] {
    wait_for_all_threads(*pool);
    return run_in_child(use_and_destroy) && use_and_destroy();
  }));
}

} // namespace
} // namespace nef::test
