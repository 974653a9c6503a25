#pragma once

#include <nef/array.hpp>
#include <nef/plugin.hpp>
#include <nef/synapse.hpp>

#include <span>
#include <string>
#include <vector>

namespace nef {

/// The matrix that a rule modifies. Its rows correspond to post, and its columns to pre.
enum class Learns {
  decoders, ///< Any weights from neurons. The error has the connection's output size.
  weights,  ///< A full matrix from neurons to neurons.
  encoders, ///< The post ensemble's scaled encoders, in the connected dimensions.
};

/// The side of the learned matrix that a trace belongs to.
enum class Side {
  pre, ///< One value per column: pre's neuron outputs or, for encoders, the ensemble's total input.
  post, ///< One value per row: post's neuron outputs.
};

/// A signal that a rule reads, filtered by `synapse` without a one-step delay. It can be probed by
/// `name`.
struct Trace {
  std::string name{};
  Side side = Side::pre;
  Synapse synapse = none;
};

/// The kind of input that may be connected to a rule.
enum class RuleInput {
  nothing,
  scalar,
  error, ///< One value per row.
  /// Like `error`, but for a connection to neurons it has post's dimensions and is encoded first.
  decoded_error,
};

/// The matrix W that a rule modifies. Updates take effect on the next step. They accumulate in
/// double precision, so small updates are not lost to rounding.
class LearnedMatrix {
public:
  virtual ~LearnedMatrix() = default;

  /// Computes W[i][j] += scale * post[i] * pre[j], vectorized. `post` has one element per row, and
  /// `pre` one per column.
  virtual void add_outer(double scale, std::span<const double> post,
                         std::span<const double> pre) = 0;
  /// Computes W[i][j] += post[i] * pre[j] - decay[i] * W[i][j], vectorized. `decay` has one element
  /// per row.
  virtual void add_outer_with_decay(std::span<const double> post, std::span<const double> pre,
                                    std::span<const double> decay) = 0;
  /// Returns one element, for rules that fit neither outer-product form. Read an element before
  /// modifying it.
  virtual double get(Index row, Index col) const = 0;
  /// Computes W[row][col] += change.
  virtual void add(Index row, Index col, double change) = 0;
};

/// The shape of a learned matrix.
struct LearningShape {
  Index rows = 0;
  Index cols = 0;
};

/// The arguments of one learning step. The reference and the spans are valid only during the call.
struct LearningStep {
  LearnedMatrix& matrix;
  LearningShape shape{};
  double dt = 0;            ///< The time step, in seconds.
  double learning_rate = 0; ///< The current rate, which the host can change.
  std::span<const std::span<const double>> traces{}; ///< In the order of `traces()`.
  std::span<const double> input{};                   ///< The rule's input; see RuleInput.
  std::span<const double> encoder_scale{};           ///< For encoders: each neuron's gain / radius.
  std::span<double> state{};   ///< Persists between steps. The simulator saves and resets it.
  std::span<double> scratch{}; ///< 2 (rows + cols) values, not kept between steps.
};

/// The plug-in interface of learning rules.
class LearningRuleModel : public PluginBase {
public:
  static constexpr Family family = Family::learning_rule;

  /// Returns the kind of matrix that the rule modifies.
  virtual Learns learns() const = 0;
  /// Returns the kind of input that the rule accepts.
  virtual RuleInput input() const { return RuleInput::nothing; }
  /// Returns the signals that the engine filters and passes in LearningStep::traces.
  virtual std::vector<Trace> traces() const = 0;
  /// Returns the value of LearningStep::learning_rate until the host changes it.
  virtual double initial_learning_rate() const = 0;
  /// Returns the initial values, and thereby the size, of LearningStep::state. `dt` is in seconds.
  virtual Array initial_state(const LearningShape& /*shape*/, double /*dt*/) const { return {}; }
  /// Applies one step of learning to `step.matrix`. It must not allocate or throw.
  virtual void learn(const LearningStep& step) const = 0;
};

using LearningRuleType = Plugin<LearningRuleModel>;

/// The learning rules of a connection. It converts from one rule or from a braced list.
struct LearningRuleTypes {
  LearningRuleTypes() = default;
  LearningRuleTypes(std::initializer_list<LearningRuleType> rules) : list(rules) {}
  template <std::convertible_to<LearningRuleType> T>
  LearningRuleTypes(T rule) : list{LearningRuleType(std::move(rule))} {}

  std::vector<LearningRuleType> list;
};

} // namespace nef
