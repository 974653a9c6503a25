#include "framework/core/random_kernels.hpp"

#include <Random123/threefry.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/core/random_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/core/simd_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// Generates the words of `blocks`. Threefry uses only addition, rotation and XOR, so the compiler
/// vectorizes the loop over blocks.
HWY_FLATTEN void generate_threefry_words(const RandomBlocks& blocks,
                                         std::uint32_t* HWY_RESTRICT words) {
  const threefry4x32_key_t key{{blocks.key[0], blocks.key[1], blocks.key[2], blocks.key[3]}};
  const auto step_low = static_cast<std::uint32_t>(blocks.step);
  const auto step_high = static_cast<std::uint32_t>(blocks.step >> 32);
  const auto first_low = static_cast<std::uint32_t>(blocks.first);
  const auto first_high = static_cast<std::uint32_t>(blocks.first >> 32);
  const auto count = static_cast<int>(blocks.count);
  for (int block = 0; block < count; ++block) {
    const std::uint32_t low = first_low + static_cast<std::uint32_t>(block);
    const std::uint32_t high = first_high + (low < first_low ? 1 : 0);
    const auto result = r123::Threefry4x32()({{low, high, step_low, step_high}}, key);
    for (Index word = 0; word < RandomBlocks::words_per_block; ++word) {
      words[block * RandomBlocks::words_per_block + word] = result.v[word];
    }
  }
}

/// Returns the low 52 bits of each lane as a fraction in [0, 1).
HWY_INLINE Vec<double> to_unit_fraction(Vec<std::uint64_t> bits) {
  const auto one = broadcast<double>(1);
  return hn::Or(hn::BitCast(Tag<double>(), bits), one) - one;
}

/// Applies the Box-Muller transform. 40 bits determine the radius, which is at most about 7.4, and
/// 24 bits the angle.
void apply_box_muller(const std::uint32_t* words, Index pair_count, double* normals) {
  constexpr Index lane_count = lanes<double>;
  for (Index first = 0; first < pair_count; first += lane_count) {
    std::array<std::uint64_t, lane_count> packed_words{};
    for (Index lane = 0; lane < lane_count; ++lane) {
      const std::uint32_t* pair = words + 2 * (first + lane);
      packed_words[lane] = std::uint64_t{pair[1]} << 32 | pair[0];
    }
    const auto bits = load(packed_words.data());
    const auto radius_uniform =
        broadcast<double>(1) - to_unit_fraction(hn::ShiftLeft<12>(hn::ShiftRight<24>(bits)));
    const auto angle_fraction = to_unit_fraction(hn::ShiftRight<12>(hn::ShiftLeft<40>(bits)));
    const auto point =
        to_cartesian(hn::Sqrt(broadcast<double>(2) * compute_negative_log<double>(radius_uniform)),
                     angle_fraction);
    hn::StoreInterleaved2(point.x, point.y, Tag<double>(), normals + 2 * first);
  }
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef::simd {

HWY_EXPORT(generate_threefry_words);
HWY_EXPORT(apply_box_muller);

void generate_words(const RandomBlocks& blocks, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(generate_threefry_words)(blocks, words);
}

void convert_words_to_normals(const std::uint32_t* words, Index pair_count, double* normals) {
  HWY_DYNAMIC_DISPATCH(apply_box_muller)(words, pair_count, normals);
}

} // namespace nef::simd
#endif
