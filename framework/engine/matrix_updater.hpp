#pragma once

#include "framework/engine/dense_matrix.hpp"

#include <nef/endpoint.hpp>
#include <nef/learning_rule.hpp>

namespace nef {

/// Returns the estimated time, in ns, to update every entry of `matrix` once.
inline double estimate_update_cost(const DenseMatrix<double>& matrix) {
  return 0.06 * static_cast<double>(matrix.entries.size());
}

/// A view of selected `columns` that reads from `source` and adds updates to `target`, which is the
/// same matrix or has the same layout.
class MatrixUpdater final : public LearnedMatrix {
public:
  /// If `is_sparsely_read`, outer products may be deferred in `target.pending_updates`.
  MatrixUpdater(const DenseMatrix<double>& source, DenseMatrix<double>& target,
                const Selection& columns, bool is_sparsely_read);

  void set_thread_pool(ThreadPool* pool) { pool_ = is_parallelizable() ? pool : nullptr; }
  bool is_parallelizable() const;

  void add_outer(double scale, std::span<const double> post, std::span<const double> pre) override;
  void add_outer_with_decay(std::span<const double> post, std::span<const double> pre,
                            std::span<const double> decay) override;
  double get(Index row, Index col) const override;
  void add(Index row, Index col, double change) override;

private:
  Index get_offset(Index row, Index col) const {
    return source_.layout.get_offset(row, columns_[col]);
  }
  Index get_row_alignment() const {
    return source_.layout.is_row_major ? 1 : source_.layout.panel_rows;
  }
  void apply_update(OuterUpdate change);
  void update_entries(const OuterUpdate& change);

  UpdateKernel kernel_ = get_update_kernel();
  const DenseMatrix<double>& source_;
  DenseMatrix<double>& target_;
  const Selection& columns_;
  ThreadPool* pool_ = nullptr;
};

} // namespace nef
