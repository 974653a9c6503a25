#include <nef/thread_pool.hpp>

#include "framework/core/cgroup.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace nef {
namespace {

constexpr Index max_thread_count = 1024;
constexpr std::size_t cache_line_bytes = 128; // Two lines, as processors fetch them in pairs.

/// A counter that differs between a process and its forked descendants. It is cheaper than getpid.
constinit std::atomic<std::uint32_t> fork_generation{0};
[[maybe_unused]] const int fork_handler_status =
    pthread_atfork(nullptr, nullptr, [] { ++fork_generation; });

/// Returns the number of processors in the affinity mask, limited by any cgroup CPU quota.
Index count_usable_processors() {
  cpu_set_t allowed_cpus;
  const Index processor_count = sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) == 0
                                    ? Index{CPU_COUNT(&allowed_cpus)}
                                    : Index{std::thread::hardware_concurrency()};
  return clamp_to_cgroup_cpu_quota(std::max<Index>(processor_count, 1));
}

/// Migrates `thread` off `cpu`, without pinning it. In a virtual machine, Linux may start or wake a
/// worker on its caller's processor and leave it there for 100 ms while another processor is idle.
void migrate_thread_from_cpu(int cpu, pthread_t thread) {
  cpu_set_t allowed_cpus;
  if (cpu < 0 || pthread_getaffinity_np(thread, sizeof allowed_cpus, &allowed_cpus) != 0) {
    return;
  }
  cpu_set_t other_cpus = allowed_cpus;
  CPU_CLR(cpu, &other_cpus);
  if (CPU_COUNT(&other_cpus) > 0 &&
      pthread_setaffinity_np(thread, sizeof other_cpus, &other_cpus) == 0) {
    pthread_setaffinity_np(thread, sizeof allowed_cpus, &allowed_cpus);
  }
}

/// Polls `is_ready` until it is true or `spin_timeout` expires, and returns whether it became true.
/// Sleeping and waking would cost as much as many simulation steps.
template <class Predicate> bool spin_until(const Predicate& is_ready) {
  constexpr int polls_between_clock_reads = 4096;
  constexpr std::chrono::microseconds spin_timeout{200};
  std::chrono::steady_clock::time_point deadline{};
  for (int iteration = 0; iteration < 2 || std::chrono::steady_clock::now() < deadline;
       ++iteration) {
    for (int poll = 0; poll < polls_between_clock_reads; ++poll) {
      if (is_ready()) {
        return true;
      }
    }
    if (iteration == 0) {
      deadline = std::chrono::steady_clock::now() + spin_timeout;
    }
  }
  return false;
}

} // namespace

/// Each job has a sequential id. The thread that first advances a partition's `claimed_job_id` to
/// that id runs the partition, so the caller never waits for a worker that has not started.
class ThreadPool::Impl {
public:
  explicit Impl(Index size) : partitions_(static_cast<std::size_t>(size)) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    discard_inherited_workers();
    is_stopping_ = true;
    ++job_.id;
    job_.id.notify_all();
  }

  Index size() const { return std::ssize(partitions_); }

  void run(void (*call)(const void*, Index), const void* task) {
    if (size() == 1 || is_busy_.exchange(true, std::memory_order_acquire)) {
      for (Index partition = 0; partition < size(); ++partition) {
        call(task, partition);
      }
      return;
    }
    const JobId job_id = publish_job(call, task);
    call(task, 0);
    for (Index partition = 1; partition < size(); ++partition) {
      if (partitions_[partition].claimed_job_id.load(std::memory_order_relaxed) != job_id) {
        try_run_partition(partition, job_id);
      }
    }
    for (Index partition = 1; partition < size(); ++partition) {
      const auto is_finished = [&] {
        return partitions_[partition].finished_job_id.load(std::memory_order_acquire) == job_id;
      };
      while (!spin_until(is_finished)) {
        std::this_thread::yield();
      }
    }
    is_busy_.store(false, std::memory_order_release);
  }

