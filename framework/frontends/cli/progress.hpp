#pragma once

#include <nef/array.hpp>

#include <chrono>
#include <string>

namespace nef::cli {

class Stopwatch {
public:
  double get_elapsed_seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

struct ProgressOptions {
  Index initial_count = 0;           ///< Units completed before the bar was created.
  bool log_without_terminal = false; ///< Prints periodic lines if stderr is not a terminal.
};

/// A progress bar on standard error, drawn only on a terminal and after an initial delay. The
/// destructor erases it.
class ProgressBar {
public:
  ProgressBar(std::string label, Index total_count, ProgressOptions options = {});
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Returns whether `update` would draw now.
  bool is_update_due() const;
  void update(Index completed_count, const std::string& status_text = {});

private:
  std::string label_;
  Index total_count_;
  ProgressOptions options_;
  bool is_terminal_;
  bool is_drawn_ = false;
  double next_draw_time_ = 0.25;
  Stopwatch stopwatch_;
};

} // namespace nef::cli
