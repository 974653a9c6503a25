#pragma once

#include <nef/array.hpp>

#include <bit>
#include <cstdint>
#include <span>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace nef {

/// A scope guard that sets whether denormals are flushed to zero. Without flushing, decaying filter
/// states become denormal and run many times slower.
class DenormalMode {
public:
  explicit DenormalMode(bool flush) : saved_mode_(read_mode()) {
    write_mode(flush ? saved_mode_ | flush_bits : saved_mode_ & ~flush_bits);
  }
  DenormalMode(const DenormalMode&) = delete;
  DenormalMode& operator=(const DenormalMode&) = delete;
  ~DenormalMode() { write_mode(saved_mode_); }

private:
#if defined(__SSE2__)
  static constexpr unsigned flush_bits = 0x8040; // The FTZ and DAZ bits of MXCSR.
  static unsigned read_mode() { return _mm_getcsr(); }
  static void write_mode(unsigned mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  static constexpr unsigned flush_bits = 1U << 24U;
  static unsigned read_mode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return static_cast<unsigned>(mode);
  }
  static void write_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr unsigned flush_bits = 0;
  static unsigned read_mode() { return 0; }
  static void write_mode(unsigned /*mode*/) {}
#endif

  unsigned saved_mode_;
};

/// Returns whether all `values` are finite. The loop is branch-free so that it vectorizes.
inline bool are_all_finite(std::span<const double> values) {
  constexpr std::uint64_t exponent_mask = 0x7FFULL << 52U;
  constexpr std::uint64_t exponent_unit = 1ULL << 52U;
  std::uint64_t carries = 0;
  for (const double value : values) {
    carries |= (std::bit_cast<std::uint64_t>(value) & exponent_mask) + exponent_unit;
  }
  return carries >> 63U == 0;
}

} // namespace nef
