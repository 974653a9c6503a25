#pragma once

#include <nef/error.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace nef::fuzz {

/// Defined by each fuzz target. May reject `bytes` only by throwing ModelError.
void run_fuzz_target(std::string_view bytes);

inline void assert_invariant(bool condition, const std::string& description) {
  if (!condition) {
    std::fprintf(stderr, "invariant violated: %s\n", description.c_str());
    std::abort();
  }
}

inline void assert_valid_diagnostics(const ModelError& error) {
  assert_invariant(!error.faults().empty(), "a ModelError has at least one diagnostic");
  for (const Diagnostic& diagnostic : error.faults()) {
    assert_invariant(!diagnostic.message.empty(), "every diagnostic has a message");
    assert_invariant(diagnostic.code != ErrorCode::unspecified,
                     "every diagnostic has an error code: " + diagnostic.to_string());
  }
}

} // namespace nef::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): included by one source file per program.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    nef::fuzz::run_fuzz_target({reinterpret_cast<const char*>(data), size});
  } catch (const nef::ModelError& error) {
    nef::fuzz::assert_valid_diagnostics(error);
  }
  return 0;
}
