#pragma once

#include <nef/error_code.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace nef {

/// One line of a CSV text, split into cells that are trimmed and without their quotes.
struct CsvRecord {
  int line = 0;
  std::vector<std::string_view> cells{};
  std::size_t quoted_count = 0; ///< The number of leading cells that are quoted.
  /// The number of the last blank line since the previous record, or 0.
  int blank_line = 0;
  /// The number of the last line of only empty cells since the previous record, or 0.
  int empty_row_line = 0;
};

/// Splits UTF-8 text into records, detecting the separator from the numeric rows. The text must
/// outlive the reader and its records.
class CsvRecordReader {
public:
  explicit CsvRecordReader(std::string_view text);

  /// Returns a comma, semicolon, tab or vertical bar, or a space for any sequence of whitespace.
  char get_separator() const { return separator_; }
  /// Reads the next record that is neither empty nor a comment. Returns false at the end of the
  /// text.
  bool read_next(CsvRecord& record);
  /// Returns the next record without consuming it. At the end of the text, the record has no cells.
  CsvRecord peek() const;

private:
  std::string_view consume_cell();
  void skip_whitespace();

  std::string_view remaining_;
  int line_ = 1;
  char separator_ = ',';
};

/// Throws a ModelError whose location has only a line number.
[[noreturn]] void reject_line(ErrorCode code, int line, std::string message);

} // namespace nef
