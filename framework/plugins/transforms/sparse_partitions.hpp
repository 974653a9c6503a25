#pragma once

#include <nef/partitioned_transform.hpp>

namespace nef {

/// Partitions a sparse matrix by output. Row i of `indices` is the [output, input] index pair of
/// `weights[i]`.
TransformPartitions make_sparse_partitions(const TransformShape& shape, ConstRows indices,
                                           const Array& weights,
                                           const TransformPartitionOptions& options);

} // namespace nef
