#pragma once

#include <nef/array.hpp>

#include <functional>
#include <memory>

namespace nef {

/// A pool of the calling thread and `size() - 1` workers, which start on first use. A call made
/// while the pool is busy, such as from one of its tasks, runs serially on the calling thread.
class ThreadPool {
public:
  /// Creates a pool of `threads` threads, or of one per usable processor if `threads` is 0. Throws
  /// ModelError unless `threads` is from 0 to 1024.
  explicit ThreadPool(Index threads = 0);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Returns the thread count, including the calling thread.
  Index size() const;

  /// Calls `task(0)` to `task(count - 1)`, starting them in that order, and waits for completion.
  /// If a task throws, tasks that have not started are skipped, and the exception with the lowest
  /// index is rethrown.
  void for_each(Index count, const std::function<void(Index)>& task);

  /// Calls `task(partition)` for each partition from 0 to `size() - 1` and waits for completion,
  /// without allocating. A partition runs on the same thread in each call, unless the caller claims
  /// it before that thread does. `task` must not throw.
  template <class Task> void for_each_partition(const Task& task) {
    run_partitions(
        [](const void* erased, Index partition) { (*static_cast<const Task*>(erased))(partition); },
        &task);
  }

private:
  void run_partitions(void (*call)(const void*, Index), const void* task);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace nef
