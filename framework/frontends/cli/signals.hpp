#pragma once

#include <csignal>

namespace nef::cli {

/// Installs `handler` for `signal`. The destructor restores the previous action.
class SignalGuard {
public:
  SignalGuard(int signal, void (*handler)(int));
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();

private:
  int signal_;
  struct sigaction previous_action_{};
};

/// Ignores SIGPIPE and SIGXFSZ, so that a closed pipe or a file size limit fails the write instead
/// of terminating the process. Its scope is a whole command, and its destructor clears any stop
/// request: the final error message, printed after StopRequest is destroyed, must not block either.
class WriteSignalGuard {
public:
  ~WriteSignalGuard();

private:
  SignalGuard sigpipe_guard_{SIGPIPE, SIG_IGN};
  SignalGuard sigxfsz_guard_{SIGXFSZ, SIG_IGN};
};

/// Converts SIGINT, SIGTERM and SIGHUP into a stop request during its lifetime, so that outputs can
/// be completed. After a request, writes to a stalled stream time out.
class StopRequest {
public:
  StopRequest();

  bool is_requested() const;

private:
  SignalGuard sigint_guard_;
  SignalGuard sigterm_guard_;
  SignalGuard sighup_guard_;
};

} // namespace nef::cli
