#pragma once

#include <nef/decoding_problem.hpp>

#include <list>
#include <memory>
#include <mutex>

namespace nef {

/// A pool of buffers that solves reuse. For a small solve, the page faults of a new allocation
/// would cost more than the arithmetic.
class ScratchStore {
  friend class ScratchMatrix;

  struct Buffer {
    std::unique_ptr<double[]> values;
    Index size = 0;
  };

  std::mutex mutex_;
  std::list<Buffer> free_buffers_; ///< Sorted by ascending size.
};

/// A temporary matrix whose buffer is acquired from `context.scratch`, which must outlive it.
class ScratchMatrix {
public:
  /// Creates a `rows` x `cols` matrix with unspecified values.
  ScratchMatrix(const SolveContext& context, Index rows, Index cols);
  /// Returns a `size` x `size` matrix whose upper triangle is zero. Pages far below the diagonal
  /// are never accessed, so a large matrix needs half the physical memory.
  static ScratchMatrix make_upper_triangular(const SolveContext& context, Index size);

  ScratchMatrix(ScratchMatrix&&) = default;
  ScratchMatrix& operator=(ScratchMatrix&&) = delete;
  ~ScratchMatrix();

  Rows get_view() const { return view_; }

private:
  ScratchStore* store_;
  /// Holds at most one buffer. A list node can be returned to `store_` without allocating.
  std::list<ScratchStore::Buffer> acquired_buffers_;
  Rows view_;
};

} // namespace nef
