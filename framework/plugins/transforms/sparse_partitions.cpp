#include "framework/plugins/transforms/sparse_partitions.hpp"

#include "framework/core/aligned_memory.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace nef {
namespace {

/// A sparse matrix in CSR or CSC format: the major axis is either the rows or the columns.
template <class T> class CompressedSparseMatrix {
public:
  struct Entry {
    std::int32_t minor_index;
    T weight;
  };

  /// `for_each_entry(visit)` must call `visit(major_index, minor_index, weight)` for each entry.
  /// Entries with the same major index keep their visit order.
  template <class Entries>
  CompressedSparseMatrix(Index major_size, const Entries& for_each_entry)
      : offsets_(major_size + 2) {
    for_each_entry([&](Index major_index, Index /*minor_index*/, T /*weight*/) {
      ++offsets_[major_index + 2];
    });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    entries_.resize(offsets_.back());
    for_each_entry([&](Index major_index, Index minor_index, T weight) {
      entries_[offsets_[major_index + 1]++] = {static_cast<std::int32_t>(minor_index), weight};
    });
    offsets_.pop_back();
  }

  Index get_major_size() const { return std::ssize(offsets_) - 1; }
  Index get_entry_count() const { return std::ssize(entries_); }
  std::span<const Entry> operator[](Index major_index) const {
    return {entries_.data() + offsets_[major_index], entries_.data() + offsets_[major_index + 1]};
  }

  CompressedSparseMatrix make_transpose(Index minor_size) const {
    return CompressedSparseMatrix(minor_size, [this](const auto& visit) {
      for (Index major_index = 0; major_index < get_major_size(); ++major_index) {
        for (const Entry& entry : (*this)[major_index]) {
          visit(entry.minor_index, major_index, entry.weight);
        }
      }
    });
  }

private:
  std::vector<Index> offsets_;
  std::vector<Entry> entries_;
};

/// Computes a contiguous range of outputs. Sparse inputs such as spikes are processed by column,
/// which skips zeros; dense inputs are processed by row, several steps at a time. Both paths sum in
/// column order, so they round identically.
template <class T> class SparsePartition final : public TransformPartition {
public:
  SparsePartition(CompressedSparseMatrix<T> columns, Index first, Index size)
      : first_output_(first), columns_(std::move(columns)), rows_(columns_.make_transpose(size)),
        sums_(size), nonzero_columns_(columns_.get_major_size()),
        inputs_(columns_.get_major_size()) {}

  void apply(ConstRows in, Rows out) override {
    for (Index step = 0; step < in.rows; step += steps_per_batch) {
      const Index count = std::min(steps_per_batch, in.rows - step);
      const ConstRows inputs = in.slice_rows(step, count);
      const Rows outputs =
          out.slice_rows(step, count).slice_cols(first_output_, rows_.get_major_size());
      // A batch processed by row costs about as much as one dense step processed by column.
      if (count * (in.cols - std::ranges::count(inputs[0], 0.0)) >= in.cols) {
        apply_by_rows(inputs, outputs);
        continue;
      }
      for (Index i = 0; i < count; ++i) {
        apply_by_columns(inputs[i], outputs[i]);
      }
    }
  }

  double estimate_cost() const override {
    return 0.1 * static_cast<double>(rows_.get_entry_count()) +
           0.4 * static_cast<double>(rows_.get_major_size() + columns_.get_major_size());
  }

private:
  static constexpr Index steps_per_batch = 8;
  /// One value per step. Uses a vector type, because GCC does not keep a plain array in registers.
  struct StepVector {
    using Vector [[gnu::vector_size(steps_per_batch * sizeof(T))]] = T;
    Vector lanes;
  };

  void apply_by_rows(ConstRows in, Rows out) {
    for (Index col = 0; col < in.cols; ++col) {
      for (Index step = 0; step < steps_per_batch; ++step) {
        inputs_[col].lanes[step] = static_cast<T>(in(std::min(step, in.rows - 1), col));
      }
    }
    Index row = 0;
    for (; row + 4 <= out.cols; row += 4) {
      sum_rows<4>(row, out);
    }
    for (; row < out.cols; ++row) {
      sum_rows<1>(row, out);
    }
  }

  /// Computes `Count` output rows starting at `first`. Interleaves the rows up to the length of the
  /// shortest, to hide the latency of each sum's dependency chain.
  template <Index Count> void sum_rows(Index first, Rows out) const {
    std::array<std::span<const typename CompressedSparseMatrix<T>::Entry>, Count> rows;
    std::array<StepVector, Count> sums{};
    const auto accumulate_entry = [&](Index row, std::size_t i) {
      sums[row].lanes += rows[row][i].weight * inputs_[rows[row][i].minor_index].lanes;
    };
    std::size_t min_row_size = rows_[first].size();
    for (Index row = 0; row < Count; ++row) {
      rows[row] = rows_[first + row];
      min_row_size = std::min(min_row_size, rows[row].size());
    }
    for (std::size_t i = 0; i < min_row_size; ++i) {
      for (Index row = 0; row < Count; ++row) {
        accumulate_entry(row, i);
      }
    }
#pragma GCC unroll 4
    for (Index row = 0; row < Count; ++row) {
      for (std::size_t i = min_row_size; i < rows[row].size(); ++i) {
        accumulate_entry(row, i);
      }
      const StepVector sum = sums[row];
      for (Index step = 0; step < out.rows; ++step) {
        out(step, first + row) = sum.lanes[step];
      }
    }
  }

  void apply_by_columns(std::span<const double> in, std::span<double> out) {
    std::ranges::fill(sums_, T{0});
    for (const Index col : find_nonzero_columns(in)) {
      const auto value = static_cast<T>(in[col]);
      for (const auto& entry : columns_[col]) {
        sums_[entry.minor_index] += entry.weight * value;
      }
    }
    std::ranges::copy(sums_, out.begin());
  }

  /// Returns the indices of nonzero `values`. Branch-free, because spikes are unpredictable.
  std::span<const Index> find_nonzero_columns(std::span<const double> values) {
    std::size_t count = 0;
    for (Index col = 0; col < std::ssize(values); ++col) {
      nonzero_columns_[count] = col;
      count += values[col] != 0 ? 1 : 0;
    }
    return {nonzero_columns_.data(), count};
  }

  Index first_output_;
  CompressedSparseMatrix<T> columns_;
  CompressedSparseMatrix<T> rows_;
  std::vector<T> sums_;
  std::vector<Index> nonzero_columns_;
  AlignedVector<StepVector> inputs_;
};

template <class T>
TransformPartitions make_typed_partitions(TransformShape shape, ConstRows indices,
                                          std::span<const double> weights,
                                          const TransformPartitionOptions& options) {
  const Index out_axis = options.transposed ? 1 : 0;
  if (options.transposed) {
    std::swap(shape.size_out, shape.size_in);
  }
  TransformPartitions partitions;
  for (Index partition = 0; partition < options.partition_count; ++partition) {
    const Index first = shape.size_out * partition / options.partition_count;
    const Index size = shape.size_out * (partition + 1) / options.partition_count - first;
    CompressedSparseMatrix<T> columns(shape.size_in, [&](const auto& visit) {
      for (Index entry = 0; entry < indices.rows; ++entry) {
        const Index row = static_cast<Index>(indices(entry, out_axis)) - first;
        if (row >= 0 && row < size) {
          visit(static_cast<Index>(indices(entry, 1 - out_axis)), row,
                static_cast<T>(weights[entry]));
        }
      }
    });
    partitions.push_back(std::make_unique<SparsePartition<T>>(std::move(columns), first, size));
  }
  return partitions;
}

} // namespace

TransformPartitions make_sparse_partitions(const TransformShape& shape, ConstRows indices,
                                           const Array& weights,
                                           const TransformPartitionOptions& options) {
  return options.single_precision
             ? make_typed_partitions<float>(shape, indices, weights.values(), options)
             : make_typed_partitions<double>(shape, indices, weights.values(), options);
}

} // namespace nef
