#pragma once

#include <string>
#include <string_view>

namespace nef {

/// Returns `text` for use in an error message: control characters become spaces, and long text is
/// truncated at a UTF-8 character boundary.
inline std::string make_excerpt(std::string_view text) {
  constexpr std::size_t max_bytes = 80;
  std::string result;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_continuation_byte = (byte & 0xC0) == 0x80;
    if (result.size() >= max_bytes + (is_continuation_byte ? 3 : 0)) {
      return result + "...";
    }
    result += byte < ' ' || byte == 0x7F ? ' ' : character;
  }
  return result;
}

} // namespace nef
