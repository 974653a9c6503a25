#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>
#include <nef/random.hpp>

#include <memory>
#include <optional>
#include <span>

namespace nef {

/// The arguments of ProcessModel::start.
struct ProcessContext {
  double dt = 0; ///< The time step, in seconds.
  Index size_in = 0;
  Index size_out = 0;
  Index trial = 0; ///< The trial index, which is 0 outside training.
  /// The stream of this object in this trial. Step k must draw from `random.at_step(k)`.
  Random random{};
};

/// A block of consecutive steps. Row r is step `first_step + r`, at time `(first_step + r) * dt`.
/// Steps start at 1. The views are valid only during the call.
struct ProcessSteps {
  Index first_step = 1;
  ConstRows input{};         ///< steps x size_in
  Rows output{};             ///< steps x size_out
  std::span<double> state{}; ///< ProcessRunner::state_size() elements.
};

/// A running instance of a process. Values that persist between steps must be stored in
/// ProcessSteps::state, which is initially zero and which the simulator saves and resets. The
/// output must not depend on how steps are grouped into blocks.
class ProcessRunner {
public:
  virtual ~ProcessRunner() = default;

  /// Returns the element count of ProcessSteps::state.
  virtual Index state_size() const { return 0; }
  /// Writes every row of `steps.output` and updates `steps.state`. It must not allocate.
  virtual void run(const ProcessSteps& steps) = 0;
};

/// The plug-in interface of time-varying signals, used as a node's output or an ensemble's noise.
class ProcessModel : public PluginBase {
public:
  static constexpr Family family = Family::process;

  /// Returns the output size, if the parameters determine it. Otherwise, the node's size_out is
  /// used.
  virtual std::optional<Index> size_out(Index /*size_in*/) const { return {}; }
  /// Returns whether the process reads ProcessSteps::input.
  virtual bool takes_input() const { return false; }
  /// Returns false if the process calls a callback that may have hidden state.
  virtual bool pure() const { return true; }
  /// Throws ModelError if the process does not support the time step `dt`, in seconds. It must be
  /// fast, and must not sample.
  virtual void check(double /*dt*/) const {}
  /// Creates a runner for `context`. The result may refer to this object, which must outlive it.
  virtual std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const = 0;
};

using Process = Plugin<ProcessModel>;

/// A process whose value the host sets with Simulator::set. Until then, its value is `initial`.
struct External {
  static constexpr About about{
      "External", "An input that the host sets, and that keeps its value until it is set again."};

  Array initial = 0.0;

  void declare(Parameters& parameters);
  std::shared_ptr<const ProcessModel> make() const;
};

} // namespace nef
