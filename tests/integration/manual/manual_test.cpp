// Runs the manual's snippets, as specified in docs/testing.md.
#include "tests/integration/manual/markdown_page.hpp"
#include "tests/support/command.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace nef::test {
namespace {

const std::string compile_command =
    "${CXX:-c++} -std=c++20 -w $CXXFLAGS $(pkg-config --cflags eigen3) "
    "-I\"$TOP\"/{framework,models,neurons,solvers}/include ";

std::vector<std::string> tokenize_command(const std::string& command) {
  std::vector<std::string> tokens;
  std::istringstream stream(command);
  for (std::string token; stream >> token && token != "#" && token != "|";) {
    tokens.push_back(token);
  }
  return tokens;
}

/// Returns the lines of `script` that start with `nefsim`, joined with their continuation lines.
std::vector<std::string> extract_commands(std::string script) {
  for (std::size_t offset = 0; (offset = script.find("\\\n")) != std::string::npos;) {
    script.erase(offset, 2);
  }
  std::vector<std::string> commands = split_page_lines(script);
  std::erase_if(commands, [](const std::string& line) { return !line.starts_with("nefsim "); });
  return commands;
}

/// Runs the code blocks of one page in order, in a temporary directory.
class ManualPageTest : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override { expect_success("ln -s \"$TOP\"/{examples,models,tests} ."); }

  void run_program(const TranslationUnit& unit) {
    workspace_.write("main.cpp", unit.format_program());
    expect_success(compile_command + "main.cpp -o main -L\"$lib\" -Wl,-rpath,\"$lib\" -lnefsim",
                   "lib=$(dirname \"$(command -v nefsim)\")/../lib; ");
    if (has_matching_line(unit.declarations, "run_command_line")) {
      command_ = "./main";
    } else {
      expect_success("./main");
    }
  }

  void run_model(const FencedCodeBlock& block) {
    model_ = block.annotation == "continued" ? model_ + block.text : block.text;
    const std::string first_line = split_page_lines(model_).at(0);
    const std::string name =
        has_matching_line(first_line, "^# [^ ]+\\.yaml$") ? first_line.substr(2) : "snippet.yaml";
    workspace_.write(name, model_);
    expect_success(command_ + " run --time 0.01 " + name);
  }

  void run_shell(const FencedCodeBlock& block) {
    if (block.is_hidden) {
      expect_success(block.text, "set -e; ");
      return;
    }
    const bool is_slow = block.annotation == "slow" || has_matching_line(block.text, " models/");
    for (const std::string& command : extract_commands(block.text)) {
      if (is_slow) {
        check_command_tokens(tokenize_command(command));
      } else {
        write_missing_models(tokenize_command(command));
        expect_success(command, "ulimit -t 60; ");
      }
    }
  }

private:
  void expect_success(const std::string& script, const std::string& preamble = {}) const {
    const CommandResult result = workspace_.run(preamble + script);
    EXPECT_EQ(result.status, 0) << script << '\n' << result.err;
  }

  /// Creates each missing YAML file in `tokens` from the page's most recent model, or from
  /// examples/channel.yaml if there is none.
  void write_missing_models(const std::vector<std::string>& tokens) const {
    for (const std::string& token : tokens) {
      if (has_matching_line(token, "^[^/]+\\.yaml$") &&
          !std::filesystem::exists(workspace_.get_path(token))) {
        workspace_.write(token, model_.empty() ? read_file_text("examples/channel.yaml") : model_);
      }
    }
  }

  /// Checks that each option in `tokens` is listed by --help, and that each repository path exists.
  void check_command_tokens(const std::vector<std::string>& tokens) const {
    const std::string help = workspace_.run("nefsim " + tokens.at(1) + " --help").out;
    for (const std::string& token : tokens) {
      if (token.starts_with("--")) {
        EXPECT_THAT(help, testing::ContainsRegex(token.substr(0, token.find('=')) + "[ \n]"));
      } else if (has_matching_line(token, "^(models|examples|tests)/")) {
        EXPECT_TRUE(std::filesystem::exists(token)) << token;
      }
    }
  }

  Workspace workspace_;
  std::string command_ = "nefsim";
  std::string model_;
};

TEST_P(ManualPageTest, RunsSnippets) {
  const MarkdownPage page = read_page(GetParam());
  for (const TranslationUnit& unit : collect_translation_units(page)) {
    if (unit.has_main) {
      run_program(unit);
    }
  }
  for (const FencedCodeBlock& block : page.blocks) {
    SCOPED_TRACE(GetParam() + ":" + std::to_string(block.line));
    EXPECT_THAT(block.annotation, testing::AnyOf("", "continued", "slow"));
    if (block.language == "yaml") {
      run_model(block);
    } else if (block.language == "sh") {
      run_shell(block);
    } else {
      EXPECT_THAT(block.language, testing::AnyOf("", "text", "cpp", "cmake", "python", "json"))
          << "unsupported code block language; the block would not be tested";
    }
  }
}

TEST_P(ManualPageTest, ResolvesLinks) {
  const MarkdownPage page = read_page(GetParam());
  for (const std::string& link : page.links) {
    if (link.find("://") != std::string::npos) {
      continue;
    }
    const std::size_t fragment_offset = link.find('#');
    const auto target = fragment_offset == 0
                            ? page.file
                            : page.file.parent_path() / link.substr(0, fragment_offset);
    EXPECT_TRUE(std::filesystem::exists(target)) << link;
    if (fragment_offset != std::string::npos) {
      EXPECT_THAT(read_page(target).anchors, testing::Contains(link.substr(fragment_offset + 1)))
          << link;
    }
  }
}

std::string format_page_test_name(const testing::TestParamInfo<std::string>& file) {
  std::string name = std::filesystem::path(file.param).stem();
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Pages, ManualPageTest, testing::ValuesIn(list_manual_files()),
                         format_page_test_name);

TEST(ManualFragmentTest, CompilesAllFragments) {
  std::string source = default_snippet_includes;
  int fragment_count = 0;
  for (const std::string& file : list_manual_files()) {
    for (const TranslationUnit& unit : collect_translation_units(read_page(file))) {
      source +=
          unit.has_main ? "" : unit.format_in_namespace("page" + std::to_string(++fragment_count));
    }
  }
  ASSERT_GT(fragment_count, 0);
  const Workspace workspace;
  workspace.write("fragments.cpp", source);
  const CommandResult result = workspace.run(compile_command + "-fsyntax-only fragments.cpp");
  EXPECT_EQ(result.status, 0) << result.err;
}

} // namespace
} // namespace nef::test
