#include "framework/frontends/cli/output_paths.hpp"

#include "framework/frontends/cli/console.hpp"
#include "framework/io/arrays/file_descriptor.hpp"
#include "framework/io/arrays/npz_reader.hpp"
#include "framework/io/arrays/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

namespace nef::cli {
namespace {

namespace fs = std::filesystem;

/// Returns whether both paths resolve to the same file, following links. The file need not exist.
bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored_error;
  const auto resolve_path = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path), ignored_error);
  };
  return first == second || fs::equivalent(first, second, ignored_error) ||
         (!resolve_path(first).empty() && resolve_path(first) == resolve_path(second));
}

void require_writable(const NamedFile& output) {
  if (is_standard_output(output.path)) {
    return;
  }
  try {
    // Opening and closing a FIFO would signal end-of-file to its reader.
    if (std::error_code ignored_error; !fs::is_fifo(output.path, ignored_error)) {
      const OutputFile test_file(output.path);
    } else if (::access(output.path.c_str(), W_OK) < 0) {
      throw_write_error(output.path, "the pipe is not writable");
    }
  } catch (const FileError& error) {
    throw ModelError(ErrorCode::invalid_output,
                     fmt::format("{}: {}", output.argument, error.what()));
  }
}

/// Returns whether `path` is a run checkpoint, a training checkpoint or a weights file, regardless
/// of its extension.
bool is_checkpoint(const fs::path& path) {
  try {
    return fs::is_regular_file(path) &&
           std::ranges::contains(NpzReader(path).get_names(), "meta/version");
  } catch (const ModelError&) {
    return false;
  }
}

void check_not_checkpoint(const NamedFile& output) {
  const bool writes_checkpoint = output.argument == "--save" || output.argument == "--weights";
  if (!writes_checkpoint && !is_standard_output(output.path) && is_checkpoint(output.path)) {
    throw ModelError(ErrorCode::invalid_output,
                     fmt::format("{} '{}' would overwrite a checkpoint or weights file; choose "
                                 "another path, or remove the file",
                                 output.argument, output.path.string()));
  }
}

} // namespace

std::string get_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& character : extension) {
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return extension;
}

void check_report_extension(const fs::path& report_path) {
  if (!report_path.empty() && !is_standard_output(report_path) &&
      get_extension(report_path) != ".html") {
    throw ModelError(ErrorCode::invalid_output,
                     fmt::format("--report must end in .html, not '{}'", report_path.string()));
  }
}

void reject_overwrite(const NamedFile& output, const std::vector<NamedFile>& other_files) {
  for (const NamedFile& other : other_files) {
    if (!output.path.empty() && !other.path.empty() && is_same_file(output.path, other.path)) {
      throw ModelError(ErrorCode::invalid_output,
                       fmt::format("{} '{}' is the same file as {}; choose another path",
                                   output.argument, output.path.string(), other.argument));
    }
  }
}

void check_outputs(const std::vector<NamedFile>& outputs, const std::vector<NamedFile>& inputs) {
  std::vector<NamedFile> used_files = inputs;
  for (const NamedFile& output : outputs) {
    if (!output.path.empty()) {
      reject_overwrite(output, used_files);
      require_writable(output);
      check_not_checkpoint(output);
      used_files.push_back(output);
    }
  }
}

void write_text(const fs::path& path, std::string_view text) {
  if (is_standard_output(path)) {
    print(text);
    return;
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
}

} // namespace nef::cli
