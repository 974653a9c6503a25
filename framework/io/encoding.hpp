#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nef {

/// Returns `bytes` as UTF-8 text without a byte-order mark, converting from UTF-16 if the mark
/// indicates that encoding. Returns nullopt for invalid UTF-16 or text with a null character.
std::optional<std::string> decode_text(std::string bytes);

bool is_utf8(std::string_view text);

} // namespace nef
