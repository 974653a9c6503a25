#pragma once

#include <nef/array.hpp>
#include <nef/error.hpp>
#include <nef/thread_pool.hpp>

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace nef {

/// Throws ModelError unless `diagnostics` is empty. One invalid default can cause an error in each
/// of thousands of objects, so those beyond `max_reported_errors` are replaced by a count.
inline void throw_if_errors(std::vector<Diagnostic> diagnostics) {
  constexpr std::size_t max_reported_errors = 20;
  if (const std::size_t error_count = diagnostics.size(); error_count > max_reported_errors) {
    diagnostics.resize(max_reported_errors);
    diagnostics.push_back({.code = ErrorCode::limit_exceeded,
                           .message = fmt::format("only the first {} of {} errors are shown",
                                                  max_reported_errors, error_count)});
  }
  if (!diagnostics.empty()) {
    throw ModelError(std::move(diagnostics));
  }
}

/// Calls `action(index)` in parallel for each index in [0, count), then throws one ModelError with
/// the diagnostics of all failed calls, in index order.
template <class Action>
void for_each_collecting_errors(ThreadPool& pool, Index count, const Action& action) {
  std::vector<std::vector<Diagnostic>> diagnostics_by_object(count);
  pool.for_each(count, [&](Index object_index) {
    try {
      action(object_index);
    } catch (const ModelError& error) {
      diagnostics_by_object[object_index] = error.faults();
    }
  });
  std::vector<Diagnostic> all_diagnostics;
  for (const std::vector<Diagnostic>& diagnostics : diagnostics_by_object) {
    all_diagnostics.append_range(diagnostics);
  }
  throw_if_errors(std::move(all_diagnostics));
}

} // namespace nef
