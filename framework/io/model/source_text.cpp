#include "framework/io/model/source_text.hpp"

#include "framework/io/encoding.hpp"
#include "framework/io/model/limits.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>

namespace nef::reader {

std::string read_bytes(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (stream && std::ssize(bytes) <= limits::max_file_bytes) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (std::ssize(bytes) > limits::max_file_bytes) {
    throw ModelError(ErrorCode::limit_exceeded,
                     fmt::format("'{}' exceeds the limit of {} MiB for a model file; use repeat, "
                                 "and keep arrays in separate files",
                                 file.string(), limits::max_file_bytes >> 20));
  }
  if (!stream.eof()) {
    const std::string cause = std::generic_category().message(errno);
    throw ModelError(ErrorCode::read_failed,
                     fmt::format("cannot read '{}': {}", file.string(), cause));
  }
  return bytes;
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

SourceText::SourceText(std::string_view bytes) {
  const std::optional<std::string> decoded = decode_text(std::string(bytes));
  if (!decoded) {
    throw ModelError(ErrorCode::invalid_file, "the file is not YAML text in UTF-8, or in UTF-16 "
                                              "with a byte-order mark; save the file as UTF-8");
  }
  text_.reserve(decoded->size());
  char previous = '\0';
  for (const char byte : *decoded) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) {
      text_ += '\n';
      line_starts_.push_back(text_.size());
    } else if (byte != '\n') {
      if ((byte & 0xC0) == 0x80) {
        continuation_offsets_.push_back(text_.size());
      }
      text_ += byte;
    }
    previous = byte;
  }
}

std::string_view SourceText::get_line(int line_number) const {
  if (line_number < 1 || line_number > std::ssize(line_starts_)) {
    return {};
  }
  const std::string_view remaining = std::string_view(text_).substr(line_starts_[line_number - 1]);
  return remaining.substr(0, remaining.find('\n'));
}

int SourceText::get_line_number(std::size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

int SourceText::get_column_number(std::size_t offset) const {
  const std::size_t start = line_starts_[get_line_number(offset) - 1];
  const auto continuation_count = std::ranges::lower_bound(continuation_offsets_, offset) -
                                  std::ranges::lower_bound(continuation_offsets_, start);
  return static_cast<int>(offset - start) - static_cast<int>(continuation_count) + 1;
}

} // namespace nef::reader
