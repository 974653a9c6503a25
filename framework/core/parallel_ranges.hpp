#pragma once

#include <nef/thread_pool.hpp>

#include <algorithm>

namespace nef {

/// Returns the number of ranges of size `length` that cover `total` elements.
inline Index count_ranges(Index total, Index length) { return (total + length - 1) / length; }

/// Calls `task(first, count)` on `pool` for ranges of at most `length` elements that cover [0,
/// `total`). A single range runs on the calling thread, so that `task` can use the pool.
template <class Task>
void for_each_range(ThreadPool& pool, Index total, Index length, const Task& task) {
  if (total > length) {
    pool.for_each(count_ranges(total, length), [&](Index range) {
      task(range * length, std::min(length, total - range * length));
    });
  } else if (total > 0) {
    task(Index{0}, total);
  }
}

} // namespace nef
