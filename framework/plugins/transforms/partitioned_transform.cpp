#include <nef/partitioned_transform.hpp>

namespace nef {
namespace {

class UnpartitionedOperator final : public LinearOperator {
public:
  UnpartitionedOperator(TransformPartitions forward, TransformPartitions transposed)
      : forward_(std::move(forward.front())), transposed_(std::move(transposed.front())) {}

  void apply(ConstRows in, Rows out) override { forward_->apply(in, out); }
  void apply_transposed(ConstRows in, Rows out) override { transposed_->apply(in, out); }

private:
  std::unique_ptr<TransformPartition> forward_;
  std::unique_ptr<TransformPartition> transposed_;
};

} // namespace

std::unique_ptr<LinearOperator> PartitionedTransform::make_operator(const TransformShape& shape,
                                                                    const Array& weights) const {
  return std::make_unique<UnpartitionedOperator>(
      make_partitions(shape, weights, {}), make_partitions(shape, weights, {.transposed = true}));
}

} // namespace nef
