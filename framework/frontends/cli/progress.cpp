#include "framework/frontends/cli/progress.hpp"

#include "framework/frontends/cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

namespace nef::cli {
namespace {

constexpr std::size_t bar_width = 30;
constexpr double seconds_between_draws = 0.1;
constexpr double seconds_between_lines = 5;
constexpr const char* clear_line_sequence = "\r\033[K";

} // namespace

ProgressBar::ProgressBar(std::string label, Index total_count, ProgressOptions options)
    : label_(std::move(label)), total_count_(total_count), options_(options),
      is_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) {
    print_diagnostic(clear_line_sequence);
  }
}

bool ProgressBar::is_update_due() const {
  return (is_terminal_ || options_.log_without_terminal) &&
         stopwatch_.get_elapsed_seconds() >= next_draw_time_;
}

void ProgressBar::update(Index completed_count, const std::string& status_text) {
  if (completed_count <= options_.initial_count || !is_update_due()) {
    return;
  }
  const double elapsed_seconds = stopwatch_.get_elapsed_seconds();
  const double fraction = static_cast<double>(completed_count) / static_cast<double>(total_count_);
  const double remaining_seconds = elapsed_seconds *
                                   static_cast<double>(total_count_ - completed_count) /
                                   static_cast<double>(completed_count - options_.initial_count);
  const std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}%  {}{} remaining", label_,
                  std::string(static_cast<std::size_t>(fraction * bar_width), '#'), bar_width,
                  std::floor(100 * fraction), status_text.empty() ? "" : status_text + "  ",
                  format_seconds(std::floor(remaining_seconds) + 1));
  print_diagnostic(is_terminal_ ? clear_line_sequence + line : line + "\n");
  is_drawn_ = is_terminal_;
  next_draw_time_ =
      elapsed_seconds + (is_terminal_ ? seconds_between_draws : seconds_between_lines);
}

} // namespace nef::cli
