#pragma once

#include "framework/report/text_table.hpp"

#include <nef/array.hpp>
#include <nef/error.hpp>

#include <string>
#include <string_view>
#include <vector>

// Console output and formatting of quantities for the commands.
namespace nef::cli {

/// Writes `text` to standard output, unbuffered. Throws FileError if the write fails.
void print(std::string_view text);
/// Writes `text` to standard error, as do print_error and print_warning. Ignores write errors.
void print_diagnostic(std::string_view text);
void print_error(const Diagnostic& diagnostic);
void print_warning(Diagnostic diagnostic);

/// Formats `number` with thousands separators: "1,234,567".
std::string format_integer(Index number);
/// Formats `count` and `noun`, pluralized if necessary: "1 neuron", "1,200 neurons".
std::string format_count(Index count, std::string_view noun);
/// Formats a duration in a suitable unit: "3.2 ms", "1.5 s", "12 min".
std::string format_seconds(double seconds);

/// Returns `text` as a CSV cell, quoted if necessary, and escaped so that a spreadsheet cannot
/// evaluate it as a formula.
std::string escape_csv_cell(std::string_view text);

} // namespace nef::cli
