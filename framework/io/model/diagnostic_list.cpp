#include "framework/io/model/diagnostic_list.hpp"

#include "framework/io/model/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace nef::reader {
namespace {

auto get_location_key(const Diagnostic& diagnostic) {
  return std::tie(diagnostic.location.file, diagnostic.location.line, diagnostic.location.column);
}

bool is_same_diagnostic(const Diagnostic& first, const Diagnostic& second) {
  return get_location_key(first) == get_location_key(second) && first.message == second.message;
}

} // namespace

void DiagnosticList::add(const ModelError& error) {
  ++error_count_;
  for (const Diagnostic& diagnostic : error.faults()) {
    const auto is_duplicate = [&](const Diagnostic& existing) {
      return is_same_diagnostic(existing, diagnostic);
    };
    if (!is_full() && std::ranges::none_of(diagnostics_, is_duplicate)) {
      diagnostics_.push_back(diagnostic);
    }
  }
}

bool DiagnosticList::is_full() const { return std::ssize(diagnostics_) >= limits::max_diagnostics; }

void DiagnosticList::throw_if_any() const {
  if (diagnostics_.empty()) {
    return;
  }
  std::vector<Diagnostic> sorted = diagnostics_;
  std::ranges::stable_sort(sorted, {}, get_location_key);
  if (is_full()) {
    sorted.push_back({.code = ErrorCode::limit_exceeded,
                      .message = fmt::format("stopped after {} errors", limits::max_diagnostics)});
  }
  throw ModelError(std::move(sorted));
}

} // namespace nef::reader