private:
  using JobId = std::uint32_t;

  struct alignas(cache_line_bytes) Job {
    std::atomic<JobId> id{0};
    std::atomic<int> sleeping_worker_count{0};
    std::atomic<int> notifier_cpu{-1}; ///< The processor that last woke the workers.
    void (*call)(const void*, Index) = nullptr;
    const void* task = nullptr;
  };

  struct alignas(cache_line_bytes) Partition {
    std::atomic<JobId> claimed_job_id{0};
    std::atomic<JobId> finished_job_id{0};
  };

  /// A forked child inherits the handles of the workers but not their threads, so it can neither
  /// join nor detach them. Overwrites the handles without running their destructors.
  void discard_inherited_workers() {
    const std::uint32_t generation = fork_generation.load(std::memory_order_relaxed);
    if (generation == worker_generation_) {
      return;
    }
    for (std::jthread& worker : workers_) {
      std::construct_at(&worker);
    }
    workers_.clear();
    job_.sleeping_worker_count = 0;
    worker_generation_ = generation;
  }

  JobId publish_job(void (*call)(const void*, Index), const void* task) {
    discard_inherited_workers();
    while (std::ssize(workers_) + 1 < size()) {
      workers_.emplace_back(
          [this, partition = std::ssize(workers_) + 1] { run_worker(partition); });
      migrate_thread_from_cpu(sched_getcpu(), workers_.back().native_handle());
    }
    job_.call = call;
    job_.task = task;
    const JobId job_id = ++job_.id;
    if (job_.sleeping_worker_count > 0) {
      job_.notifier_cpu = sched_getcpu();
      job_.id.notify_all();
    }
    return job_id;
  }

  void try_run_partition(Index partition, JobId job_id) {
    JobId previous_job_id = job_id - 1;
    if (partitions_[partition].claimed_job_id.compare_exchange_strong(previous_job_id, job_id)) {
      job_.call(job_.task, partition);
      partitions_[partition].finished_job_id.store(job_id, std::memory_order_release);
    }
  }

  void run_worker(Index partition) {
    for (JobId last_job_id = 0;;) {
      if (!spin_until([&] { return job_.id.load(std::memory_order_relaxed) != last_job_id; })) {
        ++job_.sleeping_worker_count;
        job_.id.wait(last_job_id);
        --job_.sleeping_worker_count;
        if (const int current_cpu = sched_getcpu();
            current_cpu == job_.notifier_cpu && !is_stopping_) {
          migrate_thread_from_cpu(current_cpu, pthread_self());
        }
      }
      last_job_id = job_.id.load(std::memory_order_acquire);
      if (is_stopping_) {
        return;
      }
      try_run_partition(partition, last_job_id);
    }
  }

  Job job_;
  std::vector<Partition> partitions_;
  std::atomic<bool> is_stopping_{false};
  alignas(cache_line_bytes) std::atomic<bool> is_busy_{false};
  std::uint32_t worker_generation_ = fork_generation;
  std::vector<std::jthread> workers_; // Declared last, so that the threads are joined first.
};

ThreadPool::ThreadPool(Index threads) {
  if (threads < 0 || threads > max_thread_count) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("threads must be from 1 to {}, or 0 for all processors, not {}",
                                 max_thread_count, threads),
                     "threads");
  }
  impl_ = std::make_unique<Impl>(threads == 0 ? count_usable_processors() : threads);
}

ThreadPool::~ThreadPool() = default;

Index ThreadPool::size() const { return impl_->size(); }

void ThreadPool::run_partitions(void (*call)(const void*, Index), const void* task) {
  impl_->run(call, task);
}

void ThreadPool::for_each(Index count, const std::function<void(Index)>& task) {
  if (count == 1) {
    task(0); // Runs outside a job, so that the task can use the pool.
    return;
  }
  std::atomic<Index> next_index{0};
  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_index = count;
  const auto process_items = [&](Index /*partition*/) {
    for (Index index = next_index++; index < count; index = next_index++) {
      try {
        task(index);
      } catch (...) {
        const std::scoped_lock lock(failure_mutex);
        next_index = count;
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  if (count > 0) {
    for_each_partition(process_items);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

} // namespace nef
