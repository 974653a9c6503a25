#pragma once

#include <nef/distribution.hpp>
#include <nef/error.hpp>
#include <nef/function.hpp>
#include <nef/learning_rule.hpp>
#include <nef/neuron_type.hpp>
#include <nef/process.hpp>
#include <nef/solver.hpp>
#include <nef/synapse.hpp>
#include <nef/transform.hpp>

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// The options of each kind of object. An unset option takes its value from the defaults of the
// enclosing networks, innermost first. Each `declare` lists the members with their ranges and help
// text. docs/model-files.md gives the default values.
namespace nef {

/// The output of a node: the sum of its inputs (the default), a constant, a function or a process.
class NodeOutput {
public:
  using Source = std::variant<std::monostate, Array, Function, Process>;

  NodeOutput() = default;
  NodeOutput(std::initializer_list<double> constant) : source_(Array(constant)) {}
  template <std::convertible_to<Array> T>
  NodeOutput(const T& constant) : source_(Array(constant)) {}
  NodeOutput(Function function) : source_(std::move(function)) {}
  NodeOutput(const char* expression) : source_(Function(expression)) {}
  NodeOutput(const std::string& expression) : source_(Function(expression)) {}
  template <Callback F>
  NodeOutput(F lambda) : source_(Function::from_time_function(std::move(lambda))) {}
  NodeOutput(Process process) : source_(std::move(process)) {}
  template <PluginOf<ProcessModel> T> NodeOutput(T type) : source_(Process(std::move(type))) {}

  const Source& source() const { return source_; }

private:
  Source source_;
};

/// The options of Network::node.
struct NodeOptions {
  Index size_in = 0;               ///< The size of the input `x`.
  std::optional<Index> size_out{}; ///< The output size, if it cannot be inferred.
  std::string label{};
  std::shared_ptr<const Origin> origin{};

  void declare(Parameters& parameters);
};

/// The options of Network::ensemble. Specify either `max_rates` and `intercepts`, or `gain` and
/// `bias`, each with one value per neuron.
struct EnsembleOptions {
  std::optional<double> radius{}; ///< The largest norm that is represented accurately.
  Values encoders{};              ///< The preferred directions, neurons x dimensions.
  Values intercepts{};            ///< The firing thresholds, as fractions of the radius.
  Values max_rates{};             ///< The rates at the radius, in Hz.
  Values eval_points{};           ///< Points x dimensions, in units of the radius.
  std::optional<Index> n_eval_points{};
  NeuronType neuron_type{};
  Values gain{};
  Values bias{};
  Process noise{}; ///< A process that is added to each neuron's current.
  std::optional<bool> normalize_encoders{};
  std::vector<std::string> trainable{}; ///< Any of "bias" and "encoders".
  std::optional<Index> seed{}; ///< Overrides the model's seed for the build, not for noise.
  std::string label{};
  std::shared_ptr<const Origin> origin{};

  void declare(Parameters& parameters);
  /// Copies each unset option from `defaults`.
  void inherit(const EnsembleOptions& defaults);
};

/// A function defined by examples. `points` (n x input size) and `targets` (n x output size) have
/// one row per example. The points are not scaled by the radius.
struct Table {
  Array points{};
  Array targets{};
};

/// The options of Network::connect.
struct ConnectionOptions {
  std::string name{};
  Function function{};          ///< Applied to the value of pre. The default is the identity.
  std::optional<Table> table{}; ///< An alternative to `function`.
  Transform transform{};        ///< Applied to the function's result.
  Synapse synapse{};            ///< A filter, a lowpass time constant in seconds, or `none`.
  Solver solver{};
  LearningRuleTypes learning_rule_type{};
  Values eval_points{};                    ///< Overrides the evaluation points of pre.
  std::optional<bool> scale_eval_points{}; ///< Whether `eval_points` are multiplied by the radius.
  std::optional<bool> trainable{};         ///< Whether a Trainer may modify the weights.
  std::optional<bool> writable{};          ///< Whether Simulation::set_weights is allowed.
  std::optional<Index> seed{};
  std::string label{};
  std::shared_ptr<const Origin> origin{};

  /// Declares all members except name, function, table, transform and learning_rule_type, which
  /// have several forms in a model file.
  void declare(Parameters& parameters);
  /// Copies each unset option from `defaults`.
  void inherit(const ConnectionOptions& defaults);
};

/// The options of Network::probe and Network::output.
struct ProbeOptions {
  std::string attr{}; ///< The attribute to record. The default is the output.
  Synapse synapse{};
  std::optional<double> sample_every{}; ///< The sampling period in seconds. The default is dt.
  Solver solver{};
  std::optional<bool> record{}; ///< If false, only the latest value is kept.
  std::optional<Index> seed{};
  std::string label{};
  std::shared_ptr<const Origin> origin{};

  void declare(Parameters& parameters);
  /// Copies each unset option from `defaults`.
  void inherit(const ProbeOptions& defaults);
};

/// The options of Network::network.
struct NetworkOptions {
  std::optional<Index> seed{};
  std::string label{};
  std::shared_ptr<const Origin> origin{};

  void declare(Parameters& parameters);
};

/// The default options of the objects in a network.
struct Defaults {
  EnsembleOptions ensemble{};
  ConnectionOptions connection{};
  ProbeOptions probe{};
};

struct Training;

/// The settings that apply to an entire model.
struct Settings {
  Index seed = 0;
  double dt = 0.001;                       ///< The time step, in seconds.
  double time = 1.0;                       ///< The duration of a command-line run, in seconds.
  std::shared_ptr<const Training> train{}; ///< A model file's `train` section, if it has one.
  /// The seed with which the model file's arrays were sampled, if it has any. The reader sets it.
  std::optional<Index> array_seed{};

  void declare(Parameters& parameters);
};

} // namespace nef
