#include "framework/io/encoding.hpp"

#include <iconv.h>

#include <algorithm>

namespace nef {
namespace {

std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t input_remaining = bytes.size();
  std::size_t output_remaining = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  iconv(converter, &in, &input_remaining, &out, &output_remaining);
  iconv_close(converter);
  text.resize(text.size() - output_remaining);
  return input_remaining == 0 ? std::optional(std::move(text)) : std::nullopt;
}

} // namespace

std::optional<std::string> decode_text(std::string bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::optional<std::string> text =
      is_utf16 ? to_utf8(std::move(bytes), "UTF-16") : std::move(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    return {};
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text->starts_with(byte_order_mark)) {
    text->erase(0, byte_order_mark.size());
  }
  return text;
}

bool is_utf8(std::string_view text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return std::ranges::all_of(text, is_ascii) || to_utf8(std::string(text), "UTF-8").has_value();
}

} // namespace nef
