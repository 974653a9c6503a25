#pragma once

#include <nef/array.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <vector>

namespace nef {

inline constexpr Index vector_bytes = 64;

template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, vector_bytes>>;

/// Returns the smallest multiple of `multiple` that is at least `size`.
constexpr Index round_up(Index size, Index multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

} // namespace nef
