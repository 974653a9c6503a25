#pragma once

#include "framework/engine/state_archive.hpp"
#include "framework/training/training_problem.hpp"

#include <memory>

namespace nef::train {

/// A problem's parameters, their gradient and their optimizer, at one precision.
/// A `matrix` argument is an index into `Plan::matrices`, and arrays have the shape of that matrix.
class GradientDescent {
public:
  /// Throws ModelError if there is not enough memory.
  static std::unique_ptr<GradientDescent> make(const TrainingProblem& problem,
                                               const Training& training, Precision precision,
                                               ThreadPool& pool);
  virtual ~GradientDescent() = default;

  /// Returns the mean loss over `trials`.
  virtual double evaluate(Trials trials) = 0;
  /// Returns the mean loss over `trials`, and stores its gradient.
  virtual double differentiate(Trials trials) = 0;
  virtual double get_gradient_norm() const = 0;
  /// Applies one optimizer update, with the gradient multiplied by `scale`. `update_number` starts
  /// at 1.
  virtual void step(Index update_number, double scale, double learning_rate) = 0;

  virtual Array get_gradient(Index matrix) const = 0;
  virtual Array get_values(Index matrix) const = 0;
  virtual void set_values(Index matrix, const Array& values) = 0;
  /// Saves or restores the optimizer's state.
  virtual void serialize(StateArchive& archive) = 0;
};

} // namespace nef::train
