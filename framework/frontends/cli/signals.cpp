#include "framework/frontends/cli/signals.hpp"

#include "framework/io/arrays/interruptible_io.hpp"

namespace nef::cli {
namespace {

void request_stop(int /*signal*/) { stop_requested = true; }

/// Returns whether `signal` is ignored, as SIGHUP is under `nohup`.
bool is_ignored(int signal) {
  struct sigaction current_action{};
  sigaction(signal, nullptr, &current_action);
  return current_action.sa_handler == SIG_IGN;
}

} // namespace

SignalGuard::SignalGuard(int signal, void (*handler)(int)) : signal_(signal) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &previous_action_);
}

SignalGuard::~SignalGuard() { sigaction(signal_, &previous_action_, nullptr); }

WriteSignalGuard::~WriteSignalGuard() { stop_requested = false; }

StopRequest::StopRequest()
    : sigint_guard_(SIGINT, request_stop), sigterm_guard_(SIGTERM, request_stop),
      sighup_guard_(SIGHUP, is_ignored(SIGHUP) ? SIG_IGN : request_stop) {}

bool StopRequest::is_requested() const { return stop_requested; }

} // namespace nef::cli
