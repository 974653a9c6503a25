#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace nef::test {

inline std::string read_file_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

struct CommandResult {
  int status = 0; ///< The exit status, or 128 + N after signal N.
  std::string out{};
  std::string err{};
};

/// A temporary directory, in which scripts run with the built `nefsim` on PATH.
class Workspace {
public:
  Workspace() {
    std::string pattern = std::filesystem::temp_directory_path() / "nefsim-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw std::runtime_error("cannot create directory " + pattern);
    }
    root_ = pattern;
    std::filesystem::create_directory(get_path());
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  std::filesystem::path get_path(const std::string& name = {}) const {
    return root_ / "files" / name;
  }
  void write(const std::string& name, const std::string& text) const {
    std::ofstream(get_path(name), std::ios::binary) << text;
  }
  std::string read(const std::string& name) const { return read_file_text(get_path(name)); }

  /// Runs a Bash script, such as "nefsim run model.yaml". $TOP is the repository root.
  CommandResult run(const std::string& script) const {
    const std::filesystem::path binary_directory =
        std::filesystem::read_symlink("/proc/self/exe").parent_path();
    std::ofstream(root_ / "script")
        << "TOP=$PWD; PATH=" << binary_directory << ":$PATH; cd " << get_path()
        << "; set -o pipefail; exec >../out 2>../err </dev/null\n"
        << script << "\n";
    const int status = std::system(("bash '" + (root_ / "script").string() + "'").c_str());
    return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            .out = read_file_text(root_ / "out"),
            .err = read_file_text(root_ / "err")};
  }

private:
  std::filesystem::path root_;
};

} // namespace nef::test
