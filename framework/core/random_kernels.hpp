#pragma once

#include <nef/array.hpp>

#include <array>
#include <cstdint>

namespace nef::simd {

/// A range of the Threefry4x32 blocks that form a Random stream. The counter is the step and the
/// block index.
struct RandomBlocks {
  static constexpr Index words_per_block = 4;

  std::array<std::uint32_t, 4> key{};
  std::uint64_t step = 0;
  std::uint64_t first = 0;
  Index count = 0;
};

/// Writes `blocks.count * RandomBlocks::words_per_block` random words to `words`.
void generate_words(const RandomBlocks& blocks, std::uint32_t* words);

/// Converts each pair of `words` to two standard normal samples. It processes full SIMD vectors, so
/// both arrays need capacity for `pair_count` rounded up to a multiple of 8.
void convert_words_to_normals(const std::uint32_t* words, Index pair_count, double* normals);

} // namespace nef::simd
