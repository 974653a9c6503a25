#pragma once

#include <nef/callback_body.hpp>
#include <nef/eigen.hpp>
#include <nef/function.hpp>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

// Adapts C++ callables to Function. A connection takes f(x), and a node f(t) or f(t, x).
//
// t       The simulation time in seconds, as a double.
// x       A double, a VectorView (the type of an `auto` parameter), a std::span, or a const
//         reference to an Eigen vector, a std::array or a std::vector. A size mismatch throws
//         ModelError. A view is valid only during the call.
// Result  A number, an Eigen vector or expression, a std::array or a std::vector; or void, for a
//         node without output. If the type has no static size, a copy of the lambda is called
//         once in advance, with zeros. Alternatively, a node's lambda may write its result to a
//         last parameter of type MutableVectorView, which is initialized to `size_out` zeros.
//
// Each simulator calls its own copy of the lambda, without allocating. Objects captured by
// reference must outlive the simulator.
namespace nef {

/// A callable that is marked as pure. See `pure`.
template <class F> struct Pure {
  F function;

  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) const {
    return function(std::forward<Arguments>(arguments)...);
  }
};

/// Declares that the result of `lambda` depends only on its arguments, so that it may run on any
/// thread and for several steps at once. Other lambdas run once per step, in order, on the calling
/// thread.
template <Callback F> Pure<F> pure(F lambda) { return {std::move(lambda)}; }

