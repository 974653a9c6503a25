#pragma once

#include "framework/training/layer.hpp"

namespace nef::train {

/// Runs the forward and backward passes of groups of trials, on its own tape. Not thread-safe.
template <class T> class Worker {
public:
  /// `weights` must outlive the worker. Its values may change between runs, but not their
  /// addresses.
  Worker(const TrainingProblem& problem, const Matrices<T>& weights, Index group_size);

  /// Runs `trials` (at most `group_size`) and returns their sum of squared errors. If `gradients`
  /// is not null, adds `weight` times the gradient of that sum to it.
  double run(Trials trials, double weight, Matrices<T>* gradients);

private:
  struct Pass {
    std::vector<Layer<T>*> layers;
    bool is_stepwise;
  };

  void forward(Trials trials);
  double compute_loss(Index trial_count, double weight, bool with_gradient);
  void backward(Matrices<T>& gradients);

  const TrainingProblem& problem_;
  Tape<T> tape_;
  std::vector<std::unique_ptr<Layer<T>>> layers_;
  std::vector<Pass> forward_passes_;
  std::vector<Pass> backward_passes_;
};

} // namespace nef::train
