#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace nef::reader {

/// U+00A0, which is common in text pasted from a web page.
inline constexpr std::string_view no_break_space = "\u00A0";

/// Returns the contents of `file`. Throws ModelError if reading fails, or the size exceeds
/// `limits::max_file_bytes`.
std::string read_bytes(const std::filesystem::path& file);

std::string_view trim_whitespace(std::string_view text);

/// A file's text as UTF-8, without a byte-order mark and with plain line feeds.
class SourceText {
public:
  /// Throws ModelError if `bytes` are not text.
  explicit SourceText(std::string_view bytes);

  const std::string& get_text() const { return text_; }
  /// Returns the line with the 1-based `line_number`, or an empty view if that is out of range.
  std::string_view get_line(int line_number) const;
  int get_line_number(std::size_t offset) const;
  /// Returns the 1-based column of the byte `offset`, in Unicode code points.
  int get_column_number(std::size_t offset) const;

private:
  std::string text_;
  std::vector<std::size_t> line_starts_{0};
  /// The offsets of the UTF-8 continuation bytes.
  std::vector<std::size_t> continuation_offsets_;
};

} // namespace nef::reader
