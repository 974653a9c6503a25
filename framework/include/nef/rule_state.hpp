#pragma once

#include <nef/learning_rule.hpp>

#include <span>
#include <string>

namespace nef {

/// An additional base class for a learning rule whose state can be probed.
class ProbeableState {
public:
  virtual ~ProbeableState() = default;

  /// Returns the `attr` value with which a probe selects the state.
  virtual std::string state_name() const = 0;
  /// Returns the shape of one sample, for a learned matrix of `shape`.
  virtual Shape state_shape(const LearningShape& shape) const = 0;
  /// Writes one sample of `step.state` to `out`, in row-major order. It may be called before or
  /// after the learning step, and must not allocate or throw.
  virtual void show_state(const LearningStep& step, std::span<double> out) const = 0;
};

} // namespace nef
