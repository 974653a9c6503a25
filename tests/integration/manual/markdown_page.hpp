#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nef::test {

/// A fenced block of a Markdown page.
struct FencedCodeBlock {
  int line = 0; ///< The line number of the first line of code.
  std::string language{};
  std::string annotation{}; ///< The word after the language, if there is one.
  bool is_hidden = false;   ///< Whether the block is inside an HTML comment.
  std::string text{};
};

struct MarkdownPage {
  std::filesystem::path file{};
  std::vector<FencedCodeBlock> blocks{};
  std::vector<std::string> links{};
  std::vector<std::string> anchors{}; ///< The heading anchors, in GitHub's format.
};

MarkdownPage read_page(const std::filesystem::path& file);
/// Returns the paths of README.md and docs/*.md.
std::vector<std::string> list_manual_files();

std::vector<std::string> split_page_lines(const std::string& text);
/// Returns whether `pattern`, a POSIX extended regular expression, matches within a line of `text`.
bool has_matching_line(const std::string& text, const char* pattern);

/// C++ blocks that compile together.
struct TranslationUnit {
  std::string includes{};
  std::string declarations{};
  std::string statements{}; ///< Each block opens a scope, so it may use or shadow earlier names.
  int open_scope_count = 0;
  bool has_main = false;

  std::string format_program() const;
  /// Returns the code in namespace `name`, without the default includes.
  std::string format_in_namespace(const std::string& name) const;
};

/// Headers that are included implicitly, except for a complete program's declarations.
inline constexpr const char* default_snippet_includes = "#include <nef/nef.hpp>\n#include <cmath>\n"
                                                        "#include <cstdio>\n#include <iostream>\n";

std::vector<TranslationUnit> collect_translation_units(const MarkdownPage& page);

} // namespace nef::test
