#pragma once

#include <nef/eigen.hpp>
#include <nef/simulation.hpp>

namespace nef {

/// A Simulation with Eigen inputs and outputs. Returned views are valid until the next step, reset
/// or `clear_probes`.
class Simulator : public Simulation {
public:
  using Simulation::Simulation;

  /// Sets an External node of size 1. Throws like Simulation::set_values.
  void set(const Node& input, double value) { set_values(input, {&value, 1}); }
  /// Sets an External node to the vector `value`. It does not allocate, unless `value` is an
  /// unevaluated expression of dynamic size. Throws like Simulation::set_values.
  template <class Derived> void set(const Node& input, const Eigen::DenseBase<Derived>& value) {
    const Eigen::Ref<const Eigen::Matrix<double, Derived::SizeAtCompileTime, 1>> plain(value);
    set_values(input, {plain.data(), static_cast<std::size_t>(plain.size())});
  }

  /// Returns the probe's value at the last step. See Simulation::latest.
  VectorView output(const Probe& probe) const { return as_vector(latest(probe)); }
  /// Returns the recorded samples, samples x probe size. See Simulation::samples.
  MatrixView data(const Probe& probe) const {
    const ConstRows rows = samples(probe);
    return {rows.data, rows.rows, rows.cols};
  }
  /// Returns the time of each row of `data`, in seconds.
  VectorView times(const Probe& probe) const { return as_vector(sample_times(probe)); }
};

} // namespace nef
