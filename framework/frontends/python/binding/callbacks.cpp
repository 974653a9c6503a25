#include "framework/frontends/python/binding/callbacks.hpp"

#include "framework/frontends/python/binding/conversion.hpp"
#include "framework/frontends/python/binding/gil.hpp"

#include <nef/decoding_problem.hpp>
#include <nef/process.hpp>

#include <nanobind/stl/string.h>

#include <algorithm>
#include <cstdint>

namespace nef::python {
namespace {

struct PythonCallback {
  nb::handle object;
  std::shared_ptr<CallbackState> state;
};

/// Locks the model's callback mutex and acquires the GIL. Skips the mutex if the calling thread
/// already holds the GIL.
class CallbackLock {
public:
  explicit CallbackLock(const PythonCallback& python_callback)
      : lock_(PyGILState_Check() != 0 ? std::unique_lock<std::mutex>()
                                      : std::unique_lock(python_callback.state->mutex)) {}

private:
  std::unique_lock<std::mutex> lock_;
  GilAcquire gil_;
};

/// Publishes the step that a callback computes, for its lifetime. Requires the GIL.
class ActiveStep {
public:
  ActiveStep(CallbackState& state, Index step) : state_(state) {
    state_.step = step;
    state_.thread = std::this_thread::get_id();
  }
  ActiveStep(const ActiveStep&) = delete;
  ActiveStep& operator=(const ActiveStep&) = delete;
  ~ActiveStep() { state_.thread = {}; }

private:
  CallbackState& state_;
};

template <class... Arguments>
nb::object call_object(nb::handle callable, const Arguments&... arguments) {
  return call_python([&] { return callable(arguments...); });
}

/// A view of a C-contiguous buffer of doubles. The view is empty for any other object.
class DoubleBufferView {
public:
  explicit DoubleBufferView(nb::handle object) {
    if (PyObject_CheckBuffer(object.ptr()) != 0 &&
        PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
    }
  }
  DoubleBufferView(const DoubleBufferView&) = delete;
  DoubleBufferView& operator=(const DoubleBufferView&) = delete;
  ~DoubleBufferView() { PyBuffer_Release(&view_); }

  std::span<double> get_values() const {
    if (view_.obj == nullptr || std::string_view(view_.format) != "d") {
      return {};
    }
    return {static_cast<double*>(view_.buf), static_cast<std::size_t>(view_.len) / sizeof(double)};
  }

private:
  Py_buffer view_{};
};

/// Copies `result` to `out` without calling into Python. Returns false unless `result` is a float
/// or a contiguous array of `out.size()` doubles.
bool try_copy_result(nb::handle result, std::span<double> out) {
  if (nb::isinstance<nb::float_>(result)) {
    std::ranges::fill(out, PyFloat_AsDouble(result.ptr()));
    return true;
  }
  const DoubleBufferView buffer(result);
  const bool size_matches = buffer.get_values().size() == out.size();
  if (size_matches) {
    std::ranges::copy(buffer.get_values(), out.begin());
  }
  return size_matches;
}

/// Calls `callback.function` for each row, and writes the result to `y[row]`. The arguments are
/// `times[row]`, unless `times` is empty, and a new copy of `x[row]`, unless `x` has no columns.
void call_for_each_row(nb::handle callback, std::span<const double> times, ConstRows x, Rows y) {
  const nb::object function = callback.attr("function");
  const nb::object allocate_array = x.cols > 0 ? callback.attr("allocate_array") : nb::object();
  const auto make_input_array = [&](Index row) {
    nb::object array = call_object(allocate_array, x.cols);
    std::ranges::copy(x[row], DoubleBufferView(array).get_values().begin());
    return array;
  };
  for (Index row = 0; row < y.rows; ++row) {
    nb::object result = times.empty() ? call_object(function, make_input_array(row))
                        : x.cols == 0 ? call_object(function, times[row])
                                      : call_object(function, times[row], make_input_array(row));
    if (y.cols > 0 && !try_copy_result(result, y[row]) &&
        !try_copy_result(call_object(callback.attr("convert_output"), result), y[row])) {
      throw ModelError(ErrorCode::shape_mismatch,
                       "the function must return " + format_shape({y.cols}) + ", not " +
                           call_python([&] { return nb::repr(result); }).c_str());
    }
    call_python([&] { Py_DECREF(result.release().ptr()); }); // May run a finalizer.
  }
}

/// Returns a seed in the range that numpy.random.RandomState accepts.
Index draw_seed(Random random) { return random.below(Index{1} << 31U); }

class PythonEvaluator final : public Evaluator {
public:
  explicit PythonEvaluator(PythonCallback python_callback)
      : callback_(std::move(python_callback)) {}

