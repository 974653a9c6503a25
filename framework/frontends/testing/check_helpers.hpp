#pragma once

#include <nef/error.hpp>
#include <nef/testing.hpp>

#include <exception>
#include <functional>
#include <string>

namespace nef {

/// Fails the current check by throwing an Error with `message`, unless `condition` is true.
inline void require(bool condition, const std::string& message) {
  if (!condition) {
    throw Error(ErrorCode::invalid_value, message);
  }
}

/// Runs `check` and returns whether it passed. If it throws, appends "name: message" to `failures`.
inline bool run_check(Failures& failures, const std::string& name,
                      const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const std::exception& error) {
    failures.push_back(name + ": " + error.what());
    return false;
  }
}

} // namespace nef
