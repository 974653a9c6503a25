#pragma once

#include "framework/plan/operation.hpp"

#include <nef/built_model.hpp>

#include <map>
#include <string>
#include <vector>

namespace nef {

struct PlanMatrix {
  Array values{}; ///< outputs x inputs, at step 0.
  bool is_plastic = false;
  bool has_sparse_input = false;
  std::string parameter_name{}; ///< The checkpoint key of a plastic matrix, if it is saved.
  bool is_trainable = false;
  Index biased_ensemble = invalid_index; ///< The ensemble whose biases the matrix holds, if any.
  bool needs_double = false;             ///< Set by mark_double_precision.
};

/// A dependency without a signal: operation `second` must follow operation `first` of the same step
/// or, if `is_delayed`, of the previous step.
struct Ordering {
  Index first = 0;
  Index second = 0;
  bool is_delayed = false;
};

/// Operations that do not depend on each other, sorted by kind and owner.
using Phase = std::vector<Index>;

/// Operations in a feedback cycle, whose phases must be executed one step at a time.
using Loop = std::vector<Phase>;

/// Mutually independent operations and loops. Each can execute a whole block of steps separately.
struct Stage {
  Phase operations{};
  std::vector<Loop> loops{};
};

struct PlanProbe {
  SignalSlice slice{};
  Sampling sampling{};
  bool is_snapshot = false; ///< True if a SnapshotOp writes `slice`, skipping unsampled steps.
  bool is_recorded = true;  ///< False if only the latest value is kept.
};

/// A built model lowered to operations on signals, with a schedule and a memory layout.
/// It is self-contained: a back end needs neither the Graph nor the BuiltModel. It does not depend
/// on threads or block length.
struct Plan {
  double dt = 0;
  /// The paths and source locations of the nodes, ensembles, connections and probes, by graph ID.
  std::map<Kind, std::vector<Object>> objects{};
  std::vector<Tuning> tunings{}; ///< By ensemble ID.

  std::vector<Signal> signals{};
  std::vector<PlanMatrix> matrices{};
  std::vector<Operation> operations{};
  std::vector<Ordering> orderings{};

  std::vector<PlanProbe> probes{};
  /// Each connection's index in `matrices`, or invalid_index if it is not plastic.
  std::vector<Index> connection_matrices{};

  std::vector<Stage> stages{};
  /// The number of doubles in one step's frame. Frames are contiguous, and the signals in a frame
  /// are in schedule order.
  Index frame_size = 0;

  const Object& get_object(const Owner& owner) const {
    const Kind kind = owner.kind == Kind::neurons         ? Kind::ensemble
                      : owner.kind == Kind::learning_rule ? Kind::connection
                                                          : owner.kind;
    return objects.at(kind)[owner.id];
  }
  /// Returns the offset of `slice`, in doubles, from the start of the current step's frame.
  Index get_offset(const SignalSlice& slice) const {
    return signals[slice.signal].offset + slice.start - (slice.is_delayed ? frame_size : 0);
  }
  Index get_offset(Index signal) const { return signals[signal].offset; }
};

/// `fused`, for simulation: a NeuronOp also encodes and decodes. `unfolded`, for training: a
/// NeuronOp only maps currents to outputs, and biases, encoders and decoders are ordinary matrices.
enum class EnsembleForm { fused, unfolded };

/// Lowers, prunes, schedules and lays out `model`. `saved` may be null, or contain learned
/// encoders, which are not part of a BuiltModel.
Plan make_plan(const BuiltModel& model, const NamedArrays* saved = nullptr,
               EnsembleForm ensemble_form = EnsembleForm::fused);

/// The passes of make_plan, in order.
Plan lower(const BuiltModel& model, const NamedArrays* saved,
           EnsembleForm ensemble_form = EnsembleForm::fused);
/// Removes unread outputs, and returns the indices of the live operations.
std::vector<Index> prune(Plan& plan);
void schedule(Plan& plan, const std::vector<Index>& operations, EnsembleForm ensemble_form);
void assign_frame_layout(Plan& plan);

} // namespace nef
