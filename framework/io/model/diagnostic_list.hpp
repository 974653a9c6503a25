#pragma once

#include <nef/array.hpp>
#include <nef/error.hpp>

#include <vector>

namespace nef::reader {

/// Collects independent diagnostics. Duplicates, which repeats and params cause, are stored once.
class DiagnosticList {
public:
  void add(const ModelError& error);

  /// Calls `action`, and adds any ModelError that it throws. Returns whether `action` succeeded.
  template <class Action> bool try_action(const Action& action) {
    try {
      action();
      return true;
    } catch (const ModelError& error) {
      add(error);
      return false;
    }
  }

  /// Returns the number of calls to `add`, including those whose diagnostics were discarded.
  Index get_error_count() const { return error_count_; }
  /// Returns whether `limits::max_diagnostics` has been reached, so that reading should stop.
  bool is_full() const;
  /// Throws a ModelError with the diagnostics sorted by source location, if there are any.
  void throw_if_any() const;

private:
  std::vector<Diagnostic> diagnostics_;
  Index error_count_ = 0;
};

} // namespace nef::reader
