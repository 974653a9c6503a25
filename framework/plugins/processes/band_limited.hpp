#pragma once

#include <nef/array.hpp>

#include <complex>
#include <functional>
#include <span>

namespace nef {

/// Periodic band-limited signals, stored as splines on a coarse grid. Memory and setup time scale
/// with the harmonic count, not the step count, and each value costs 12 multiplications. The
/// relative error of each harmonic is at most 1e-8.
class BandLimitedSignals {
public:
  /// Fills `harmonics`, initially zero, with the Fourier coefficients c[1], c[2], ... of `signal`.
  /// The value at phase p is 2 Re(sum of c[j] exp(2 pi i j p)).
  using SpectrumGenerator =
      std::function<void(Index signal, std::span<std::complex<double>> harmonics)>;

  BandLimitedSignals(Index harmonic_count, Index signal_count,
                     const SpectrumGenerator& fill_spectrum);

  /// Returns the number of grid points per signal, which is approximately the stored value count.
  static Index compute_grid_size(Index harmonic_count);

  /// Writes each signal's value at `phase`, in [0, 1), to `values`.
  void evaluate(double phase, std::span<double> values) const;

private:
  Index grid_size_;
  /// Grid points x signals. The first rows are repeated at the end, to avoid wrapping indices.
  Array knots_;
};

} // namespace nef
