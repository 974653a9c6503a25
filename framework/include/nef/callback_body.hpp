#pragma once

#include <nef/function.hpp>

#include <memory>
#include <optional>
#include <span>

// The type-erased interface between <nef/callback.hpp> and the library. It does not need Eigen.
namespace nef::detail {

/// The properties of a lambda that are known at compile time. A size is empty if it is dynamic.
struct CallbackSignature {
  bool pure = false;
  bool takes_time = false;
  bool takes_input = false;
  bool in_place = false;
  std::optional<Index> size_in{};
  std::optional<Index> max_size_in{};
  std::optional<Index> size_out{};
};

/// A type-erased lambda that is called with spans. It is compiled in the host program, so its Eigen
/// objects never cross the library boundary.
class CallbackBody {
public:
  virtual ~CallbackBody() = default;

  /// Returns a copy of the lambda with an input buffer of `size_in` elements.
  virtual std::unique_ptr<CallbackBody> clone_for_size(Index size_in) const = 0;
  /// Calls the lambda and returns the size of its result. Writes `y` only if the sizes match.
  virtual Index call(double time, std::span<const double> x, std::span<double> y) = 0;
};

/// Returns a function source that owns `body`.
std::shared_ptr<const FunctionSource> make_callback(std::unique_ptr<const CallbackBody> body,
                                                    const CallbackSignature& signature);

/// Returns whether `function` was created by make_callback.
bool is_callback(const Function& function);

} // namespace nef::detail
