#pragma once

#include <nef/error.hpp>

#include <string>
#include <vector>

namespace nef::test {

/// Returns the diagnostics of the ModelError that `action` throws. If `action` does not throw,
/// returns one diagnostic with the message "accepted".
template <class Action> std::vector<Diagnostic> capture_diagnostics(const Action& action) {
  try {
    action();
  } catch (const ModelError& error) {
    return error.faults();
  }
  return {{.message = "accepted"}};
}

template <class Action> Diagnostic capture_first_diagnostic(const Action& action) {
  return capture_diagnostics(action).front();
}

/// Returns `what()` of the `Exception` that `action` throws, or "accepted" if it does not throw.
template <class Exception = ModelError, class Action>
std::string capture_error_message(const Action& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "accepted";
}

} // namespace nef::test
