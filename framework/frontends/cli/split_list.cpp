#include "framework/frontends/cli/split_list.hpp"

#include "framework/io/model/source_text.hpp"

namespace nef::cli {
namespace {

bool is_one_of(char character, std::string_view choices) { return choices.contains(character); }

/// Returns the offset of the quote that closes the one at `open_offset`, or at least `text.size()`
/// if there is none.
std::size_t find_closing_quote(std::string_view text, std::size_t open_offset) {
  std::size_t offset = open_offset + 1;
  while (offset < text.size() && text[offset] != text[open_offset]) {
    offset += text[open_offset] == '"' && text[offset] == '\\' ? 2 : 1;
  }
  return offset;
}

} // namespace

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t offset = 0; offset < list.size(); ++offset) {
    if (is_one_of(list[offset], "'\"") && (offset == 0 || is_one_of(list[offset - 1], " ,:[{'"))) {
      offset = find_closing_quote(list, offset);
    } else if (is_one_of(list[offset], "([{")) {
      ++depth;
    } else if (is_one_of(list[offset], ")]}")) {
      --depth;
    } else if (list[offset] == ',' && depth == 0) {
      items.emplace_back(reader::trim_whitespace(list.substr(start, offset - start)));
      start = offset + 1;
    }
  }
  items.emplace_back(reader::trim_whitespace(list.substr(start)));
  return items;
}

} // namespace nef::cli
