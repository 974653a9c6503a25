#pragma once

#include "framework/io/arrays/file_descriptor.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace nef {

/// Append-only byte streams that share one scratch file once they exceed their memory buffers.
class Spool {
public:
  Spool(std::filesystem::path directory, std::filesystem::path target)
      : directory_(std::move(directory)), target_(std::move(target)) {}

  std::size_t add_stream();
  void append(std::size_t stream, std::string_view bytes);
  std::int64_t size(std::size_t stream) const;
  /// Reads the next unread bytes of `stream` into `bytes`, and frees their disk space. Returns the
  /// number of bytes read, which may be less than `bytes.size()` and is 0 only at the end.
  std::size_t consume(std::size_t stream, std::span<char> bytes);

private:
  /// A byte range of the scratch file. Capacities grow geometrically, to keep the extent count low.
  /// Unwritten ranges are sparse, and use no disk space.
  struct Extent {
    std::int64_t offset = 0;
    std::int64_t capacity = 0;
    std::int64_t used_bytes = 0;
  };
  struct Stream {
    std::vector<Extent> extents{};
    std::int64_t spilled_bytes = 0;
    std::string tail{};
    std::size_t next_extent = 0;  ///< The extent being read, or `extents.size()` for `tail`.
    std::int64_t read_offset = 0; ///< The byte offset within that extent or `tail`.
  };

  void spill(Stream& stream, std::string_view bytes);

  std::filesystem::path directory_;
  std::filesystem::path target_;
  std::optional<FileDescriptor> file_;
  std::int64_t file_end_ = 0;
  std::vector<Stream> streams_;
};

} // namespace nef
