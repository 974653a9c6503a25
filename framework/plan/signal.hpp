#pragma once

#include <nef/endpoint.hpp>

#include <compare>
#include <string>
#include <vector>

namespace nef {

inline constexpr Index invalid_index = -1;

/// The graph object that a signal or an operation belongs to.
struct Owner {
  Kind kind = Kind::node;
  Index id = 0;

  auto operator<=>(const Owner&) const = default; // NOLINT(modernize-use-nullptr): false positive.
};

/// A vector of doubles with a value on each step, written by at most one operation.
struct Signal {
  Index size = 0;
  Owner owner{};
  /// The constant value, if any. A signal with neither this nor a writer is zero.
  Array constant{};
  std::string state_name{}; ///< The checkpoint name of a filter's output.
  bool is_sparse = false;
  Index offset = invalid_index; ///< The offset in a step's frame, or invalid_index if unused.
};

/// A contiguous range of a signal, from the current step or, if `is_delayed`, the previous one.
struct SignalSlice {
  Index signal = invalid_index;
  Index start = 0;
  Index size = 0;
  bool is_delayed = false;

  explicit operator bool() const { return signal != invalid_index; }
  SignalSlice get_subslice(Index first, Index count) const {
    return {signal, start + first, count, is_delayed};
  }
  SignalSlice to_delayed() const { return {signal, start, size, true}; }
};

/// A term of a sum: `scale` times `source`, added to the result starting at element `offset`.
struct SignalTerm {
  Index offset = 0;
  SignalSlice source{};
  double scale = 1;

  Index end() const { return offset + source.size; }
};

} // namespace nef
