#include "framework/io/arrays/zip_writer.hpp"

#include "framework/io/arrays/file_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <exception>
#include <vector>

namespace nef {
namespace {

/// 1980-01-02 22:26:40 in MS-DOS format, so that equal arrays give equal files. libzip would
/// convert a time_t to the local time zone.
constexpr zip_uint16_t entry_date = (1 << 5) | 2;
constexpr zip_uint16_t entry_time = (22 << 11) | (26 << 5) | (40 / 2);

/// A libzip source. Exceptions must not propagate through libzip, so the first one is stored in
/// `failure`.
class ZipSource {
public:
  explicit ZipSource(std::exception_ptr& failure) : failure_(failure) {}
  ZipSource(const ZipSource&) = delete;
  virtual ~ZipSource() = default;

  zip_source_t* create_handle() {
    zip_source_t* source = zip_source_function_create(dispatch, this, nullptr);
    if (source == nullptr) {
      throw std::bad_alloc();
    }
    return source;
  }

protected:
  virtual zip_int64_t handle_command(zip_source_cmd_t command, std::span<char> data) = 0;

  zip_int64_t set_error(int code, int system_code) {
    zip_error_set(&error_, code, system_code);
    return -1;
  }

private:
  static zip_int64_t dispatch(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& source = *static_cast<ZipSource*>(self);
    try {
      return command == ZIP_SOURCE_ERROR
                 ? zip_error_to_data(&source.error_, data, size)
                 : source.handle_command(command, {static_cast<char*>(data), size});
    } catch (...) {
      source.failure_ = source.failure_ ? source.failure_ : std::current_exception();
      return source.set_error(ZIP_ER_WRITE, EIO);
    }
  }

  std::exception_ptr& failure_;
  zip_error_t error_{};
};

class EntrySource final : public ZipSource {
public:
  EntrySource(const ZipEntry& entry, std::exception_ptr& failure)
      : ZipSource(failure), entry_(entry) {}

private:
  zip_int64_t handle_command(zip_source_cmd_t command, std::span<char> data) override {
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_READ:
      return static_cast<zip_int64_t>(entry_.read_chunk(data));
    case ZIP_SOURCE_STAT: {
      auto* stat = reinterpret_cast<zip_stat_t*>(data.data());
      zip_stat_init(stat);
      stat->valid = ZIP_STAT_SIZE;
      stat->size = entry_.size;
      return sizeof *stat;
    }
    default:
      return 0;
    }
  }

  const ZipEntry& entry_;
};

/// A new archive, written to a File that has `write` and `seek`.
template <class File> class ArchiveSink final : public ZipSource {
public:
  ArchiveSink(File& file, std::exception_ptr& failure) : ZipSource(failure), file_(file) {}

  zip_int64_t size() const { return size_; }

private:
  zip_int64_t handle_command(zip_source_cmd_t command, std::span<char> data) override {
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
      return set_error(ZIP_ER_READ, ENOENT); // Tells libzip that no archive exists yet.
    case ZIP_SOURCE_WRITE:
      file_.write({data.data(), data.size()});
      position_ += std::ssize(data);
      size_ = std::max(size_, position_);
      return std::ssize(data);
    case ZIP_SOURCE_SEEK_WRITE:
      position_ =
          zip_source_seek_compute_offset(position_, size_, data.data(), data.size(), nullptr);
      file_.seek(position_);
      return 0;
    case ZIP_SOURCE_TELL_WRITE:
      return position_;
    default:
      return 0;
    }
  }

  File& file_;
  zip_int64_t position_ = 0;
  zip_int64_t size_ = 0;
};

bool add_stored_entry(zip_t* archive, const std::string& name, zip_source_t* source) {
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  constexpr zip_uint32_t regular_file_attributes = 0100644U << 16;
  return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, entry_time, entry_date, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX,
                                          regular_file_attributes) == 0;
}

/// Returns the size of the archive.
template <class File> std::int64_t write_archive(File& file, std::span<const ZipEntry> entries) {
  std::exception_ptr failure;
  ArchiveSink<File> sink(file, failure);
  std::deque<EntrySource> sources;
  zip_source_t* destination = sink.create_handle();
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open_from_source(destination, ZIP_CREATE, nullptr), zip_discard);
  if (!archive) {
    zip_source_free(destination);
    throw_write_error(file.get_target(), "libzip could not create the archive");
  }
  const auto add_entry = [&](const ZipEntry& entry) {
    return add_stored_entry(archive.get(), entry.name,
                            sources.emplace_back(entry, failure).create_handle());
  };
  if (std::ranges::all_of(entries, add_entry) && zip_close(archive.get()) == 0) {
    std::ignore = archive.release(); // zip_close has freed the archive.
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  if (archive) {
    throw_write_error(file.get_target(), zip_strerror(archive.get()));
  }
  return sink.size();
}

/// Writes the archive to a scratch file and copies that to `file`, because libzip seeks back to
/// write checksums and a pipe is not seekable.
void write_through_scratch(OutputFile& file, std::span<const ZipEntry> entries) {
  FileDescriptor scratch =
      FileDescriptor::create_scratch(get_scratch_directory(file), file.get_target());
  const std::int64_t size = write_archive(scratch, entries);
  std::vector<char> buffer(std::size_t{1} << 18);
  for (std::int64_t offset = 0; offset < size; offset += std::ssize(buffer)) {
    buffer.resize(std::min<std::size_t>(buffer.size(), size - offset));
    scratch.read_at(offset, buffer);
    file.write({buffer.data(), buffer.size()});
  }
}

} // namespace

std::filesystem::path get_scratch_directory(const OutputFile& file) {
  std::error_code error;
  std::filesystem::path directory =
      file.is_special_file()
          ? std::filesystem::temp_directory_path(error)
          : std::filesystem::weakly_canonical(std::filesystem::absolute(file.get_target()), error)
                .parent_path();
  if (error) {
    throw_write_error(file.get_target(),
                      "no directory is available for the scratch file: " + error.message());
  }
  return directory;
}

void write_zip(OutputFile& file, std::span<const ZipEntry> entries) {
  if (entries
          .empty()) { // libzip would write nothing, but NumPy expects an empty central directory.
    file.write("PK\5\6" + std::string(18, '\0'));
  } else if (file.is_special_file()) {
    write_through_scratch(file, entries);
  } else {
    write_archive(file, entries);
  }
}

void append_zip_comment(const std::filesystem::path& path, std::string_view comment) {
  // An archive ends with the comment's 16-bit length and then its text. The length is written
  // last, so that the archive is readable throughout. libzip would copy the whole archive.
  FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC), path);
  const std::int64_t archive_size = ::lseek(file.get_fd(), 0, SEEK_END);
  file.write(comment);
  file.seek(archive_size - 2);
  file.write(std::string{static_cast<char>(comment.size() & 0xFF),
                         static_cast<char>(comment.size() >> 8)});
  file.close();
}

} // namespace nef
