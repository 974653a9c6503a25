#include "framework/io/arrays/csv_records.hpp"

#include <nef/error.hpp>

#include <algorithm>

namespace nef {
namespace {

bool is_line_end(char character) { return character == '\n' || character == '\r'; }

std::string_view trim(std::string_view text) {
  constexpr std::string_view whitespace_tokens[] = {" ", "\t", "\u00A0", "\x1A"};
  const auto is_visible = [](char character) { return character > ' ' && character < '\x7F'; };
  for (std::size_t previous_size = 0; !text.empty() && previous_size != text.size() &&
                                      !(is_visible(text.front()) && is_visible(text.back()));) {
    previous_size = text.size();
    for (const std::string_view whitespace : whitespace_tokens) {
      text.remove_prefix(text.starts_with(whitespace) ? whitespace.size() : 0);
      text.remove_suffix(text.ends_with(whitespace) ? whitespace.size() : 0);
    }
  }
  return text;
}

/// Removes the first line and its terminator from `text`, and returns the line.
std::string_view consume_line(std::string_view& text) {
  const std::string_view line =
      text.substr(0, std::ranges::find_if(text, is_line_end) - text.begin());
  text.remove_prefix(line.size());
  // Python's csv module writes \r\r\n on Windows, unless the file is opened with newline="".
  text.remove_prefix(text.starts_with("\r\r\n") ? 1 : 0);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

/// Returns whether `text` starts with a spreadsheet error value, such as #N/A, #DIV/0! or #WERT!,
/// rather than a comment. ASCII names must be listed, to distinguish them from #TODO!; any
/// non-ASCII name in upper case matches.
bool is_spreadsheet_error(std::string_view text) {
  constexpr std::string_view names =
      " N/A NV N/D N/B N/V I/T PUUTTUU SAKNAS YOK VALUE WERT VALEUR VALOR VALORE WAARDE VERDI ARVO "
      "ARG HODNOTA REF BEZUG RIF VERW REFERENS REFERENCE VIITTAUS ADR ODKAZ HIV NAME NOM NOME NAAM "
      "NAMN NAVN NIMI NAZWA AD NUM ZAHL NOMBRE GETAL OGILTIGT LUKU LICZBA SAYI NULL NUL NULO NULLO "
      "LEEG ZERO SPILL CALC ERROR ";
  const auto is_ascii = [](char character) { return (character & 0x80) == 0; };
  const auto is_lower = [](char character) { return character >= 'a' && character <= 'z'; };
  const std::string_view cell = text.substr(1, text.find_first_of(",;|\t \r\n") - 1);
  const bool is_marked = cell.ends_with('!') || cell.ends_with('?');
  const std::string name(cell.substr(0, cell.size() - (is_marked ? 1 : 0)));
  if (!std::ranges::all_of(name, is_ascii)) {
    return (is_marked || name.contains('/')) && std::ranges::none_of(name, is_lower);
  }
  // Only the translations of N/A, which precede VALUE, have no trailing ! or ?.
  return cell.ends_with("/0!") ||
         names.find(" " + name + " ") < (is_marked ? names.size() : names.find(" VALUE "));
}

/// Returns whether `text` starts with the hashes that a spreadsheet saves for a number wider than
/// its cell. Hashes alone on a line are a comment.
bool is_overflow(std::string_view text) {
  const std::size_t end = text.find_first_not_of('#');
  return end > 2 && end != std::string_view::npos &&
         std::string_view(",;|\t").find(text[end]) != std::string_view::npos;
}

bool starts_comment(std::string_view text) {
  return text.starts_with('#') && !is_spreadsheet_error(text) && !is_overflow(text);
}

/// Returns the first line that contains only numbers, other than pandas' header `0`, or else the
/// last line with a digit.
std::string_view find_sample_line(std::string_view text) {
  std::string_view sample;
  while (!text.empty()) {
    std::string_view line = trim(consume_line(text));
    line = line.substr(0, line.find('#'));
    if (line.find_first_of("0123456789") != std::string_view::npos) {
      sample = line;
      if (line != "0" &&
          line.find_first_not_of("0123456789+-.eE,;| \t\"") == std::string_view::npos) {
        break;
      }
    }
  }
  return sample;
}

char detect_separator(std::string_view line) {
  std::string unquoted_text;
  bool is_quoted = false;
  for (const char character : line) {
    is_quoted = is_quoted != (character == '"');
    unquoted_text += is_quoted ? '"' : character;
  }
  for (const char separator : {';', '|', '\t'}) {
    if (unquoted_text.contains(separator) &&
        (separator != '\t' || !unquoted_text.contains(",\t"))) {
      return separator;
    }
  }
  return unquoted_text.contains(' ') && !unquoted_text.contains(',') ? ' ' : ',';
}

} // namespace

void reject_line(ErrorCode code, int line, std::string message) {
  throw ModelError(
      Diagnostic{.code = code, .message = std::move(message), .location = {.line = line}});
}

CsvRecordReader::CsvRecordReader(std::string_view text) : remaining_(text) {
  constexpr std::string_view excel_hint = "sep=";
  if (const std::string_view first_line = consume_line(text);
      first_line.starts_with(excel_hint) && first_line.size() == excel_hint.size() + 1) {
    separator_ = first_line.back();
    remaining_ = text;
    ++line_;
  } else {
    separator_ = detect_separator(find_sample_line(remaining_));
  }
}

void CsvRecordReader::skip_whitespace() {
  while (remaining_.starts_with(' ') || (remaining_.starts_with('\t') && separator_ != '\t')) {
    remaining_.remove_prefix(1);
  }
}

std::string_view CsvRecordReader::consume_cell() {
  std::size_t end = 0;
  if (remaining_.starts_with('"')) {
    do { // A doubled quote is an escaped quote, and does not close the cell.
      end = remaining_.find('"', end + 1);
      if (end == std::string_view::npos) {
        reject_line(ErrorCode::invalid_file, line_,
                    "a quote is never closed; add the closing quote, or remove the opening quote");
      }
      ++end;
    } while (end < remaining_.size() && remaining_[end] == '"');
    line_ += static_cast<int>(std::count(remaining_.begin(), remaining_.begin() + end, '\n'));
  }
  const auto ends_cell = [&](char character) {
    return character == separator_ || is_line_end(character) ||
           (separator_ == ' ' && character == '\t');
  };
  end = std::find_if(remaining_.begin() + end, remaining_.end(), ends_cell) - remaining_.begin();
  const std::string_view cell = trim(remaining_.substr(0, end));
  remaining_.remove_prefix(end);
  const bool is_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

bool CsvRecordReader::read_next(CsvRecord& record) {
  record.blank_line = record.empty_row_line = 0;
  std::size_t blank_width = 0;
  while (!remaining_.empty()) {
    record.line = line_;
    const std::size_t indent = remaining_.find_first_not_of(' ');
    record.cells.clear();
    record.quoted_count = 0;
    for (skip_whitespace();
         !remaining_.empty() && !is_line_end(remaining_.front()) && !starts_comment(remaining_);
         skip_whitespace()) {
      record.quoted_count +=
          remaining_.starts_with('"') && record.quoted_count == record.cells.size();
      record.cells.push_back(consume_cell());
      remaining_.remove_prefix(remaining_.starts_with(separator_) ? 1 : 0);
    }
    const bool has_comment = !consume_line(remaining_).empty();
    ++line_;
    const bool has_cells = !record.cells.empty();
    while (!record.cells.empty() && record.cells.back().empty()) {
      record.cells.pop_back();
    }
    if (!record.cells.empty()) {
      // In a space-separated file, a row of empty cells is a blank line with one space per
      // separator.
      if (separator_ == ' ' && blank_width > 0 && blank_width + 1 == record.cells.size()) {
        record.empty_row_line = record.blank_line;
      }
      return true;
    }
    if (has_cells || !has_comment) {
      (has_cells ? record.empty_row_line : record.blank_line) = record.line;
      blank_width = indent;
    }
  }
  return false;
}

CsvRecord CsvRecordReader::peek() const {
  CsvRecord record;
  CsvRecordReader(*this).read_next(record);
  return record;
}

} // namespace nef
