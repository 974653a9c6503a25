#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace nef {

/// Owns a file descriptor that is used to write `target`. Every failure throws a FileError that
/// names `target`.
class FileDescriptor {
public:
  /// Takes ownership of `fd`, the result of open(). Throws if `fd` is negative.
  FileDescriptor(int fd, std::filesystem::path target);
  /// Creates an unlinked file in `directory`, which the system deletes when it is closed.
  static FileDescriptor create_scratch(const std::filesystem::path& directory,
                                       std::filesystem::path target);
  FileDescriptor(FileDescriptor&& other) noexcept;
  ~FileDescriptor();

  int get_fd() const { return fd_; }
  const std::filesystem::path& get_target() const { return target_; }

  void write(std::string_view bytes) const;
  void seek(std::int64_t offset) const;
  void read_at(std::int64_t offset, std::span<char> bytes) const;
  void close();
  /// Throws if `result`, the return value of a system call, is negative.
  void check_result(std::int64_t result) const;

private:
  int fd_;
  std::filesystem::path target_;
};

[[noreturn]] void throw_write_error(const std::filesystem::path& target, std::string_view cause);

} // namespace nef
