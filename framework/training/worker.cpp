#include "framework/training/worker.hpp"

#include "framework/engine/floating_point.hpp"
#include "framework/kernels/training_kernels.hpp"

namespace nef::train {

template <class T>
Worker<T>::Worker(const TrainingProblem& problem, const Matrices<T>& weights, Index group_size)
    : problem_(problem), tape_(problem, group_size) {
  const auto has_gradient = [&](const SignalSlice& slice) { return problem.has_gradient(slice); };
  for (const ScheduleSegment& segment : problem.segments) {
    forward_passes_.push_back({{}, segment.is_stepwise});
    backward_passes_.push_back({{}, segment.is_stepwise});
    for (const Index id : segment.operations) {
      const Operation& operation = problem.plan.operations[id];
      if (auto layer = make_layer<T>(operation, {problem, weights, tape_})) {
        forward_passes_.back().layers.push_back(layer.get());
        if (std::ranges::any_of(operation.get_inputs(), has_gradient)) {
          backward_passes_.back().layers.push_back(layer.get());
        }
        layers_.push_back(std::move(layer));
      }
    }
    std::ranges::reverse(backward_passes_.back().layers);
  }
  std::ranges::reverse(backward_passes_);
}

template <class T> double Worker<T>::run(Trials trials, double weight, Matrices<T>* gradients) {
  const DenormalMode denormal_mode(true);
  forward(trials);
  if (gradients == nullptr) {
    return compute_loss(trials.count, weight, false);
  }
  tape_.clear_gradients();
  const double error = compute_loss(trials.count, weight, true);
  backward(*gradients);
  return error;
}

template <class T> void Worker<T>::forward(Trials trials) {
  tape_.clear_sums();
  for (const auto& layer : layers_) {
    layer->start(trials);
  }
  for (const Pass& pass : forward_passes_) {
    const Index count = pass.is_stepwise ? 1 : problem_.step_count;
    for (Index first = 0; first < problem_.step_count; first += count) {
      for (Layer<T>* layer : pass.layers) {
        layer->forward({first, count});
      }
    }
  }
}

template <class T>
double Worker<T>::compute_loss(Index trial_count, double weight, bool with_gradient) {
  const auto compute_squared_error = get_element_kernels(T{}).compute_squared_error;
  const auto accumulate_error = [&](const SignalSlice& slice, const SignalSlice& reference_slice) {
    const TapeView<T> a = tape_.get_values(slice);
    const TapeView<T> b = tape_.get_values(reference_slice);
    const TapeView<T> gradient = with_gradient ? tape_.get_gradients(slice) : TapeView<T>{};
    double sum = 0;
    for (const StepRange& range : problem_.loss_ranges) {
      for (Index step = range.first; step < range.first + range.count; ++step) {
        sum += compute_squared_error(a.at(step).slice_rows(0, trial_count), b.at(step),
                                     static_cast<T>(2 * weight), gradient.at(step));
      }
    }
    return sum;
  };
  if (with_gradient && problem_.has_gradient(problem_.target)) {
    accumulate_error(problem_.target, problem_.output);
  }
  return accumulate_error(problem_.output, problem_.target);
}

template <class T> void Worker<T>::backward(Matrices<T>& gradients) {
  for (const Pass& pass : backward_passes_) {
    const Index count = pass.is_stepwise ? 1 : problem_.step_count;
    for (Index first = problem_.step_count - count; first >= 0; first -= count) {
      for (Layer<T>* layer : pass.layers) {
        layer->backward({first, count});
      }
    }
  }
  for (const auto& layer : layers_) {
    layer->accumulate_gradients(gradients);
  }
}

template class Worker<float>;
template class Worker<double>;

} // namespace nef::train
