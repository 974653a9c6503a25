#pragma once

#include <nef/array.hpp>

#include <atomic>
#include <exception>
#include <limits>
#include <mutex>

namespace nef {

/// The earliest step at which a task failed. Tasks may skip that step and all later steps.
class FirstFailure {
public:
  /// Records a failure at `step`, unless an earlier one exists. A null `exception` denotes a
  /// non-finite value, which remains in the frame.
  void record_failure(Index step, std::exception_ptr exception = nullptr) {
    const std::scoped_lock lock(mutex_);
    if (step < step_) {
      step_ = step;
      exception_ = std::move(exception);
    }
  }

  /// No task may be running.
  void clear() {
    step_ = no_failure_step;
    exception_ = nullptr;
  }

  bool has_failed() const { return get_step() != no_failure_step; }
  Index get_step() const { return step_.load(std::memory_order_relaxed); }
  const std::exception_ptr& get_exception() const { return exception_; }

private:
  static constexpr Index no_failure_step = std::numeric_limits<Index>::max();

  std::atomic<Index> step_{no_failure_step};
  std::exception_ptr exception_;
  std::mutex mutex_;
};

} // namespace nef
