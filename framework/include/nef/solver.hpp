#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>

namespace nef {

class DecodingProblem; // In <nef/decoding_problem.hpp>.

/// The plug-in interface of decoder solvers.
class SolverModel : public PluginBase {
public:
  static constexpr Family family = Family::solver;

  /// Returns finite outputs x neurons decoders for all targets of `problem`. Throws ModelError if
  /// the problem is unsupported or cannot be solved.
  virtual Array solve(DecodingProblem& problem) const = 0;
  /// Returns whether a connection between ensembles stores full neuron-to-neuron weights.
  virtual bool full_weights() const { return false; }
  /// Returns whether full weights can be computed as a product with the decoders. If not, the
  /// solver solves for them directly.
  virtual bool compositional() const { return true; }
  /// Returns whether the decoders approximate the targets, so that their error should be reported.
  virtual bool fits_targets() const { return true; }
};

using Solver = Plugin<SolverModel>;

} // namespace nef
