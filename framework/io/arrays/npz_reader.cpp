#include "framework/io/arrays/npz_reader.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/arrays/npy.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>

namespace nef {
namespace {

constexpr std::string_view suffix = ".npy";
/// The maximum compression ratio of Deflate.
constexpr std::uint64_t max_compression_ratio = 1032;

[[noreturn]] void reject_corrupt_archive(std::string_view cause) {
  throw ModelError(
      ErrorCode::invalid_file,
      fmt::format("the archive is truncated or corrupt ({}); copy or save the file again", cause));
}

zip_t* open_archive(const std::filesystem::path& file) {
  int code = 0;
  zip_t* archive = zip_open(file.c_str(), ZIP_RDONLY, &code);
  if (archive == nullptr) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    reject_corrupt_archive(cause);
  }
  return archive;
}

/// Returns the uncompressed size of entry `index`. Throws ModelError if the compression method is
/// unsupported, or the size is impossible for an archive of `file_bytes`.
std::uint64_t get_validated_entry_size(zip_t* archive, std::uint64_t index,
                                       std::uint64_t file_bytes) {
  zip_stat_t entry;
  if (zip_stat_index(archive, index, 0, &entry) != 0) {
    reject_corrupt_archive(zip_strerror(archive));
  }
  const bool is_stored = entry.comp_method == ZIP_CM_STORE;
  if (!is_stored && entry.comp_method != ZIP_CM_DEFLATE) {
    throw ModelError(ErrorCode::unsupported,
                     fmt::format("ZIP compression method {} is not supported, expected store or "
                                 "deflate; save the archive with numpy.savez_compressed",
                                 entry.comp_method));
  }
  if (entry.comp_size > file_bytes ||
      entry.size / (is_stored ? 1 : max_compression_ratio) > entry.comp_size) {
    reject_corrupt_archive("an entry declares more data than the file contains");
  }
  return entry.size;
}

/// Calls `parse` on an entry of `size` bytes, and verifies the checksum if `parse` reads them all.
template <class Parse>
void parse_entry(zip_t* archive, std::uint64_t index, std::uint64_t size, const Parse& parse) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen_index(archive, index, 0),
                                                                zip_fclose);
  if (!entry) {
    reject_corrupt_archive(zip_strerror(archive));
  }
  std::uint64_t bytes_read = 0;
  const auto expect_bytes = [&](std::span<char> buffer, Index expected) {
    const zip_int64_t count = zip_fread(entry.get(), buffer.data(), buffer.size());
    if (count != expected) {
      reject_corrupt_archive(count < 0 ? zip_file_strerror(entry.get())
                                       : "an entry's length differs from its declared size");
    }
    bytes_read += count;
  };
  parse([&](std::span<char> bytes) { expect_bytes(bytes, std::ssize(bytes)); }, size);
  if (bytes_read == size) {
    char extra_byte = 0;
    expect_bytes({&extra_byte, 1}, 0); // libzip compares the checksum only on reaching the end.
  }
}

/// The fields of an entry's local header that locate its data.
struct LocalHeader {
  std::string name{}; ///< Empty if there is no header at the offset.
  std::uint64_t data_offset = 0;
};

LocalHeader read_local_header(std::ifstream& stream, std::uint64_t offset) {
  std::array<char, 30> fields{};
  stream.clear();
  stream.seekg(static_cast<std::streamoff>(offset)).read(fields.data(), fields.size());
  if (!std::string_view(fields.data(), fields.size()).starts_with("PK\3\4")) {
    return {};
  }
  const auto get_length = [&](std::size_t index) -> std::size_t {
    return static_cast<unsigned char>(fields[index]) +
           256U * static_cast<unsigned char>(fields[index + 1]);
  };
  std::string name(get_length(26), '\0');
  stream.read(name.data(), std::ssize(name));
  return {name, offset + fields.size() + name.size() + get_length(28)};
}

