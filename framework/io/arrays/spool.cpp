#include "framework/io/arrays/spool.hpp"

#include <algorithm>
#include <fcntl.h>

namespace nef {
namespace {

constexpr std::size_t total_buffer_bytes = std::size_t{8} << 20;
constexpr std::size_t min_buffer_bytes = 4096;
constexpr std::size_t max_buffer_bytes = std::size_t{1} << 18;
constexpr std::int64_t min_extent_bytes = 1 << 16;
constexpr std::int64_t max_extent_bytes = 1 << 28;

} // namespace

std::size_t Spool::add_stream() {
  streams_.emplace_back();
  return streams_.size() - 1;
}

void Spool::append(std::size_t stream, std::string_view bytes) {
  Stream& stream_state = streams_[stream];
  const std::size_t buffer_limit =
      std::clamp(total_buffer_bytes / streams_.size(), min_buffer_bytes, max_buffer_bytes);
  if (stream_state.tail.size() + bytes.size() > buffer_limit) {
    spill(stream_state, stream_state.tail);
    stream_state.tail.clear();
  }
  if (bytes.size() >= buffer_limit) {
    spill(stream_state, bytes);
  } else {
    stream_state.tail += bytes;
  }
}

void Spool::spill(Stream& stream, std::string_view bytes) {
  if (!file_) {
    file_.emplace(FileDescriptor::create_scratch(directory_, target_));
  }
  while (!bytes.empty()) {
    if (stream.extents.empty() ||
        stream.extents.back().used_bytes == stream.extents.back().capacity) {
      stream.extents.push_back(
          {file_end_, std::clamp(stream.spilled_bytes, min_extent_bytes, max_extent_bytes)});
      file_end_ += stream.extents.back().capacity;
    }
    Extent& extent = stream.extents.back();
    const std::string_view chunk = bytes.substr(0, extent.capacity - extent.used_bytes);
    file_->seek(extent.offset + extent.used_bytes);
    file_->write(chunk);
    extent.used_bytes += std::ssize(chunk);
    stream.spilled_bytes += std::ssize(chunk);
    bytes.remove_prefix(chunk.size());
  }
}

std::int64_t Spool::size(std::size_t stream) const {
  return streams_[stream].spilled_bytes + std::ssize(streams_[stream].tail);
}

std::size_t Spool::consume(std::size_t stream, std::span<char> bytes) {
  Stream& stream_state = streams_[stream];
  if (stream_state.next_extent == stream_state.extents.size()) {
    const std::size_t count =
        stream_state.tail.copy(bytes.data(), bytes.size(), stream_state.read_offset);
    stream_state.read_offset += static_cast<std::int64_t>(count);
    return count;
  }
  const Extent& extent = stream_state.extents[stream_state.next_extent];
  bytes = bytes.first(
      std::min<std::size_t>(bytes.size(), extent.used_bytes - stream_state.read_offset));
  file_->read_at(extent.offset + stream_state.read_offset, bytes);
  stream_state.read_offset += std::ssize(bytes);
  if (stream_state.read_offset == extent.used_bytes) {
    // If the file system cannot punch holes, the space is freed when the file is closed.
    ::fallocate(file_->get_fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent.offset,
                extent.capacity);
    ++stream_state.next_extent;
    stream_state.read_offset = 0;
  }
  return bytes.size();
}

} // namespace nef
