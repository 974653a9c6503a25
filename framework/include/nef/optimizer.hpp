#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>

#include <memory>
#include <string>
#include <vector>

namespace nef {

/// The arguments of one update of one parameter. `values` and `gradient` have the same shape, with
/// one row per input, so a bias is one row. The views are valid only during the call.
template <class T> struct ParameterUpdate {
  RowsOf<T> values{};
  RowsOf<const T> gradient{};
  Index number = 1;         ///< The update number, starting at 1.
  double learning_rate = 0; ///< The learning rate, scaled by the schedule.
};

/// The optimizer state and update rule of one parameter. Steppers of different parameters may run
/// concurrently.
template <class T> class Stepper {
public:
  /// A named view of a state matrix that the stepper owns.
  struct State {
    std::string name{};
    RowsOf<T> values{};
  };

  virtual ~Stepper() = default;

  /// Modifies `update.values` in place to reduce the loss.
  virtual void step(const ParameterUpdate<T>& update) = 0;
  /// Returns views of all state that persists between updates, for a checkpoint to read or
  /// overwrite.
  virtual std::vector<State> state() = 0;
};

/// The plug-in interface of optimizers, which compute parameter updates from gradients.
class OptimizerModel : public PluginBase {
public:
  static constexpr Family family = Family::optimizer;

  /// Returns the base learning rate, before the schedule is applied.
  virtual double learning_rate() const = 0;
  /// Creates the stepper for a parameter with the initial `values`. The result may refer to this
  /// object, which must outlive it.
  virtual std::unique_ptr<Stepper<float>> start(RowsOf<const float> values) const = 0;
  virtual std::unique_ptr<Stepper<double>> start(RowsOf<const double> values) const = 0;
};

using Optimizer = Plugin<OptimizerModel>;

} // namespace nef
