#include "framework/frontends/cli/console.hpp"

#include "framework/io/arrays/interruptible_io.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>

namespace nef::cli {

void print(std::string_view text) {
  if (write_interruptibly(STDOUT_FILENO, text) == 0) {
    return;
  }
  if (errno == ECANCELED) {
    throw StalledWriteError("standard output");
  }
  throw FileError("cannot write to standard output: " + std::generic_category().message(errno));
}

void print_diagnostic(std::string_view text) {
  // Shorter than stall_timeout, because several messages may follow a stop request.
  constexpr std::chrono::milliseconds timeout{100};
  write_interruptibly(STDERR_FILENO, text, timeout);
}

void print_error(const Diagnostic& diagnostic) {
  print_diagnostic((diagnostic.location.file.empty() ? "nefsim: " : "") + diagnostic.to_string() +
                   "\n");
}

void print_warning(Diagnostic diagnostic) {
  std::string& leading_text = diagnostic.object.empty() ? diagnostic.message : diagnostic.object;
  leading_text.insert(0, "warning: ");
  print_error(diagnostic);
}

std::string format_integer(Index number) {
  std::string digits = std::to_string(number);
  for (Index end = std::ssize(digits) - 3; end > (number < 0 ? 1 : 0); end -= 3) {
    digits.insert(end, ",");
  }
  return digits;
}

std::string format_count(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", format_integer(count), noun, count == 1 ? "" : "s");
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995e-3) {
    return fmt::format("{:.3g} µs", seconds * 1e6);
  }
  if (seconds < 0.9995) {
    return fmt::format("{:.3g} ms", seconds * 1e3);
  }
  if (seconds < 120) {
    return fmt::format("{:.3g} s", seconds);
  }
  return seconds < 7200 ? fmt::format("{:.3g} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

std::string escape_csv_cell(std::string_view text) {
  const auto starts_formula = [&](std::size_t index) {
    return index < text.size() && std::string_view("=+-@").contains(text[index]);
  };
  // A spreadsheet may trim leading whitespace.
  std::string cell(
      text.find_first_of("\t\r") == 0 || starts_formula(text.find_first_not_of(" \t\r\n")) ? "'"
                                                                                           : "");
  for (std::size_t index = 0; index < text.size(); ++index) {
    cell.append(text[index] == '"' ? 2 : 1, text[index]);
    // A spreadsheet that splits at semicolons or tabs ignores the quotes, and starts a cell here.
    if (std::string_view(";\t\r\n").contains(text[index]) && starts_formula(index + 1)) {
      cell += '\'';
    }
  }
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

} // namespace nef::cli
