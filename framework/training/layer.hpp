#pragma once

#include "framework/training/tape.hpp"

#include <memory>

namespace nef::train {

/// Indexed like `Plan::matrices`. Each matrix is transposed (inputs x outputs), or empty if unused.
template <class T> using Matrices = std::vector<Matrix<T>>;

/// One operation of a plan, run forward and backward on a tape.
template <class T> class Layer {
public:
  virtual ~Layer() = default;

  /// Resets the state for `trials`. If the tape's trial count is larger, the last trial is
  /// repeated.
  virtual void start(Trials /*trials*/) {}
  virtual void forward(StepRange steps) = 0;
  /// Accumulates the gradients of the inputs. Called with ranges in reverse order, and only if an
  /// input has a gradient.
  virtual void backward(StepRange /*steps*/) {}
  /// Adds the gradient of the layer's parameter, summed over all steps, to `gradients`. Called
  /// after the backward pass.
  virtual void accumulate_gradients(Matrices<T>& /*gradients*/) {}
};

/// The tape views of an operation with one input and one output.
template <class T> struct LayerBuffers {
  LayerBuffers(Tape<T>& tape, const SignalSlice& input, Index output)
      : in(tape.get_values(input)), out(tape.get_values(tape.get_full_slice(output))),
        in_gradient(tape.get_gradients(input)),
        out_gradient(tape.get_gradients(tape.get_full_slice(output))) {}

  TapeView<T> in;
  TapeView<T> out;
  TapeView<T> in_gradient;
  TapeView<T> out_gradient;
};

template <class T> struct LayerContext {
  const TrainingProblem& problem;
  const Matrices<T>& weights;
  Tape<T>& tape;
};

/// Returns the layer for `operation`, or null for a sum whose terms are all accumulated in place by
/// their writers.
template <class T>
std::unique_ptr<Layer<T>> make_layer(const Operation& operation, const LayerContext<T>& context);

/// Returns the layer for a filter, transform, function or process. It calls the engine's
/// implementation, in double precision.
template <class T>
std::unique_ptr<Layer<T>> make_adapter_layer(const Operation& operation,
                                             const LayerContext<T>& context);

} // namespace nef::train
