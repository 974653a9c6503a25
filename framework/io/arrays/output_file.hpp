#pragma once

#include <nef/error.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

namespace nef {

/// A complete temporary file could not replace its target. The file is kept, and the message gives
/// its path.
class RenameError : public FileError {
public:
  using FileError::FileError;
};

/// Returns the regular file, existing or not, that `target` resolves to through any symbolic links.
/// Returns nullopt for a device, a pipe or an open descriptor such as /dev/stdout. Throws
/// FileError.
std::optional<std::filesystem::path> resolve_regular_file(const std::filesystem::path& target);

/// A file that replaces its target atomically, so that a killed process or a full disk leaves the
/// previous file intact. A device or a pipe is written directly. Every failure throws a FileError
/// that names the target.
class OutputFile {
public:
  /// Immediately opens a temporary file in the directory of `target`, and throws if `commit` would
  /// not be permitted to replace `target`. Construct it before computing the contents, to fail
  /// early.
  explicit OutputFile(const std::filesystem::path& target);
  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  /// Discards uncommitted data.
  ~OutputFile();

  /// Appends `bytes` through a buffer, so small writes are cheap.
  void write(std::string_view bytes);
  /// Writes the buffer to the operating system, so that the reader of a pipe receives it.
  void flush();
  /// Syncs the contents to disk and renames the file to the target. No writes may follow.
  void commit();

  const std::filesystem::path& get_target() const;
  /// Returns whether the target is a device or a pipe.
  bool is_special_file() const;
  /// Sets the byte offset of the next write. Requires `!is_special_file()`.
  void seek(std::int64_t offset);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace nef
