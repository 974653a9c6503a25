// Counts calls to the C allocator, which operator new, Eigen, Boost.Align and Highway all use.
#include "tests/integration/embedding/allocation_counter.hpp"

#include <atomic>
#include <cerrno>
#include <cstddef>

namespace {
constinit std::atomic<long> allocation_count{0};
} // namespace

long nef::test::get_allocation_count() { return allocation_count; }

extern "C" {

#ifdef NEFSIM_SANITIZED

// A sanitizer replaces the allocator itself, and calls this hook after each allocation.
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++allocation_count;
}

#else

// glibc exports its allocator under these names too, so that a program can wrap it.
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++allocation_count;
  return __libc_malloc(size);
}

void* calloc(std::size_t nmemb, std::size_t size) noexcept {
  ++allocation_count;
  return __libc_calloc(nmemb, size);
}

void* realloc(void* ptr, std::size_t size) noexcept {
  ++allocation_count;
  return __libc_realloc(ptr, size);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  ++allocation_count;
  return __libc_memalign(alignment, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

int posix_memalign(void** memptr, std::size_t alignment, std::size_t size) noexcept {
  *memptr = memalign(alignment, size);
  return *memptr == nullptr ? ENOMEM : 0;
}

#endif
}
