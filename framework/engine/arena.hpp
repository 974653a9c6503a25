#pragma once

#include <nef/array.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace nef {

/// Requests transparent huge pages for `bytes` bytes at `start`, which should not have been
/// accessed yet. Has no effect if the range contains no aligned huge page.
void prefer_huge_pages(void* start, std::size_t bytes);

/// A bump allocator that uses huge pages after its first chunk. A step then reads a large model
/// sequentially, with few TLB misses.
class Arena {
public:
  /// Returns `count` value-initialized elements, aligned to `vector_bytes` and valid for the
  /// arena's lifetime.
  template <class T> std::span<T> allocate(Index count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::span values(static_cast<T*>(allocate_bytes(count * Index{sizeof(T)})), count);
    std::uninitialized_value_construct(values.begin(), values.end());
    return values;
  }

private:
  struct ChunkDeleter {
    void operator()(std::byte* chunk) const;
  };

  void* allocate_bytes(Index bytes);

  std::vector<std::unique_ptr<std::byte, ChunkDeleter>> chunks_;
  std::span<std::byte> unused_;
};

} // namespace nef
