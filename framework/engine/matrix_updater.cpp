#include "framework/engine/matrix_updater.hpp"

#include "framework/engine/floating_point.hpp"
#include "framework/engine/task.hpp"

#include <nef/thread_pool.hpp>

namespace nef {

void flush_pending_updates(DenseMatrix<double>& matrix) {
  PendingRankOneUpdates& pending_updates = matrix.pending_updates;
  for (Index k = 0; k < pending_updates.count; ++k) {
    const DenormalMode mode(true);
    get_update_kernel()({.layout = matrix.layout,
                         .target = matrix.entries.data(),
                         .source = matrix.entries.data(),
                         .post = &pending_updates.post[k * pending_updates.post_stride],
                         .pre = &pending_updates.pre[k * matrix.layout.cols],
                         .rows = matrix.layout.rows});
  }
  pending_updates.count = 0;
}

MatrixUpdater::MatrixUpdater(const DenseMatrix<double>& source, DenseMatrix<double>& target,
                             const Selection& columns, bool is_sparsely_read)
    : source_(source), target_(target), columns_(columns) {
  constexpr Index max_cached_entries = 4096;
  const MatrixLayout<double>& layout = target.layout;
  if (is_sparsely_read && columns.is_whole() && !layout.is_row_major &&
      layout.size() > max_cached_entries) {
    target.pending_updates.post_stride = round_up(layout.rows, layout.lanes);
    target.pending_updates.post.resize(PendingRankOneUpdates::max_count *
                                       target.pending_updates.post_stride);
    target.pending_updates.pre.resize(PendingRankOneUpdates::max_count * layout.cols);
  }
}

bool MatrixUpdater::is_parallelizable() const {
  return columns_.is_whole() && estimate_update_cost(source_) > min_parallel_cost_ns &&
         source_.layout.rows >= 2 * get_row_alignment();
}

void MatrixUpdater::add_outer(double scale, std::span<const double> post,
                              std::span<const double> pre) {
  PendingRankOneUpdates& pending_updates = target_.pending_updates;
  if (pending_updates.pre.empty()) {
    apply_update({.scale = scale, .post = post.data(), .pre = pre.data()});
    return;
  }
  const MatrixLayout<double>& layout = target_.layout;
  std::ranges::transform(post.first(layout.rows),
                         &pending_updates.post[pending_updates.count * pending_updates.post_stride],
                         [scale](double value) { return scale * value; });
  std::copy_n(pre.data(), layout.cols, &pending_updates.pre[pending_updates.count * layout.cols]);
  if (++pending_updates.count == PendingRankOneUpdates::max_count) {
    apply_update({.pending_updates = &pending_updates});
    pending_updates.count = 0;
  }
}

void MatrixUpdater::add_outer_with_decay(std::span<const double> post, std::span<const double> pre,
                                         std::span<const double> decay) {
  flush_pending_updates(target_);
  apply_update({.post = post.data(), .pre = pre.data(), .decay = decay.data()});
}

double MatrixUpdater::get(Index row, Index col) const {
  flush_pending_updates(target_);
  return source_.entries[get_offset(row, col)];
}

void MatrixUpdater::add(Index row, Index col, double change) {
  flush_pending_updates(target_);
  target_.entries[get_offset(row, col)] += change;
}

void MatrixUpdater::apply_update(OuterUpdate change) {
  change.layout = source_.layout;
  change.target = target_.entries.data();
  change.source = source_.entries.data();
  change.rows = change.layout.rows;
  if (!columns_.is_whole()) {
    update_entries(change);
  } else if (pool_ == nullptr) {
    kernel_(change);
  } else {
    const Index rows_per_partition =
        round_up((change.rows - 1) / pool_->size() + 1, get_row_alignment());
    pool_->for_each_partition([this, change, rows_per_partition](Index partition) {
      const DenormalMode mode(true);
      OuterUpdate partition_update = change;
      partition_update.first_row = partition * rows_per_partition;
      partition_update.rows =
          std::min(rows_per_partition, change.rows - partition_update.first_row);
      kernel_(partition_update);
    });
  }
}

void MatrixUpdater::update_entries(const OuterUpdate& change) {
  for (Index row = 0; row < change.rows; ++row) {
    const double decay = change.decay != nullptr ? change.decay[row] : 0;
    for (Index col = 0; col < columns_.size(); ++col) {
      add(row, col, change.scale * change.post[row] * change.pre[col] - decay * get(row, col));
    }
  }
}

} // namespace nef