  void evaluate(std::span<const double> times, ConstRows x, Rows y) override {
    const CallbackLock lock(callback_);
    const ActiveStep active_step(*callback_.state, ++call_count_);
    call_for_each_row(callback_.object, times, x, y);
  }

private:
  PythonCallback callback_;
  Index call_count_ = 0; ///< The engine binds on each reset, and evaluates once on each step.
};

class PythonFunction final : public FunctionSource {
public:
  explicit PythonFunction(PythonCallback python_callback)
      : callback_(std::move(python_callback)),
        size_out_(nb::cast<Index>(callback_.object.attr("size_out"))),
        uses_time_(nb::cast<bool>(callback_.object.attr("uses_time"))),
        uses_input_(nb::cast<bool>(callback_.object.attr("uses_input"))) {}

  Index size_out(Index /*size_in*/) const override { return size_out_; }
  std::unique_ptr<Evaluator> bind(Index /*size_in*/, Index /*size_out*/,
                                  double /*dt*/) const override {
    return std::make_unique<PythonEvaluator>(callback_);
  }
  bool pure() const override { return false; }
  bool uses_time() const override { return uses_time_; }
  bool uses_input() const override { return uses_input_; }
  std::string text() const override { return "a Python function"; }
  std::string key() const override {
    return "Python at " + std::to_string(reinterpret_cast<std::uintptr_t>(callback_.object.ptr()));
  }

private:
  PythonCallback callback_;
  Index size_out_;
  bool uses_time_;
  bool uses_input_;
};

class PythonDistribution final : public DistributionModel {
public:
  static constexpr About about{"PythonDistribution", "Calls a distribution written in Python."};

  explicit PythonDistribution(PythonCallback python_callback)
      : callback_(std::move(python_callback)) {}

  Array sample(const Draw& draw, Random random) const override {
    const CallbackLock lock(callback_);
    return to_array(
        call_object(callback_.object.attr("sample"), draw.count, draw.width, draw_seed(random)));
  }

private:
  PythonCallback callback_;
};

class PythonSolver final : public SolverModel {
public:
  static constexpr About about{"PythonSolver", "Calls a solver written in Python."};

  explicit PythonSolver(PythonCallback python_callback)
      : callback_(std::move(python_callback)),
        solves_weights_(nb::cast<bool>(callback_.object.attr("weights"))),
        compositional_(nb::cast<bool>(callback_.object.attr("compositional"))) {}

  /// Each instance belongs to one connection or probe, so `problem` has one target.
  Array solve(DecodingProblem& problem) const override {
    const Array& activities = problem.activities();
    const Array& targets = problem.target_values();
    const CallbackLock lock(callback_);
    return to_array(call_object(callback_.object.attr("solve"), to_numpy(activities),
                                to_numpy(targets), draw_seed(problem.random())));
  }
  bool full_weights() const override { return solves_weights_; }
  bool compositional() const override { return compositional_; }

private:
  PythonCallback callback_;
  bool solves_weights_;
  bool compositional_;
};

class PythonRunner final : public ProcessRunner {
public:
  PythonRunner(PythonCallback python_callback, double dt)
      : callback_(std::move(python_callback)), dt_(dt) {}

  void run(const ProcessSteps& steps) override {
    const CallbackLock lock(callback_);
    for (Index row = 0; row < steps.output.rows; ++row) {
      const double time = static_cast<double>(steps.first_step + row) * dt_;
      const ActiveStep active_step(*callback_.state, steps.first_step + row);
      call_for_each_row(callback_.object, {&time, 1}, steps.input.slice_rows(row, 1),
                        steps.output.slice_rows(row, 1));
    }
  }

private:
  PythonCallback callback_;
  double dt_;
};

class PythonProcess final : public ProcessModel {
public:
  static constexpr About about{"PythonProcess", "Calls a process written in Python."};

  explicit PythonProcess(PythonCallback python_callback) : callback_(std::move(python_callback)) {}

  bool takes_input() const override { return true; }
  bool pure() const override { return false; }
  std::unique_ptr<ProcessRunner> start(const ProcessContext& context) const override {
    const CallbackLock lock(callback_);
    call_object(callback_.object.attr("start_run"), context.size_in, context.size_out, context.dt,
                draw_seed(context.random));
    return std::make_unique<PythonRunner>(callback_, context.dt);
  }

private:
  PythonCallback callback_;
};

} // namespace

Function Callbacks::wrap_function(nb::handle callback) const {
  return PythonFunction({callback, state_});
}

AnyPlugin Callbacks::wrap_plugin(Family family, nb::handle callback) const {
  const PythonCallback python_callback{callback, state_};
  switch (family) {
  case Family::distribution:
    return AnyPlugin::from_type(PythonDistribution(python_callback));
  case Family::solver:
    return AnyPlugin::from_type(PythonSolver(python_callback));
  case Family::process:
    return AnyPlugin::from_type(PythonProcess(python_callback));
  default:
    throw ModelError(ErrorCode::unsupported, "a " + std::string(get_family_name(family)) +
                                                 " cannot be implemented in Python");
  }
}

std::optional<Index> Callbacks::get_active_step() const {
  return state_->thread == std::this_thread::get_id() ? std::optional(state_->step) : std::nullopt;
}

} // namespace nef::python
