#pragma once

#include "framework/plan/plan.hpp"

#include <span>
#include <vector>

namespace nef {

/// The maximum relative error of one rounding to float.
inline constexpr double unit_roundoff = 0x1p-24;

/// Returns whether `magnitude` is 0, or close enough to 1 that the product of two such values is a
/// normal float. The lower limit admits rounding residue such as sin(pi), which Fourier matrices
/// contain.
inline bool is_in_float_range(double magnitude) {
  return magnitude == 0 || (magnitude >= 0x1p-60 && magnitude <= 0x1p50);
}

/// Estimates the errors that single precision adds to a plan's signals, without running it.
///
/// Each signal gets a representative value and the variance of its error, and linear operations
/// propagate both, with independent errors. Ensembles are sources: their rates at a sample point.
/// So are constants and expressions. Any other source is taken to be a small signal on a large
/// offset, which is the hardest common input for a matrix of differences.
class RoundingEstimate {
public:
  /// The exclusive upper bound of the `sample` argument of the `evaluate_` functions.
  static constexpr Index sample_count = 8;

  /// `plan` must have a frame layout. Both arguments must outlive the estimate.
  explicit RoundingEstimate(const Plan& plan);

  /// These functions update the outputs of `operation` from its inputs. `is_single` is true if the
  /// operation itself rounds to float. They return false if its values exceed the float range.
  bool evaluate_neurons(const Operation& operation, std::span<const double> peak_rates,
                        bool is_single, Index sample);
  bool evaluate_map(const Operation& operation, bool is_single, Index sample);
  /// Sets the outputs of any other operation. If `needs_scale`, compiles and evaluates an
  /// Expression to get its actual values.
  void evaluate_source(const Operation& operation, bool needs_scale, Index sample);

  /// Computes the neuron currents of a NeuronOp from the estimated values of its inputs.
  std::vector<double> get_currents(const Operation& operation);
  /// These functions return the Euclidean norms of the values and of the errors in `slice`.
  double get_value_norm(const SignalSlice& slice) const;
  double get_error_norm(const SignalSlice& slice) const;

private:
  std::span<double> get_values(const SignalSlice& slice);
  std::span<double> get_variances(const SignalSlice& slice);
  SignalSlice get_full_slice(Index signal) const {
    return {.signal = signal, .size = plan_.signals[signal].size};
  }

  void evaluate_sum(const SumOp& sum);
  bool multiply_by_matrix(ConstRows weights, std::span<const double> inputs,
                          std::span<const double> variances, const SignalSlice& out);
  bool apply_transform(const TransformOp& transform, bool is_single, Index sample);
  bool evaluate_expression(const FunctionOp& function, Index sample);
  void fill_synthetic_values(const SignalSlice& out, double scale, const Owner& owner,
                             Index sample);

  const Plan& plan_;
  std::vector<double> values_;    ///< Laid out as one frame.
  std::vector<double> variances_; ///< Same layout as `values_`.
};

} // namespace nef
