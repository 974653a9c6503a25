#include "framework/engine/arena.hpp"

#include "framework/core/aligned_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace nef {

namespace {
constexpr Index huge_page_bytes = Index{2} << 20U;
} // namespace

void prefer_huge_pages(void* start, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
}

void Arena::ChunkDeleter::operator()(std::byte* chunk) const { std::free(chunk); }

void* Arena::allocate_bytes(Index bytes) {
  constexpr Index first_chunk_bytes = Index{128} << 10U;
  bytes = round_up(bytes, vector_bytes);
  if (bytes > std::ssize(unused_)) {
    const bool uses_huge_pages = !chunks_.empty() || bytes > first_chunk_bytes;
    const Index size = uses_huge_pages
                           ? round_up(std::max(8 * bytes, huge_page_bytes), huge_page_bytes)
                           : first_chunk_bytes;
    auto* chunk = static_cast<std::byte*>(
        std::aligned_alloc(uses_huge_pages ? huge_page_bytes : vector_bytes, size));
    if (chunk == nullptr) {
      throw std::bad_alloc();
    }
    chunks_.emplace_back(chunk);
    prefer_huge_pages(chunk, size);
    unused_ = {chunk, static_cast<std::size_t>(size)};
  }
  void* allocation = unused_.data();
  unused_ = unused_.subspan(bytes);
  return allocation;
}

} // namespace nef
