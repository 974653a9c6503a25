#pragma once

#include "framework/graph/step_order.hpp"
#include "framework/plan/plan_emitter.hpp"

#include <map>
#include <optional>

namespace nef {

/// Converts a built model into operations. Objects are visited in step order, so each object's
/// input is complete when it is lowered. Its output is a LinearCombination.
class Lowering {
public:
  Lowering(const BuiltModel& model, const NamedArrays* saved, EnsembleForm ensemble_form);
  Plan finish() &&;

private:
  /// The input to which a connection's output is added.
  struct InputTarget {
    Kind kind = Kind::node;
    Index id = 0;
    Index rule = 0;
    bool skips_gain = false; ///< True for full weights, which already include the neurons' gain.

    // NOLINTNEXTLINE(modernize-use-nullptr): false positive.
    auto operator<=>(const InputTarget&) const = default;
  };

  /// The filter shared by all connections with the same target and synapse. It covers the target's
  /// elements in [start, stop).
  struct SharedFilter {
    Index start = 0;
    Index stop = 0;
    Synapse synapse{};
    SignalSlice out{};
    LinearCombination input{};
  };

  struct EnsembleValues {
    /// After a Direct ensemble is lowered, this includes the noise and is also the output.
    LinearCombination input{};
    LinearCombination pre_gain_input{}; ///< Neuron input that is multiplied by the gain.
    LinearCombination current{};        ///< Neuron input that is added after the gain.
    Index operation = invalid_index;
    Index encoder_matrix = invalid_index;               ///< Set if the encoders are learned.
    std::optional<LinearCombination> noiseless_input{}; ///< Set if noise was added to `input`.
  };

  struct ConnectionValues {
    SignalSlice matrix_input{}; ///< Set if the connection is plastic.
    LinearCombination output{}; ///< The output before the synapse. Set only if `is_probed`.
    bool is_probed = false;
  };

  struct RuleValues {
    LinearCombination input{};
    Index operation = invalid_index;
  };

  // lower_connections.cpp
  bool is_unused(const ConnectionData& connection) const;
  static InputTarget get_target(const ConnectionData& connection);
  static Selection get_target_selection(const ConnectionData& connection);
  void declare_filters();
  void add_to_target(const InputTarget& target, const LinearCombination& value);
  LinearCombination lower_function(const ConnectionData& connection);
  LinearCombination lower_weights(Index id);
  void lower_connection(Index id);
  void emit_filters();

  // lower_objects.cpp
  void lower_node(Index id, Index partition);
  void declare_learned_encoders(const NamedArrays* saved);
  void unfold_tuning(Index id, const SignalSlice& in);
  LinearCombination emit_noise(const EnsembleData& ensemble, Index size);
  void lower_ensemble(Index id);
  LinearCombination get_port_output(const Port& port);
  LinearCombination emit_decode(Index ensemble, const Array& decoders);
  SignalSlice export_neuron_variable(Index ensemble, const std::string& name);

  // lower_learning.cpp
  SignalSlice lower_rule_input(Index connection, Index rule);
  void lower_rule(Index connection, Index rule);
  Index get_delta_matrix(Index operation);
  void order_learning();

  // lower_probes.cpp
  LinearCombination emit_snapshot(Index matrix, const ProbeData& probe);
  LinearCombination lower_ensemble_probe(Index id);
  LinearCombination lower_connection_probe(const ProbeData& probe);
  LinearCombination lower_rule_probe(const ProbeData& probe);
  LinearCombination lower_probe_target(Index id);
  void lower_probe(Index id);

  void order_callbacks();

  const BuiltModel& model_;
  const Graph& graph_;
  EnsembleForm ensemble_form_;
  StepOrder order_;
  Plan plan_;
  PlanEmitter emitter_;

  /// Indexed by node and partition: the input until the partition is lowered, and then its output.
  std::vector<std::vector<LinearCombination>> nodes_;
  std::vector<EnsembleValues> ensembles_;
  std::vector<ConnectionValues> connections_;
  std::map<std::pair<Index, Index>, RuleValues> rules_;
  std::map<std::pair<InputTarget, std::string>, SharedFilter> filters_;
};

} // namespace nef
