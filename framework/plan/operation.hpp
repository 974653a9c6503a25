#pragma once

#include "framework/plan/sampling.hpp"
#include "framework/plan/signal.hpp"

#include <nef/options.hpp>

#include <string>
#include <variant>
#include <vector>

// The operations of a plan. Each is only a description: the engine decides how to execute it.
// `out`, `state_before` and `state_after` index Plan::signals; `matrix` and `delta` index
// Plan::matrices.
namespace nef {

/// Sums `terms`. A first-order filter is a sum with a term for its own previous output.
struct SumOp {
  std::vector<SignalTerm> terms{};
  Index out = invalid_index;
};

/// An elementwise product.
struct ScaleOp {
  SignalSlice in{};
  Index out = invalid_index;
  Array factors{};
};

/// A filter other than a first-order one.
struct FilterOp {
  SignalSlice in{};
  Index out = invalid_index;
  DiscreteFilter filter{};
};

struct FunctionOp {
  SignalSlice in{};
  Index out = invalid_index;
  Function function{};
};

struct ProcessOp {
  SignalSlice in{};
  Index out = invalid_index;
  Process process{};
  Random random{};
  /// True if a checkpoint may lack the process's state, which then starts at zero. The first
  /// release saved none for the noise of a Direct ensemble.
  bool is_state_optional = false;
};

struct MatrixOp {
  SignalSlice in{};
  Index out = invalid_index;
  Index matrix = invalid_index;
};

/// A transform that is not dense.
struct TransformOp {
  SignalSlice in{};
  Index out = invalid_index;
  TransformType type{};
  Array weights{};
  bool needs_double = false; ///< Set by mark_double_precision.
};

/// Returns the size of the partitions of an ensemble's neurons, chosen so that their parameters fit
/// in the L1 cache. Each partition decodes its own partial sum, so results do not depend on which
/// thread executes it.
inline Index get_neurons_per_partition(Index dimensions) { return dimensions > 8 ? 256 : 512; }

/// Encodes, steps and decodes the ensemble that owns it, whose parameters are in Plan::tunings.
struct NeuronOp {
  struct DecodedOutput {
    Array decoders{};          ///< outputs x neurons
    Index out = invalid_index; ///< The partial sums, partitions x outputs.
  };
  /// A per-neuron variable that is copied to a signal: "output", "input" (the current) or a state
  /// variable.
  struct ExportedVariable {
    std::string name{};
    Index out = invalid_index;
  };

  SignalSlice represented_input{}; ///< The ensemble's input, if it has any.
  SignalSlice in{};                ///< `represented_input`, unless a MatrixOp encodes it.
  SignalSlice current{};           ///< Added to the currents, if any.
  std::vector<DecodedOutput> decoded_outputs{};
  std::vector<ExportedVariable> exported_variables{};
  Random initial_state_stream{};
  Random noise_stream{};     ///< For neuron types that spike randomly.
  bool needs_double = false; ///< Set by mark_double_precision.
};

/// One learning rule of the connection that owns it.
struct LearnOp {
  Index rule = 0;
  LearningRuleType type{};
  Index matrix = invalid_index;
  /// If set, updates accumulate in this matrix until a CommitOp adds them to `matrix`.
  Index delta = invalid_index;
  Selection columns{};           ///< The columns of `matrix` that the rule updates.
  bool is_sparsely_read = false; ///< True if `matrix` is read only by products with spikes.
  SignalSlice in{};
  std::vector<SignalSlice> traces{};
  Array encoder_scale{};
  /// The signals that receive the rule's ProbeableState before and after its update, if probed.
  Index state_before = invalid_index;
  Index state_after = invalid_index;
};

/// Adds `deltas` to `matrix`, then sets them to zero.
struct CommitOp {
  Index matrix = invalid_index;
  std::vector<Index> deltas{};
};

/// Copies a plastic matrix into a signal, on sampled steps and on the last step of a run.
struct SnapshotOp {
  Index matrix = invalid_index;
  Index out = invalid_index;
  Sampling sampling{};
};

struct Operation {
  Owner owner{};
  std::variant<SumOp, ScaleOp, FilterOp, FunctionOp, ProcessOp, MatrixOp, TransformOp, NeuronOp,
               LearnOp, CommitOp, SnapshotOp>
      action{};

  template <class Op> const Op* as() const { return std::get_if<Op>(&action); }
  std::vector<SignalSlice> get_inputs() const;
  std::vector<Index> get_outputs() const;
  /// Returns whether the operation calls user code that may have hidden state.
  bool has_callback() const;
};

} // namespace nef
