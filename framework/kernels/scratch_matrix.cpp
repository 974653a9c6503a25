#include "framework/kernels/scratch_matrix.hpp"

#include "framework/core/parallel_ranges.hpp"

#include <algorithm>

namespace nef {
namespace {

constexpr Index doubles_per_cache_line = 8;

/// Returns the row stride. Short rows are unpadded. Long rows span an odd number of cache lines,
/// which avoids cache set conflicts between the elements of a column.
Index compute_scratch_stride(Index cols) {
  return cols < 256 ? cols
                    : (count_ranges(cols, doubles_per_cache_line) | 1) * doubles_per_cache_line;
}

} // namespace

SolveContext::SolveContext(ThreadPool& threads)
    : pool(&threads), scratch(std::make_shared<ScratchStore>()) {}

ScratchMatrix::ScratchMatrix(const SolveContext& context, Index rows, Index cols)
    : store_(context.scratch.get()) {
  const Index stride = compute_scratch_stride(cols);
  const Index size = count_elements({rows, stride}) + doubles_per_cache_line;
  {
    const std::scoped_lock lock(store_->mutex_);
    auto& free_buffers = store_->free_buffers_;
    const auto best_fit =
        std::ranges::lower_bound(free_buffers, size, {}, &ScratchStore::Buffer::size);
    if (best_fit != free_buffers.end()) {
      acquired_buffers_.splice(acquired_buffers_.end(), free_buffers, best_fit);
    } else if (!free_buffers.empty()) {
      free_buffers.pop_back(); // The new, larger buffer replaces this one.
    }
  }
  if (acquired_buffers_.empty()) {
    acquired_buffers_.push_back({std::make_unique_for_overwrite<double[]>(size), size});
  }
  void* start = acquired_buffers_.front().values.get();
  std::size_t space = size * sizeof(double);
  std::align(doubles_per_cache_line * sizeof(double), sizeof(double), start, space);
  view_ = {static_cast<double*>(start), rows, cols, stride};
}

ScratchMatrix ScratchMatrix::make_upper_triangular(const SolveContext& context, Index size) {
  // Products write full panels, which extend up to `margin` columns below the diagonal.
  constexpr Index margin = 32;
  constexpr Index rows_per_task = 512;
  ScratchMatrix scratch(context, size, size);
  for_each_range(*context.pool, size, rows_per_task, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      std::ranges::fill(scratch.view_[row].subspan(std::max<Index>(0, row - margin)), 0.0);
    }
  });
  return scratch;
}

ScratchMatrix::~ScratchMatrix() {
  const std::scoped_lock lock(store_->mutex_);
  store_->free_buffers_.merge(acquired_buffers_,
                              [](const auto& a, const auto& b) { return a.size < b.size; });
}

} // namespace nef
