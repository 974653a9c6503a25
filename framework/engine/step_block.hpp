#pragma once

#include <nef/array.hpp>

namespace nef {

class ThreadPool;

/// Consecutive steps, and the frames that hold their signals.
struct StepBlock {
  double* frames = nullptr;
  Index stride = 0;
  Index first = 1; ///< The number of the first step.
  Index count = 0;
  ThreadPool* pool = nullptr; ///< Null unless the worker threads are available.
  Index final_step = 0;       ///< The step after which control returns to the host.

  double* get_frame(Index row) const { return frames + row * stride; }
  Rows get_signal(Index offset, Index size) const { return {frames + offset, count, size, stride}; }
  StepBlock get_single_step(Index row) const {
    return {get_frame(row), stride, first + row, 1, pool, final_step};
  }
};

} // namespace nef
