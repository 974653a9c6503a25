#pragma once

#include "framework/engine/task_factory.hpp"

namespace nef {

/// Counts the samples at which the norm of each ensemble's input exceeds its radius by a margin.
class SaturationMonitor {
public:
  explicit SaturationMonitor(const Plan& plan);

  void sample_inputs(const StepBlock& steps);
  /// Returns the fraction of samples, in [0, 1], at which `ensemble` was saturated.
  double get_saturated_fraction(Index ensemble) const;

private:
  struct MonitoredEnsemble {
    FrameSlice input;
    double squared_limit = 0;
    Index ensemble = 0;
  };

  std::vector<MonitoredEnsemble> monitored_ensembles_;
  std::vector<Index> saturated_counts_; ///< Indexed by ensemble ID.
  Index sample_count_ = 0;
};

} // namespace nef
