#include "tests/integration/manual/markdown_page.hpp"

#include "tests/support/command.hpp"

#include <regex.h>

#include <algorithm>

namespace nef::test {
namespace {

std::string make_heading_anchor(const std::string& heading) {
  std::string anchor;
  for (const unsigned char character : heading.substr(heading.find(' ') + 1)) {
    if (std::isalnum(character) || character == '-' || character == '_' || character > 127) {
      anchor += static_cast<char>(std::tolower(character));
    } else if (character == ' ') {
      anchor += '-';
    }
  }
  return anchor;
}

void add_links(const std::string& line, std::vector<std::string>& links) {
  bool in_code = false;
  for (std::size_t offset = 0; offset < line.size(); ++offset) {
    in_code ^= line[offset] == '`';
    if (!in_code && line.compare(offset, 2, "](") == 0) {
      links.push_back(line.substr(offset + 2, line.find_first_of(" )", offset) - offset - 2));
    }
  }
}

/// Returns whether `code` defines a type, template, namespace or function.
bool has_namespace_scope_declaration(const std::string& code) {
  return has_matching_line(code, "^(struct|class|template|namespace) ") ||
         has_matching_line(code, "^[A-Za-z][^=(]* [A-Za-z_0-9]+\\([^;]*\\) \\{");
}

void add_statements(TranslationUnit& unit, const std::string& code) {
  unit.statements += "{\n" + code;
  ++unit.open_scope_count;
}

void add_block(TranslationUnit& unit, const FencedCodeBlock& block, const std::string& file) {
  const auto format_line_directive = [&](int line) {
    return "#line " + std::to_string(line) + " \"" + file + "\"\n";
  };
  std::string code = format_line_directive(block.line);
  std::string main_body;
  bool in_main = false;
  int line_number = block.line;
  for (const std::string& line : split_page_lines(block.text)) {
    ++line_number;
    if (line.starts_with("#include")) {
      unit.includes += line + '\n';
      code += '\n';
    } else {
      code += line + '\n';
    }
    in_main = in_main && line != "}";
    main_body += in_main ? line + '\n' : "";
    if (line.starts_with("int main(")) {
      in_main = unit.has_main = true;
      main_body = format_line_directive(line_number);
    }
  }
  if (has_namespace_scope_declaration(block.text)) {
    unit.declarations += code;
    add_statements(unit, main_body);
  } else {
    add_statements(unit, code);
  }
}

std::string format_statements_function(const TranslationUnit& unit) {
  return "int run_statements(int argc, char** argv) {\n" + unit.statements +
         std::string(unit.open_scope_count, '}') + "\nreturn 0;\n}\n";
}

} // namespace

std::vector<std::string> split_page_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

bool has_matching_line(const std::string& text, const char* pattern) {
  regex_t expression;
  if (regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0) {
    throw std::invalid_argument(pattern);
  }
  const bool has_match = regexec(&expression, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return has_match;
}

MarkdownPage read_page(const std::filesystem::path& file) {
  MarkdownPage page{.file = file};
  bool in_block = false;
  bool in_comment = false;
  int line_number = 0;
  for (const std::string& line : split_page_lines(read_file_text(file))) {
    ++line_number;
    if (line.starts_with("```")) {
      in_block = !in_block;
      if (in_block) {
        FencedCodeBlock& block = page.blocks.emplace_back(
            FencedCodeBlock{.line = line_number + 1, .is_hidden = in_comment});
        std::istringstream(line.substr(3)) >> block.language >> block.annotation;
      }
    } else if (in_block) {
      page.blocks.back().text += line + '\n';
    } else if (line.starts_with('#')) {
      page.anchors.push_back(make_heading_anchor(line));
    } else {
      in_comment = (in_comment || line.starts_with("<!--")) && !line.ends_with("-->");
      add_links(line, page.links);
    }
  }
  return page;
}

std::vector<std::string> list_manual_files() {
  std::vector<std::string> files{"README.md"};
  for (const auto& entry : std::filesystem::directory_iterator("docs")) {
    if (entry.path().extension() == ".md") {
      files.push_back(entry.path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string TranslationUnit::format_program() const {
  return includes + declarations + default_snippet_includes + format_statements_function(*this);
}

std::string TranslationUnit::format_in_namespace(const std::string& name) const {
  return includes + "namespace " + name + " {\n" + declarations +
         format_statements_function(*this) + "}\n";
}

std::vector<TranslationUnit> collect_translation_units(const MarkdownPage& page) {
  std::vector<TranslationUnit> units;
  for (const FencedCodeBlock& block : page.blocks) {
    if (block.language != "cpp") {
      continue;
    }
    if (units.empty() || (units.back().has_main && has_matching_line(block.text, "^int main\\("))) {
      units.emplace_back();
    }
    add_block(units.back(), block, page.file.string());
  }
  return units;
}

} // namespace nef::test
