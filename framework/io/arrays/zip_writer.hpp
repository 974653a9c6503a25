#pragma once

#include "framework/io/arrays/output_file.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace nef {

struct ZipEntry {
  std::string name; ///< UTF-8.
  std::uint64_t size = 0;
  /// Reads the next bytes into its argument, and returns their count, which is 0 only at the end.
  std::function<std::size_t(std::span<char>)> read_chunk;
};

/// Returns the directory for the scratch files of `file`: its parent directory, or the system's
/// temporary directory for a device or a pipe. Throws FileError.
std::filesystem::path get_scratch_directory(const OutputFile& file);

/// Writes an uncompressed archive, as ZIP64 where needed, without committing. Throws FileError.
void write_zip(OutputFile& file, std::span<const ZipEntry> entries);

/// Adds a comment of under 64 KiB to an archive that has none, in place. Throws FileError.
void append_zip_comment(const std::filesystem::path& path, std::string_view comment);

} // namespace nef
