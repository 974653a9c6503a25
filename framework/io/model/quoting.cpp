#include "framework/io/model/quoting.hpp"

#include "framework/io/model/limits.hpp"
#include "framework/io/model/source_text.hpp"

#include <algorithm>

namespace nef::reader {
namespace {

bool is_one_of(char character, std::string_view characters) {
  return characters.find(character) != std::string_view::npos;
}

/// Finds plain scalars that need quotes, by scanning YAML with balanced brackets treated as part of
/// the enclosing scalar.
class Scanner {
public:
  explicit Scanner(std::string_view yaml) : yaml_(yaml) {}

  std::vector<TextSpan> scan() {
    while (offset_ < yaml_.size() && flow_depth_ <= limits::max_yaml_depth) {
      scan_token();
    }
    return std::move(unquoted_spans_);
  }

  std::optional<std::size_t> get_depth_overflow_offset() const {
    return flow_depth_ > limits::max_yaml_depth ? std::optional(offset_ - 1) : std::nullopt;
  }

private:
  static constexpr std::size_t max_lookahead = 400;

  char get_character(std::size_t offset) const {
    return offset < yaml_.size() ? yaml_[offset] : '\n';
  }
  bool is_whitespace_at(std::size_t offset) const {
    return is_one_of(get_character(offset), " \t\n");
  }
  std::size_t find_next_of(std::string_view characters, std::size_t start_offset) const {
    return std::min(yaml_.find_first_of(characters, start_offset), yaml_.size());
  }

  void scan_token() {
    const char character = get_character(offset_);
    if (is_one_of(character, " \t\n,:") || (character == '-' && is_whitespace_at(offset_ + 1))) {
      ++offset_;
    } else if (character == '#') {
      offset_ = find_next_of("\n", offset_);
    } else if (is_one_of(character, "&*!")) {
      offset_ = find_next_of(" \n,]}", offset_);
    } else if (is_one_of(character, "\"'")) {
      skip_quoted(character);
    } else if (is_one_of(character, "|>") && flow_depth_ == 0) {
      skip_block_scalar();
    } else if (is_one_of(character, "[{") && !starts_longer_value()) {
      ++flow_depth_;
      ++offset_;
    } else if (is_one_of(character, "]}")) {
      flow_depth_ = std::max<Index>(flow_depth_ - 1, 0);
      ++offset_;
    } else {
      scan_plain_scalar();
    }
  }

  void skip_quoted(char quote) {
    for (++offset_; offset_ < yaml_.size() && get_character(offset_) != quote; ++offset_) {
      offset_ += quote == '"' && get_character(offset_) == '\\' ? 1 : 0;
    }
    ++offset_;
  }

  /// Skips a block scalar: the lines indented at least as far as its first line.
  void skip_block_scalar() {
    const auto get_indent = [&] { return yaml_.find_first_not_of(' ', offset_) - offset_; };
    offset_ = find_next_of("\n", offset_) + 1;
    const std::size_t first_indent = get_indent();
    while (offset_ < yaml_.size() &&
           (get_indent() >= first_indent || get_character(offset_) == '\n')) {
      offset_ = find_next_of("\n", offset_) + 1;
    }
  }

  /// Returns whether the scalar continues after the bracket that matches the one at `offset_`, as
  /// in `[1, 0] * t`.
  bool starts_longer_value() const {
    int depth = 0;
    for (std::size_t end = offset_; end < offset_ + max_lookahead; ++end) {
      if (is_one_of(get_character(end), "\n\"'") ||
          (get_character(end) == ':' && is_whitespace_at(end + 1))) {
        return false;
      }
      depth += is_one_of(get_character(end), "[{") ? 1 : 0;
      depth -= is_one_of(get_character(end), "]}") ? 1 : 0;
      if (depth == 0) {
        return !is_one_of(get_character(yaml_.find_first_not_of(" \t", end + 1)), "\n,]}#");
      }
    }
    return false;
  }

  bool ends_plain_scalar(std::size_t offset, int depth) const {
    const char character = get_character(offset);
    if (character == '\n' || (character == '#' && is_whitespace_at(offset - 1))) {
      return true;
    }
    if (character == ':') {
      return depth == 0 && is_whitespace_at(offset + 1);
    }
    return depth == 0 && flow_depth_ > 0 && is_one_of(character, ",]}");
  }

  void scan_plain_scalar() {
    const std::size_t begin = offset_;
    int depth = 0;
    do {
      depth += is_one_of(get_character(offset_), "([{") ? 1 : 0;
      depth -= is_one_of(get_character(offset_), ")]}") && depth > 0 ? 1 : 0;
    } while (!ends_plain_scalar(++offset_, depth));

    const std::string_view value = trim_whitespace(yaml_.substr(begin, offset_ - begin));
    const bool needs_quotes = flow_depth_ > 0
                                  ? value.find_first_of(",[]{}") != std::string_view::npos
                                  : is_one_of(get_character(begin), "[{");
    if (needs_quotes && depth == 0 && has_balanced_brackets(value)) {
      unquoted_spans_.push_back({begin, begin + value.size()});
    }
  }

  /// Returns whether the brackets in `value` balance, and it has no double quote or backslash.
  /// Quotes would not repair a value such as that of `{output: sin(t}`.
  static bool has_balanced_brackets(std::string_view value) {
    const auto count_character = [&](char character) {
      return std::ranges::count(value, character);
    };
    return count_character('(') == count_character(')') &&
           count_character('[') == count_character(']') &&
           count_character('{') == count_character('}') && count_character('"') == 0 &&
           count_character('\\') == 0;
  }

  std::string_view yaml_;
  std::size_t offset_ = 0;
  Index flow_depth_ = 0;
  std::vector<TextSpan> unquoted_spans_;
};

} // namespace

std::vector<TextSpan> find_unquoted_values(std::string_view yaml) { return Scanner(yaml).scan(); }

std::optional<std::size_t> find_depth_overflow(std::string_view yaml) {
  // Counting brackets rules out an overflow in nearly every file, and is much faster than a scan.
  Index depth = 0;
  const auto exceeds_max_depth = [&](char character) {
    depth += character == '[' || character == '{' ? 1 : 0;
    depth -= (character == ']' || character == '}') && depth > 0 ? 1 : 0;
    return depth > limits::max_yaml_depth;
  };
  if (std::ranges::none_of(yaml, exceeds_max_depth)) {
    return {};
  }
  Scanner scanner(yaml);
  scanner.scan();
  return scanner.get_depth_overflow_offset();
}

std::string insert_quotes(std::string_view yaml, TextSpan range, std::span<const TextSpan> values) {
  std::string text;
  std::size_t copied_end = range.begin;
  for (const TextSpan& value : values) {
    text.append(yaml.substr(copied_end, value.begin - copied_end)).append(1, '"');
    text.append(yaml.substr(value.begin, value.end - value.begin)).append(1, '"');
    copied_end = value.end;
  }
  return text.append(yaml.substr(copied_end, range.end - copied_end));
}

} // namespace nef::reader
