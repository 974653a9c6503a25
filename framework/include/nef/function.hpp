#pragma once

#include <nef/array.hpp>

#include <memory>
#include <span>
#include <string>
#include <type_traits>

namespace nef {

/// A function that is bound to fixed input and output sizes. It is not thread-safe.
class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// Computes each row of `y` (n x size_out) from the same row of `x` (n x size_in) and element of
  /// `times` (seconds), in order, without allocating. `times` is empty for a connection's function.
  /// The caller must check the results for non-finite values. Throws ModelError for other errors,
  /// such as an index out of range.
  virtual void evaluate(std::span<const double> times, ConstRows x, Rows y) = 0;
};

/// The interface of a Function's implementation, such as an expression, a lambda or a polynomial.
class FunctionSource {
public:
  virtual ~FunctionSource() = default;

  /// Returns the output size for an input of `size_in` elements. A lambda whose result has no
  /// static size is called once, at t = 0 with zero input. Throws ModelError if `size_in` is not
  /// supported.
  virtual Index size_out(Index size_in) const = 0;
  /// Returns an evaluator for these sizes and the time step `dt`, in seconds. The sizes must be
  /// valid for the function; an implementation may throw ModelError if they are not.
  virtual std::unique_ptr<Evaluator> bind(Index size_in, Index size_out, double dt) const = 0;

  /// Returns whether the function has no hidden state, so that it may run on any thread and ahead
  /// of the current step.
  virtual bool pure() const = 0;
  virtual bool uses_time() const = 0;
  virtual bool uses_input() const = 0;
  /// Returns a human-readable description.
  virtual std::string text() const = 0;
  /// Returns a string that is equal only for functions with equal results.
  virtual std::string key() const = 0;
};

/// Converts a callable to a FunctionSource, through `from_input_function` or `from_time_function`.
/// It is defined in <nef/callback.hpp>, so that only code with lambdas needs Eigen.
template <class F> struct CallbackAdapter;

namespace detail {
struct WithCall {
  void operator()();
};
/// Its call operator is ambiguous exactly if `F` has one, even a generic lambda's.
template <class F> struct CallProbe : F, WithCall {};
template <class F>
concept HasCall =
    std::is_class_v<F> && !std::is_final_v<F> && !requires { &CallProbe<F>::operator(); };
} // namespace detail

/// Matches a function pointer, or a class with a call operator other than an array type.
template <class F>
concept Callback = std::is_function_v<std::remove_pointer_t<F>> ||
                   (!EigenDense<F> && !std::is_same_v<F, Array> && detail::HasCall<F>);

/// A function of the input `x`, the time `t`, or both. It is unset by default. Copies share one
/// immutable FunctionSource.
class Function {
public:
  Function() = default;
  Function(std::shared_ptr<const FunctionSource> source) : source_(std::move(source)) {}
  template <std::derived_from<FunctionSource> Source>
  Function(Source source) : source_(std::make_shared<const Source>(std::move(source))) {}
  /// Parses an expression as in a model file, such as "x[0]*x[1]". Throws ModelError for a syntax
  /// error or an unknown name.
  Function(const char* expression);
  Function(const std::string& expression);
  /// Wraps a callable f(x). <nef/callback.hpp> lists the supported signatures.
  template <Callback F>
  Function(F lambda) : source_(CallbackAdapter<F>::from_input_function(lambda)) {}

  /// Wraps a callable f(t) or f(t, x), where `t` is in seconds.
  template <Callback F> static Function from_time_function(F lambda) {
    return {CallbackAdapter<F>::from_time_function(std::move(lambda))};
  }
  /// Returns a function whose result is always `value`, flattened.
  static Function constant(const Array& value);

  explicit operator bool() const { return source_ != nullptr; }
  const FunctionSource* operator->() const { return source_.get(); }
  /// Returns the source if it is a `Source`, and otherwise null. This function object owns it.
  template <class Source> const Source* as() const {
    return dynamic_cast<const Source*>(source_.get());
  }

private:
  std::shared_ptr<const FunctionSource> source_;
};

} // namespace nef