/// Checksums cover data but not names, so each name must match its copy in the local header.
/// ZIP_CHECKCONS checks that too, but rejects the data descriptors that Info-ZIP writes to a pipe.
void check_local_names(zip_t* archive, const std::filesystem::path& file) {
  std::multimap<std::string, std::uint64_t> compressed_sizes;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive, index, ZIP_FL_ENC_RAW, &entry) != 0) {
      reject_corrupt_archive(zip_strerror(archive));
    }
    compressed_sizes.emplace(entry.name, entry.comp_size);
  }
  std::ifstream stream(file, std::ios::binary);
  std::uint64_t offset = 0;
  const auto skip_entry = [&](std::uint64_t descriptor_size) {
    const LocalHeader header = read_local_header(stream, offset + descriptor_size);
    const auto entry = compressed_sizes.extract(header.name);
    offset = entry ? header.data_offset + entry.mapped() : offset;
    return !entry.empty();
  };
  // A data descriptor is optional, has an optional signature, and has 32-bit or 64-bit sizes.
  constexpr std::array<std::uint64_t, 5> descriptor_sizes{0, 12, 16, 20, 24};
  while (!compressed_sizes.empty()) {
    if (!std::ranges::any_of(descriptor_sizes, skip_entry)) {
      reject_corrupt_archive("the entries do not match the central directory");
    }
  }
}

} // namespace

NpzReader::NpzReader(const std::filesystem::path& file)
    : archive_(open_archive(file), zip_discard), file_bytes_(std::filesystem::file_size(file)) {
  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    const char* entry = zip_get_name(archive_.get(), index, ZIP_FL_ENC_GUESS);
    if (entry == nullptr) {
      reject_corrupt_archive(zip_strerror(archive_.get()));
    }
    std::string_view name = entry;
    if (name.ends_with(suffix)) {
      name.remove_suffix(suffix.size());
      if (!entries_.emplace(name, index).second) {
        reject_corrupt_archive(fmt::format("two arrays are named '{}'", make_excerpt(name)));
      }
    }
  }
  check_local_names(archive_.get(), file);
  if (count > 0 && entries_.empty()) {
    throw ModelError(ErrorCode::invalid_file,
                     "the archive contains no NPY arrays; save a spreadsheet as CSV");
  }
}

std::vector<std::string> NpzReader::get_names() const {
  return std::views::keys(entries_) | std::ranges::to<std::vector>();
}

Array NpzReader::read(std::string_view name) const {
  Array array;
  read_entry(name,
             [&](const ReadBytes& source, std::uint64_t size) { array = read_npy(source, size); });
  return array;
}

Shape NpzReader::read_shape(std::string_view name) const {
  Shape shape;
  read_entry(name, [&](const ReadBytes& source, std::uint64_t size) {
    shape = read_npy_shape(source, size);
  });
  return shape;
}

void NpzReader::read_rows(std::string_view name, const ConsumeRows& consume) const {
  read_entry(name, [&](const ReadBytes& source, std::uint64_t size) {
    read_npy_rows(source, size, consume);
  });
}

std::string NpzReader::get_comment() const {
  const char* comment = zip_get_archive_comment(archive_.get(), nullptr, ZIP_FL_ENC_RAW);
  return comment == nullptr ? "" : comment;
}

void NpzReader::read_entry(std::string_view name, const ParseEntry& parse) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) {
    throw ModelError(ErrorCode::unknown_name,
                     fmt::format("the archive has no array '{}'; {}", make_excerpt(name),
                                 format_suggestion(name, get_names())));
  }
  try {
    parse_entry(archive_.get(), found->second,
                get_validated_entry_size(archive_.get(), found->second, file_bytes_), parse);
  } catch (const ModelError& error) {
    throw ModelError(error.code(), fmt::format("array '{}': {}", make_excerpt(name),
                                               error.faults().front().message));
  }
}

} // namespace nef
