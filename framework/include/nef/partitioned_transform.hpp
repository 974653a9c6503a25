#pragma once

#include <nef/transform.hpp>

#include <memory>
#include <vector>

namespace nef {

/// Computes a subset of the outputs of a linear map. It is not thread-safe.
class TransformPartition {
public:
  virtual ~TransformPartition() = default;

  /// Behaves like LinearOperator::apply, but does not modify the outputs of other partitions.
  virtual void apply(ConstRows in, Rows out) = 0;
  /// Returns the approximate cost of one row, in nanoseconds.
  virtual double estimate_cost() const = 0;
};

using TransformPartitions = std::vector<std::unique_ptr<TransformPartition>>;

/// The options of PartitionedTransform::make_partitions.
struct TransformPartitionOptions {
  Index partition_count = 1;     ///< Results do not depend on it.
  bool single_precision = false; ///< Whether to compute in single precision.
  bool transposed = false;       ///< Whether to apply the transposed map.
};

/// A transform that the engine can partition across threads, and run in either precision.
class PartitionedTransform : public TransformModel {
public:
  /// Creates partitions that together compute every output once. `weights` is the result of
  /// TransformModel::weights.
  virtual TransformPartitions make_partitions(const TransformShape& shape, const Array& weights,
                                              const TransformPartitionOptions& options) const = 0;
  /// Creates an operator with one double-precision partition for each direction.
  std::unique_ptr<LinearOperator> make_operator(const TransformShape& shape,
                                                const Array& weights) const final;
};

} // namespace nef
