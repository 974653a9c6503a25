#pragma once

#include <nanobind/nanobind.h>

#include <cxxabi.h>
#include <unistd.h>

namespace nef::python {

/// Blocks the calling thread until the process exits.
[[noreturn]] inline void suspend_until_exit() {
  for (;;) {
    pause();
  }
}

/// Calls `action`, which may acquire the GIL, as any Python code may.
///
/// During finalization, Python before 3.14 calls pthread_exit in a daemon thread that acquires the
/// GIL. That unwinding would abort at the first noexcept frame, and release Python objects without
/// the GIL. This suspends the thread instead, as Python 3.14 does.
template <class Action> auto call_python(const Action& action) {
  try {
    return action();
  } catch (const abi::__forced_unwind&) {
    suspend_until_exit();
  }
}

/// Releases the GIL for its lifetime. Unlike nanobind's guard, it is safe during finalization.
class GilRelease {
public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    call_python([this] { PyEval_RestoreThread(state_); });
  }

private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Holds the GIL for its lifetime. Unlike nanobind's guard, it is safe during finalization.
class GilAcquire {
public:
  GilAcquire() {
    // A finalized interpreter cannot create a thread state.
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) {
      suspend_until_exit();
    }
    state_ = call_python(PyGILState_Ensure);
  }
  GilAcquire(const GilAcquire&) = delete;
  GilAcquire& operator=(const GilAcquire&) = delete;
  ~GilAcquire() {
    call_python([this] { PyGILState_Release(state_); });
  }

private:
  PyGILState_STATE state_{};
};

} // namespace nef::python
