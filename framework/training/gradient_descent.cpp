#include "framework/training/gradient_descent.hpp"

#include "framework/core/memory.hpp"
#include "framework/engine/first_failure.hpp"
#include "framework/engine/floating_point.hpp"
#include "framework/kernels/training_kernels.hpp"
#include "framework/training/worker.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace nef::train {
namespace {

/// Maximum number of partitions of a batch. Each partition accumulates its own gradient, and these
/// are summed in order, so that results do not depend on the thread count.
constexpr Index max_batch_partitions = 8;
constexpr Index max_group_size = 16;

/// Computes the size in bytes of the weights that stepwise segments read on every step.
double compute_loop_weight_bytes(const TrainingProblem& problem, Index value_bytes) {
  double values = 0;
  for (const ScheduleSegment& segment : problem.segments) {
    for (const Index id : segment.operations) {
      const auto* product = problem.plan.operations[id].as<MatrixOp>();
      if (segment.is_stepwise && product != nullptr) {
        values += problem.plan.matrices[product->matrix].values.size();
      }
    }
  }
  return values * value_bytes;
}

/// Returns the number of trials to run together. A size of 1 keeps the tape in cache, which is
/// fastest unless the work per step is small, or the weights read per step exceed the cache.
template <class T> Index choose_group_size(const TrainingProblem& problem, Index batch_size) {
  constexpr double cache_bytes = 768e3;
  constexpr double small_step_bytes = 8192;
  if (problem.has_callback) {
    return 1;
  }
  const double step_bytes = Tape<T>::get_bytes_per_trial(problem) / problem.step_count;
  const Index preferred_size =
      compute_loop_weight_bytes(problem, sizeof(T)) > cache_bytes
          ? max_group_size
          : static_cast<Index>(small_step_bytes / std::max(step_bytes, 1.0));
  return std::clamp<Index>(std::min(preferred_size, batch_size / 2), 1, max_group_size);
}

void require_memory(double bytes, const Training& training) {
  if (const auto memory_error = check_available_memory(bytes)) {
    throw ModelError(
        ErrorCode::insufficient_memory,
        fmt::format("storing every step of a trial {}; use fewer steps, neurons or threads",
                    *memory_error),
        "steps")
        .with_context("train", training.origin.get());
  }
}

template <class T> class TypedGradientDescent final : public GradientDescent {
public:
  TypedGradientDescent(const TrainingProblem& problem, const Training& training, ThreadPool& pool)
      : problem_(problem), pool_(pool), optimizer_name_(training.optimizer.name()),
        group_size_(choose_group_size<T>(problem, training.batch)),
        weights_(problem.plan.matrices.size()),
        workers_(std::min(pool.size(), max_batch_partitions)) {
    require_memory(Tape<T>::get_bytes_per_trial(problem) * group_size_ * workers_.size(), training);
    for (const ScheduleSegment& segment : problem.segments) {
      for (const Index id : segment.operations) {
        if (const auto* product = problem.plan.operations[id].as<MatrixOp>()) {
          const Array& initial = problem.plan.matrices[product->matrix].values;
          weights_[product->matrix] = Matrix<T>(initial.cols(), initial.rows());
          set_values(product->matrix, initial);
        }
      }
    }
    for (const Index matrix : problem.parameters) {
      const RowsOf<const T> initial = weights_[matrix].get_view();
      const double rms =
          std::sqrt(kernels_.compute_sum_of_squares(initial) / initial.rows / initial.cols);
      parameters_.push_back(
          {matrix, training.optimizer->start(initial), training.relative && rms > 0 ? rms : 1.0});
    }
  }

  double evaluate(Trials trials) override { return run_batch(trials, false); }

  double differentiate(Trials trials) override {
    const double loss = run_batch(trials, true);
    for_each_parameter([&](TrainedParameter& parameter) {
      const RowsOf<T> sum = gradients_[0][parameter.matrix].get_view();
      for (Index partition = 1; partition < partition_count_; ++partition) {
        kernels_.add_scaled(gradients_[partition][parameter.matrix].get_view(), 1, sum);
      }
      parameter.squared_norm = kernels_.compute_sum_of_squares(sum);
    });
    return loss;
  }

  double get_gradient_norm() const override {
    double sum = 0;
    for (const TrainedParameter& parameter : parameters_) {
      sum += parameter.squared_norm;
    }
    return std::sqrt(sum);
  }

  void step(Index update_number, double scale, double learning_rate) override {
    for_each_parameter([&](TrainedParameter& parameter) {
      const RowsOf<T> gradient = gradients_[0][parameter.matrix].get_view();
      if (scale != 1) {
        kernels_.scale(static_cast<T>(scale), gradient);
      }
      parameter.stepper->step({weights_[parameter.matrix].get_view(), gradient, update_number,
                               learning_rate * parameter.learning_rate_scale});
    });
  }

  Array get_gradient(Index matrix) const override {
    return to_array(gradients_[0][matrix], matrix);
  }
  Array get_values(Index matrix) const override { return to_array(weights_[matrix], matrix); }
  void set_values(Index matrix, const Array& values) override {
    copy_transposed(values.matrix(), weights_[matrix].get_view());
  }

  void serialize(StateArchive& archive) override {
    for (TrainedParameter& parameter : parameters_) {
      const std::string& name = problem_.plan.matrices[parameter.matrix].parameter_name;
      archive.serialize(name + "/pace", {&parameter.learning_rate_scale, 1});
      for (const auto& state_variable : parameter.stepper->state()) {
        const std::string key = fmt::format("{}/{}/{}", name, optimizer_name_, state_variable.name);
        const RowsOf<T> values = state_variable.values;
        for (Index row = 0; row < values.rows; ++row) {
          archive.serialize(key, values.rows * values.cols, row * values.cols, values[row]);
        }
      }
    }
  }

private:
  struct TrainedParameter {
    Index matrix = invalid_index;
    std::unique_ptr<Stepper<T>> stepper{};
    double learning_rate_scale = 1; ///< Multiplies the learning rate.
    double squared_norm = 0;
  };

  Array to_array(const Matrix<T>& transposed, Index matrix) const {
    Array array = Array::zeros(problem_.plan.matrices[matrix].values.shape());
    copy_transposed(transposed.get_view(), array.edit_matrix());
    return array;
  }

  /// Calls `action` on each parameter. Runs serially after a single-partition batch, so that the
  /// parameters stay in the cache of the calling thread.
  template <class Action> void for_each_parameter(const Action& action) {
    const auto apply_action = [&](Index i) {
      const DenormalMode denormal_mode(true);
      action(parameters_[i]);
    };
    if (partition_count_ > 1) {
      pool_.for_each(std::ssize(parameters_), apply_action);
      return;
    }
    for (Index i = 0; i < std::ssize(parameters_); ++i) {
      apply_action(i);
    }
  }

  double run_batch(Trials trials, bool with_gradient) {
    partition_count_ = problem_.has_callback
                           ? 1
                           : std::min(max_batch_partitions, (trials.count - 1) / group_size_ + 1);
    if (with_gradient && std::ssize(gradients_) < partition_count_) {
      gradients_.resize(partition_count_, Matrices<T>(weights_.size()));
    }
    std::array<double, max_batch_partitions> errors{};
    std::atomic<Index> next_partition = 0;
    FirstFailure first_failure;
    const auto process_partitions = [&](Index thread) {
      for (Index partition = 0;
           thread < max_batch_partitions && (partition = next_partition++) < partition_count_;) {
        try {
          errors[partition] = run_partition(workers_[thread], trials, partition, with_gradient);
        } catch (...) {
          first_failure.record_failure(partition, std::current_exception());
        }
      }
    };
    if (partition_count_ > 1) {
      pool_.for_each_partition(process_partitions);
    } else {
      process_partitions(0);
    }
    if (first_failure.has_failed()) {
      std::rethrow_exception(first_failure.get_exception());
    }
    return std::accumulate(errors.begin(), errors.end(), 0.0) * get_error_weight(trials);
  }

  double run_partition(std::unique_ptr<Worker<T>>& worker, Trials trials, Index partition,
                       bool with_gradient) {
    if (!worker) {
      worker = std::make_unique<Worker<T>>(problem_, weights_, group_size_);
    }
    Matrices<T>* gradients = with_gradient ? &clear_gradients(gradients_[partition]) : nullptr;
    double error = 0;
    for (Index trial_offset = partition * group_size_; trial_offset < trials.count;
         trial_offset += partition_count_ * group_size_) {
      error += worker->run(
          {trials.first + trial_offset, std::min(group_size_, trials.count - trial_offset)},
          get_error_weight(trials), gradients);
    }
    return error;
  }

  /// Returns the weight of one squared error in the mean loss over `trials`.
  double get_error_weight(Trials trials) const {
    return 1 / (static_cast<double>(trials.count) * problem_.loss_value_count);
  }

  Matrices<T>& clear_gradients(Matrices<T>& gradients) const {
    for (const Index matrix : problem_.parameters) {
      if (gradients[matrix].rows() == 0) {
        gradients[matrix] = weights_[matrix];
      }
      gradients[matrix].clear();
    }
    return gradients;
  }

  const TrainingProblem& problem_;
  ThreadPool& pool_;
  std::string optimizer_name_;
  ElementKernels<T> kernels_ = get_element_kernels(T{});
  Index group_size_;
  Index partition_count_ = 1; ///< Set by the last call to `run_batch`.
  Matrices<T> weights_;
  std::vector<TrainedParameter> parameters_;
  std::vector<Matrices<T>> gradients_;              ///< Per partition. Element 0 receives the sum.
  std::vector<std::unique_ptr<Worker<T>>> workers_; ///< Per thread, created on first use.
};

} // namespace

std::unique_ptr<GradientDescent> GradientDescent::make(const TrainingProblem& problem,
                                                       const Training& training,
                                                       Precision precision, ThreadPool& pool) {
  if (precision == Precision::single) {
    return std::make_unique<TypedGradientDescent<float>>(problem, training, pool);
  }
  return std::make_unique<TypedGradientDescent<double>>(problem, training, pool);
}

} // namespace nef::train
