#include "framework/io/arrays/output_file.hpp"

#include "framework/io/arrays/file_descriptor.hpp"
#include "framework/io/arrays/interruptible_io.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fcntl.h>
#include <optional>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace nef {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = std::size_t{1} << 18;

bool has_attribute(const fs::path& path, std::uint64_t attribute) {
  struct statx status{};
  return ::statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & attribute) != 0;
}

/// Calls resolve_regular_file, and throws FileError if a rename onto the result would fail.
std::optional<fs::path> resolve_replaceable_file(const fs::path& target) {
  std::optional<fs::path> file = resolve_regular_file(target);
  if (!file) {
    return file;
  }
  if (has_attribute(file->parent_path(), STATX_ATTR_APPEND)) {
    throw_write_error(target, "the parent directory is append-only");
  }
  if (has_attribute(*file, STATX_ATTR_MOUNT_ROOT)) {
    throw_write_error(
        target, "the file is a mount point, which cannot be replaced; mount the parent directory");
  }
  // rmdir never removes a regular file, but Linux applies rename's permission checks before it
  // reports ENOTDIR.
  if (::rmdir(file->c_str()) < 0 && errno == EPERM) {
    throw_write_error(target, "replacement is not permitted: the file is immutable or append-only, "
                              "or is another user's file in a sticky directory");
  }
  return file;
}

fs::path make_temporary_path(const fs::path& file) {
  std::random_device entropy;
  return file.parent_path() / fmt::format(".nefsim-{:08x}{:08x}.tmp", entropy(), entropy());
}

/// Makes a rename in `directory` durable. Errors are ignored: some file systems do not support
/// this, and the file is complete either way.
void sync_directory(const fs::path& directory) {
  if (const int fd = ::open(directory.c_str(), O_RDONLY | O_CLOEXEC); fd >= 0) {
    ::fsync(fd);
    ::close(fd);
  }
}

} // namespace

std::optional<fs::path> resolve_regular_file(const fs::path& target) {
  try {
    const fs::file_status status = fs::status(target);
    if (fs::is_directory(status) || !target.has_filename()) {
      throw_write_error(target, "the path names a directory, expected a file");
    }
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      return std::nullopt;
    }
    fs::path path = fs::absolute(target);
    for (; fs::is_symlink(path); path = path.parent_path() / fs::read_symlink(path)) {
      if (fs::canonical(path.parent_path()).string().starts_with("/proc/")) {
        return std::nullopt;
      }
    }
    return path;
  } catch (const fs::filesystem_error& error) {
    throw_write_error(target, error.code().message());
  }
}

struct OutputFile::State {
  std::optional<fs::path> destination;
  fs::path temporary_path;
  FileDescriptor file;
  std::string buffer;
  bool has_failed = false;

  explicit State(const fs::path& target)
      : destination(resolve_replaceable_file(target)),
        temporary_path(destination ? make_temporary_path(*destination) : fs::path()),
        file(destination
                 ? ::open(temporary_path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666)
                 : open_interruptibly(target),
             target) {}

  ~State() {
    if (!temporary_path.empty()) {
      ::unlink(temporary_path.c_str());
    }
  }

  /// Writes `bytes`. After one failure every write throws, so that a file with a gap is never
  /// committed, even if disk space becomes available.
  void write(std::string_view bytes) {
    if (has_failed) {
      throw_write_error(file.get_target(), "an earlier write to the file failed");
    }
    has_failed = true;
    file.write(bytes);
    has_failed = false;
  }
};

OutputFile::OutputFile(const fs::path& target) : state_(std::make_unique<State>(target)) {
  struct stat existing_status{};
  if (!is_special_file() && ::stat(target.c_str(), &existing_status) == 0) {
    state_->file.check_result(::access(target.c_str(), W_OK));
    // Errors are ignored: not every file system supports permission bits.
    ::fchmod(state_->file.get_fd(), existing_status.st_mode & 0777);
  }
}

OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  if (state_->buffer.size() + bytes.size() > buffer_bytes) {
    flush();
  }
  if (bytes.size() >= buffer_bytes) {
    state_->write(bytes);
  } else {
    state_->buffer += bytes;
  }
}

void OutputFile::flush() {
  state_->write(state_->buffer);
  state_->buffer.clear();
}

void OutputFile::commit() {
  flush();
  FileDescriptor& file = state_->file;
  if (is_special_file()) {
    file.close();
    return;
  }
  file.check_result(::fsync(file.get_fd()));
  file.close();
  const fs::path temporary = std::exchange(state_->temporary_path, {});
  if (::rename(temporary.c_str(), state_->destination->c_str()) < 0) {
    if (errno == ENOENT) { // The temporary file or its directory has been moved or deleted.
      throw_write_error(get_target(), fmt::format("the temporary file '{}' no longer exists",
                                                  temporary.string()));
    }
    const std::string cause = std::generic_category().message(errno);
    throw RenameError(fmt::format("cannot replace '{}': {}; the complete output is in '{}'",
                                  get_target().string(), cause, temporary.string()));
  }
  sync_directory(state_->destination->parent_path());
}

const fs::path& OutputFile::get_target() const { return state_->file.get_target(); }

bool OutputFile::is_special_file() const { return !state_->destination; }

void OutputFile::seek(std::int64_t offset) {
  flush();
  state_->file.seek(offset);
}

} // namespace nef
