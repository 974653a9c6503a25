#include <nef/random.hpp>

#include "framework/core/random_kernels.hpp"

#include <Random123/threefry.h>

#include <algorithm>

namespace nef {
namespace {

using Key = std::array<std::uint64_t, 2>;
using Words = const std::uint32_t*;

constexpr Index block_words = simd::RandomBlocks::words_per_block;
constexpr Index chunk_words = 1024;

/// The domain separation tag of each kind of key derivation.
enum class Derivation : std::uint64_t { seed, step, number, name_length, name_text };

Key derive_key(const Key& key, Derivation kind, std::uint64_t value) {
  const auto result =
      r123::Threefry2x64()({{value, static_cast<std::uint64_t>(kind)}}, {{key[0], key[1]}});
  return {result.v[0], result.v[1]};
}

/// Returns the key from which a stream's children are derived.
Key derive_parent_key(const Key& key, std::uint64_t step) {
  return step == 0 ? key : derive_key(key, Derivation::step, step);
}

/// Calls `consume_words(words, first, count)` on chunks of `total` values, each of which uses
/// `WordsPerValue` words, and advances `position` past them. The consumer may read beyond `count`,
/// up to the chunk size, but those words are unspecified.
template <Index WordsPerValue, class Consumer>
void draw_words(const Key& key, std::uint64_t step, std::uint64_t& position, Index total,
                Consumer consume_words) {
  simd::RandomBlocks blocks{
      .key = {static_cast<std::uint32_t>(key[0]), static_cast<std::uint32_t>(key[0] >> 32),
              static_cast<std::uint32_t>(key[1]), static_cast<std::uint32_t>(key[1] >> 32)},
      .step = step};
  alignas(64) std::array<std::uint32_t, chunk_words + 16> words;
  for (Index first = 0; first < total;) {
    const auto skipped_words = static_cast<Index>(position % block_words);
    const Index count = std::min(total - first, (chunk_words - skipped_words) / WordsPerValue);
    blocks.first = position / block_words;
    blocks.count = (skipped_words + count * WordsPerValue + block_words - 1) / block_words;
    // For more than 2 blocks, a full SIMD vector is faster than a scalar remainder loop.
    if (blocks.count > 2) {
      blocks.count = (blocks.count + 15) / 16 * 16;
    }
    simd::generate_words(blocks, words.data());
    consume_words(words.data() + skipped_words, first, count);
    position += static_cast<std::uint64_t>(count * WordsPerValue);
    first += count;
  }
}

template <class T> auto make_coarse_writer(std::span<T> values) {
  return [values](Words words, Index first, Index count) {
    for (Index i = 0; i < count; ++i) {
      values[first + i] = static_cast<T>(static_cast<std::int32_t>(words[i] >> 8)) * T{0x1p-24};
    }
  };
}

} // namespace

Random::Random(std::uint64_t seed) : key_(derive_key({}, Derivation::seed, seed)) {}

Random Random::child(std::string_view name) const {
  Random result = *this;
  result.key_ = derive_key(derive_parent_key(key_, step_), Derivation::name_length, name.size());
  for (std::size_t first = 0; first < name.size(); first += sizeof(std::uint64_t)) {
    std::uint64_t packed_bytes = 0;
    for (const char character : name.substr(first, sizeof(packed_bytes))) {
      packed_bytes = packed_bytes << 8 | static_cast<unsigned char>(character);
    }
    result.key_ = derive_key(result.key_, Derivation::name_text, packed_bytes);
  }
  result.step_ = result.position_ = 0;
  return result;
}

Random Random::child(std::uint64_t number) const {
  Random result = *this;
  result.key_ = derive_key(derive_parent_key(key_, step_), Derivation::number, number);
  result.step_ = result.position_ = 0;
  return result;
}

Random Random::at_step(Index step) const {
  Random result = *this;
  result.key_ = derive_parent_key(key_, step_);
  // The top bit distinguishes step 0 from a stream without a step.
  result.step_ = static_cast<std::uint64_t>(step) ^ std::uint64_t{1} << 63;
  result.position_ = 0;
  return result;
}

double Random::uniform() {
  double value = 0;
  fill_uniform({&value, 1});
  return value;
}

void Random::fill_uniform(std::span<double> values) {
  draw_words<2>(
      key_, step_, position_, std::ssize(values), [&](Words words, Index first, Index count) {
        for (Index i = 0; i < count; ++i) {
          const std::uint64_t bits = std::uint64_t{words[2 * i + 1]} << 32 | words[2 * i];
          values[first + i] = static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
        }
      });
}

void Random::fill_coarse_uniform(std::span<float> values) {
  draw_words<1>(key_, step_, position_, std::ssize(values), make_coarse_writer(values));
}

void Random::fill_coarse_uniform(std::span<double> values) {
  draw_words<1>(key_, step_, position_, std::ssize(values), make_coarse_writer(values));
}

double Random::normal() {
  double value = 0;
  fill_normal({&value, 1});
  return value;
}

void Random::fill_normal(std::span<double> values) {
  const Index size = std::ssize(values);
  draw_words<2>(key_, step_, position_, (size + 1) / 2,
                [&](Words words, Index first, Index pair_count) {
                  alignas(64) std::array<double, chunk_words> normals;
                  simd::convert_words_to_normals(words, pair_count, normals.data());
                  std::copy_n(normals.begin(), std::min(2 * pair_count, size - 2 * first),
                              &values[2 * first]);
                });
}

Index Random::below(Index count) { return static_cast<Index>(uniform() * count); }

} // namespace nef
