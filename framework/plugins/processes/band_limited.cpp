#include "framework/plugins/processes/band_limited.hpp"

#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace nef {
namespace {

// The relative amplitude of a harmonic's strongest alias is (oversampling - 1)^-spline_tap_count.
constexpr Index spline_tap_count = 12;
constexpr Index oversampling = 6;

using SplineWeights = std::array<double, spline_tap_count>;

/// Computes the polynomial coefficients of the uniform B-spline, indexed [power][tap]. The variable
/// is the fractional position within a grid cell.
constexpr std::array<SplineWeights, spline_tap_count> compute_spline_coefficients() {
  std::array<SplineWeights, spline_tap_count> coefficients{};
  coefficients[0][0] = 1;
  for (Index degree = 1; degree < spline_tap_count; ++degree) {
    const auto lower_degree = coefficients;
    const auto get_coefficient = [&lower_degree](Index power, Index tap) {
      return power < 0 || tap < 0 ? 0.0 : lower_degree[power][tap];
    };
    for (Index power = 0; power <= degree; ++power) {
      for (Index tap = 0; tap <= degree; ++tap) {
        const double rising =
            (degree - tap) * get_coefficient(power, tap - 1) + get_coefficient(power - 1, tap - 1);
        const double falling =
            (tap + 1) * get_coefficient(power, tap) - get_coefficient(power - 1, tap);
        coefficients[power][tap] = (rising + falling) / degree;
      }
    }
  }
  return coefficients;
}

SplineWeights compute_spline_weights(double position) {
  static constexpr auto coefficients = compute_spline_coefficients();
  SplineWeights weights = coefficients.back();
  for (Index power = spline_tap_count - 2; power >= 0; --power) {
    for (Index tap = 0; tap < spline_tap_count; ++tap) {
      weights[tap] = weights[tap] * position + coefficients[power][tap];
    }
  }
  return weights;
}

/// Writes the weighted sum of `spline_tap_count` rows to `out`. Compilers vectorize the loop only
/// if `out` is `__restrict`.
void sum_weighted_rows(const SplineWeights& weights, const double* rows, Index column_count,
                       double* __restrict out) {
  for (Index col = 0; col < column_count; ++col) {
    double sum = 0;
    for (Index tap = 0; tap < spline_tap_count; ++tap) {
      sum += weights[tap] * rows[tap * column_count + col];
    }
    out[col] = sum;
  }
}

/// Computes, for each harmonic, the factor that cancels the spline's attenuation and phase shift.
std::vector<std::complex<double>> compute_spline_corrections(Index harmonic_count,
                                                             Index grid_size) {
  std::vector<std::complex<double>> corrections;
  for (Index harmonic = 1; harmonic <= harmonic_count; ++harmonic) {
    const double angle = std::numbers::pi * harmonic / grid_size;
    corrections.push_back(std::polar(std::pow(angle / std::sin(angle), spline_tap_count),
                                     -angle * (spline_tap_count - 2)));
  }
  return corrections;
}

} // namespace

Index BandLimitedSignals::compute_grid_size(Index harmonic_count) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(oversampling * harmonic_count)));
}

BandLimitedSignals::BandLimitedSignals(Index harmonic_count, Index signal_count,
                                       const SpectrumGenerator& fill_spectrum)
    : grid_size_(compute_grid_size(harmonic_count)),
      knots_(Array::zeros({grid_size_ + spline_tap_count, signal_count})) {
  using Fft = Eigen::FFT<double>;
  Fft fft(Fft::impl_type(), Fft::Unscaled);
  const auto corrections = compute_spline_corrections(harmonic_count, grid_size_);
  std::vector<std::complex<double>> bins(grid_size_ / 2 + 1);
  const auto harmonic_bins = std::span(bins).subspan(1, harmonic_count);
  std::vector<double> column(grid_size_);
  const Rows knots = knots_.edit_matrix();
  for (Index signal = 0; signal < signal_count; ++signal) {
    std::ranges::fill(harmonic_bins, 0.0);
    fill_spectrum(signal, harmonic_bins);
    std::ranges::transform(harmonic_bins, corrections, harmonic_bins.begin(), std::multiplies());
    fft.inv(column.data(), bins.data(), grid_size_);
    for (Index row = 0; row < knots.rows; ++row) {
      knots(row, signal) = column[row & (grid_size_ - 1)];
    }
  }
}

void BandLimitedSignals::evaluate(double phase, std::span<double> values) const {
  const double position = phase * grid_size_;
  const auto cell = static_cast<Index>(position);
  const Index signal_count = std::ssize(values);
  sum_weighted_rows(compute_spline_weights(position - cell),
                    knots_.values().data() + cell * signal_count, signal_count, values.data());
}

} // namespace nef