namespace detail {

struct NoInput {};

template <class T> constexpr std::optional<Index> get_static_size() {
  if constexpr (std::is_void_v<T> || std::is_arithmetic_v<T>) {
    return std::is_void_v<T> ? 0 : 1;
  } else if constexpr (requires { T::SizeAtCompileTime; }) {
    constexpr Index size = T::SizeAtCompileTime;
    return size == Eigen::Dynamic ? std::nullopt : std::optional(size);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::tuple_size_v<T>;
  } else if constexpr (requires { T::extent; }) {
    return T::extent == std::dynamic_extent ? std::nullopt : std::optional<Index>(T::extent);
  } else {
    return std::nullopt;
  }
}

template <class T> constexpr std::optional<Index> get_static_capacity() {
  if constexpr (requires { requires T::MaxSizeAtCompileTime >= 0; }) {
    return T::MaxSizeAtCompileTime;
  } else {
    return std::nullopt;
  }
}

/// Converts the input to a scalar or view type `X`.
template <class X> struct Input {
  void resize(Index /*size*/) {}
  X convert(std::span<const double> x) {
    if constexpr (std::is_floating_point_v<X>) {
      return static_cast<X>(x[0]);
    } else if constexpr (requires { X::extent; }) {
      return X(x.data(), x.size());
    } else {
      static_assert(std::is_constructible_v<X, VectorView>,
                    "x must be a double, a nef::VectorView, or a vector of doubles");
      return X(as_vector(x));
    }
  }
};

template <class X>
concept OwnsValues = std::is_default_constructible_v<X> && requires(X x) { x[0] = 0; };

/// Copies the input into an owning type `X`, whose storage is reused across calls.
template <OwnsValues X> struct Input<X> {
  X storage{};

  void resize([[maybe_unused]] Index size) {
    if constexpr (!get_static_size<X>()) {
      storage.resize(size);
    }
  }
  const X& convert(std::span<const double> x) {
    for (std::size_t k = 0; k < x.size(); ++k) {
      storage[k] = x[k];
    }
    return storage;
  }
};

/// Returns the size of `result`, and copies `result` to `y` if the sizes match.
template <class Result> Index store_result(const Result& result, std::span<double> y) {
  if constexpr (std::is_arithmetic_v<Result>) {
    return store_result(std::array{static_cast<double>(result)}, y);
  } else if constexpr (std::is_same_v<Result, Array>) {
    return store_result(result.values(), y);
  } else {
    const auto size = static_cast<Index>(result.size());
    if (size != std::ssize(y)) {
      return size;
    }
    if constexpr (!EigenDense<Result>) {
      for (Index k = 0; k < size; ++k) {
        y[k] = static_cast<double>(result[k]);
      }
    } else if constexpr (Result::IsVectorAtCompileTime) {
      MutableVectorView(y.data(), size).noalias() = result.matrix().template cast<double>();
    } else {
      MutableMatrixView(y.data(), result.rows(), result.cols()).noalias() =
          result.matrix().template cast<double>();
    }
    return size;
  }
}

/// Calls `F` with t if `timed`, then with an `X` unless that is NoInput, then with y if `in_place`.
template <class F, bool timed, class X, bool in_place> class Body final : public CallbackBody {
public:
  explicit Body(F function) : function_(std::move(function)) {}

  static CallbackSignature get_signature(bool pure) {
    using Result = std::remove_cvref_t<decltype(std::declval<Body&>().invoke(0, {}, {}))>;
    static_assert(!in_place || std::is_void_v<Result>,
                  "a lambda with an output parameter y must return void");
    return {.pure = pure,
            .takes_time = timed,
            .takes_input = takes_input,
            .in_place = in_place,
            .size_in = get_static_size<X>(),
            .max_size_in = get_static_capacity<X>(),
            .size_out = in_place ? std::nullopt : get_static_size<Result>()};
  }

  std::unique_ptr<CallbackBody> clone_for_size(Index size_in) const override {
    auto copy = std::make_unique<Body>(function_);
    copy->input_.resize(size_in);
    return copy;
  }

  Index call(double time, std::span<const double> x, std::span<double> y) override {
    if constexpr (std::is_void_v<decltype(invoke(time, x, y))>) {
      invoke(time, x, y);
      return std::ssize(y);
    } else {
      return store_result(invoke(time, x, y), y);
    }
  }

private:
  static constexpr bool takes_input = !std::is_same_v<X, NoInput>;

  template <class... Rest>
  decltype(auto) invoke_with_time([[maybe_unused]] double time, Rest&&... rest) {
    if constexpr (timed) {
      return function_(+time, std::forward<Rest>(rest)...);
    } else {
      return function_(std::forward<Rest>(rest)...);
    }
  }

  decltype(auto) invoke(double time, [[maybe_unused]] std::span<const double> x,
                        [[maybe_unused]] std::span<double> y) {
    if constexpr (in_place) {
      MutableVectorView out(y.data(), std::ssize(y));
      if constexpr (takes_input) {
        return invoke_with_time(time, input_.convert(x), out);
      } else {
        return invoke_with_time(time, out);
      }
    } else if constexpr (takes_input) {
      return invoke_with_time(time, input_.convert(x));
    } else {
      return invoke_with_time(time);
    }
  }

  F function_;
  Input<std::conditional_t<takes_input, X, double>> input_{};
};

template <class... Types> struct TypeList {};

template <class R, class... P>
TypeList<std::remove_cvref_t<P>...> deduce_parameter_list(std::function<R(P...)>);
template <class R, class F, class... P>
TypeList<std::remove_cvref_t<P>...> deduce_parameter_list(R (F::*)(P...));
template <class R, class F, class... P>
TypeList<std::remove_cvref_t<P>...> deduce_parameter_list(R (F::*)(P...) const);

/// Deduces the parameter types of `F`, substituting a type for each `auto`. Any trial call
/// instantiates the body of a generic lambda, so the trial calls use only the types that it will
/// receive. `{}` matches a parameter of a named type such as Vector2d, but never `auto`.
template <class F, class... Time> auto deduce_parameters() {
  using X = VectorView;
  using Y = MutableVectorView;
  if constexpr (requires(F f) { std::function(f); }) {
    return decltype(deduce_parameter_list(std::function(std::declval<F>())))();
  } else if constexpr (requires(F f, Time... t) { f(t..., {}); }) {
    return decltype(deduce_parameter_list(&F::template operator()<double>))();
  } else if constexpr (requires(F f, Time... t, Y y) { f(t..., {}, y); }) {
    static_assert(sizeof(F) == 0,
                  "if x has an explicit type, the other parameters must not be auto");
  } else if constexpr (sizeof...(Time) == 1 && std::is_invocable_v<F&, Time...>) {
    return TypeList<Time...>();
  } else if constexpr (std::is_invocable_v<F&, Time..., X>) {
    return TypeList<Time..., X>();
  } else if constexpr (std::is_invocable_v<F&, Time..., Y&>) {
    return TypeList<Time..., Y>();
  } else {
    return TypeList<Time..., X, Y>();
  }
}

template <class Y>
concept Output =
    std::is_same_v<Y, MutableVectorView> || std::is_same_v<Y, Eigen::Ref<Eigen::VectorXd>>;

/// Selects the Body type from the parameters that follow t.
template <class F, bool timed, class List> struct BodyFor {
  static_assert(sizeof(F) == 0, "a connection takes f(x), and a node f(t), f(t, x) or f(t, x, y)");
};
template <class F> struct BodyFor<F, true, TypeList<>> {
  using Type = Body<F, true, NoInput, false>;
};
template <class F, bool timed, class P> struct BodyFor<F, timed, TypeList<P>> {
  using Type = Body<F, timed, std::conditional_t<Output<P>, NoInput, P>, Output<P>>;
};
template <class F, bool timed, class X, Output Y> struct BodyFor<F, timed, TypeList<X, Y>> {
  using Type = Body<F, timed, X, true>;
};

template <class Time, class... Rest>
TypeList<Rest...> drop_first_parameter(TypeList<Time, Rest...>) {
  static_assert(std::is_floating_point_v<Time>,
                "the first parameter of a node's lambda must be the time, as a double");
  return {};
}

template <bool timed, class F, class List>
std::shared_ptr<const FunctionSource> make_function_source(F lambda, List /*parameters*/,
                                                           bool pure) {
  using SelectedBody = typename BodyFor<F, timed, List>::Type;
  return make_callback(std::make_unique<SelectedBody>(std::move(lambda)),
                       SelectedBody::get_signature(pure));
}

} // namespace detail

template <class F> struct CallbackAdapter {
  static std::shared_ptr<const FunctionSource> from_input_function(F lambda, bool pure = false) {
    return detail::make_function_source<false>(std::move(lambda), detail::deduce_parameters<F>(),
                                               pure);
  }
  static std::shared_ptr<const FunctionSource> from_time_function(F lambda, bool pure = false) {
    return detail::make_function_source<true>(
        std::move(lambda), detail::drop_first_parameter(detail::deduce_parameters<F, double>()),
        pure);
  }
};

template <class F> struct CallbackAdapter<Pure<F>> {
  static std::shared_ptr<const FunctionSource> from_input_function(const Pure<F>& lambda) {
    return CallbackAdapter<F>::from_input_function(lambda.function, true);
  }
  static std::shared_ptr<const FunctionSource> from_time_function(const Pure<F>& lambda) {
    return CallbackAdapter<F>::from_time_function(lambda.function, true);
  }
};

} // namespace nef
