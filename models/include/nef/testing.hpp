#pragma once

#include <nef/learning_rule.hpp>
#include <nef/neuron_rig.hpp>
#include <nef/neuron_type.hpp>

#include <string>
#include <vector>

// Conformance checks for the authors of plug-ins. They need no test framework. docs/extending.md
// describes each check.
namespace nef {

/// One message per failed check, starting with the check's name. It is empty if all checks pass.
using Failures = std::vector<std::string>;

/// The options of check_neuron_type.
struct NeuronChecks {
  /// The range of max_rates to test, in Hz.
  double max_rate_lower_bound = 220;
  double max_rate_upper_bound = 380;
  double amplitude = 1;           ///< The ratio of the rate curve to the requested rate.
  double dt = 0.001;              ///< The time step, in seconds.
  double tuning_tolerance = 1e-6; ///< Relative for max rates, and absolute for intercepts.
  /// False if the mean output deviates from the rate curve by design, as with adaptation.
  bool follows_curve = true;
  /// False if the rate curve is piecewise constant, so that the slopes are not its derivative.
  bool smooth = true;
};

/// Runs the checks "tuning", "curve", "slopes", "state", "mean rate", "precision", "tiles" and
/// "padding" on `type`, and returns the failures.
Failures check_neuron_type(const NeuronType& type, const NeuronChecks& checks = {});

/// Runs `rule` in a small spiking model for `steps` steps, and returns the failures of the checks
/// "learns", "finite", "repeatable", "reset", "zero rate", "blocks" and "resume". It writes a
/// checkpoint to the temporary directory.
Failures check_learning_rule(const LearningRuleType& rule, Index steps = 200);

} // namespace nef
