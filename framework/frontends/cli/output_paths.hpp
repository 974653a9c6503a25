#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nef::cli {

/// A path and the argument that specifies it. `path` is empty if the argument was omitted.
struct NamedFile {
  std::string argument{}; ///< For messages: "--out", "the model file".
  std::filesystem::path path{};
};

inline bool is_standard_output(const std::filesystem::path& path) { return path == "-"; }

/// Returns the extension of `path` in lower case, including the dot.
std::string get_extension(const std::filesystem::path& path);

/// Throws ModelError unless `report_path` is empty, is "-", or ends in .html.
void check_report_extension(const std::filesystem::path& report_path);

/// Throws ModelError if `output` resolves to the same file as one of `other_files`.
void reject_overwrite(const NamedFile& output, const std::vector<NamedFile>& other_files);

/// Validates `outputs` before a command starts work, leaving the file system unchanged. Throws
/// ModelError if an output is not writable, is an input or another output, or would overwrite a
/// checkpoint (which only --save and --weights may do).
void check_outputs(const std::vector<NamedFile>& outputs, const std::vector<NamedFile>& inputs);

/// Atomically replaces `path` with `text`, or prints `text` if `path` is "-". Throws FileError.
void write_text(const std::filesystem::path& path, std::string_view text);

} // namespace nef::cli
