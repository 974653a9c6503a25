#include "framework/io/arrays/file_descriptor.hpp"

#include "framework/io/arrays/interruptible_io.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace nef {

void throw_write_error(const std::filesystem::path& target, std::string_view cause) {
  throw FileError(fmt::format("cannot write '{}': {}", target.string(), cause));
}

FileDescriptor::FileDescriptor(int fd, std::filesystem::path target)
    : fd_(fd), target_(std::move(target)) {
  check_result(fd);
}

FileDescriptor FileDescriptor::create_scratch(const std::filesystem::path& directory,
                                              std::filesystem::path target) {
  std::string name = directory / ".nefsim-XXXXXX";
  FileDescriptor file(::mkostemp(name.data(), O_CLOEXEC), std::move(target));
  file.check_result(::unlink(name.c_str()));
  return file;
}

FileDescriptor::FileDescriptor(FileDescriptor&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)), target_(std::move(other.target_)) {}

FileDescriptor::~FileDescriptor() {
  if (fd_ >= 0) {
    ::close(fd_);
  }
}

void FileDescriptor::write(std::string_view bytes) const {
  check_result(write_interruptibly(fd_, bytes));
}

void FileDescriptor::seek(std::int64_t offset) const {
  check_result(::lseek(fd_, offset, SEEK_SET));
}

void FileDescriptor::read_at(std::int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const auto count = ::pread(fd_, bytes.data(), bytes.size(), offset);
    check_result(count);
    if (count == 0) {
      throw_write_error(target_, "the scratch file was truncated");
    }
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void FileDescriptor::close() { check_result(::close(std::exchange(fd_, -1))); }

void FileDescriptor::check_result(std::int64_t result) const {
  if (result < 0 && errno == ECANCELED) {
    throw StalledWriteError(fmt::format("'{}'", target_.string()));
  }
  if (result < 0) {
    throw_write_error(target_, errno == ENOENT ? "the parent directory does not exist"
                                               : std::generic_category().message(errno));
  }
}

} // namespace nef
