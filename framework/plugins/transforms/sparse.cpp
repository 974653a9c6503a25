#include "framework/plugins/transforms/shape.hpp"
#include "framework/plugins/transforms/sparse_partitions.hpp"

#include <nef/parts/transforms.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace nef {
namespace {

constexpr double max_index = std::numeric_limits<std::int32_t>::max();

class SparseModel : public PartitionedTransform {
public:
  explicit SparseModel(const Sparse& sparse)
      : shape_(sparse.shape), indices_(sparse.indices), init_(sparse.init) {
    if (indices_.rank() != 2 || indices_.cols() != 2 || indices_.rows() == 0) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("indices must be a list of [row, column] pairs, not {}",
                                   format_shape(indices_.shape())),
                       "indices");
    }
    for (const double index : indices_.values()) {
      if (index < 0 || index > max_index || index != std::floor(index)) {
        throw ModelError(
            ErrorCode::invalid_value,
            fmt::format("indices must be integers from 0 to {}, not {}", max_index, index),
            "indices");
      }
    }
    init_.check_shape({.count = indices_.rows()}, "init");
  }

  void check(const TransformShape& shape) const override {
    shape_.check(shape);
    const ConstRows pairs = indices_.matrix();
    for (Index entry = 0; entry < pairs.rows; ++entry) {
      if (pairs(entry, 0) >= shape.size_out || pairs(entry, 1) >= shape.size_in) {
        throw ModelError(ErrorCode::index_out_of_range,
                         fmt::format("indices entry [{}, {}] is out of range for the connection's "
                                     "{} x {} matrix: pairs are zero-based [output, input]",
                                     pairs(entry, 0), pairs(entry, 1), shape.size_out,
                                     shape.size_in),
                         "transform");
      }
    }
  }

  Array weights(const TransformShape& /*shape*/, const Random& random) const override {
    return init_.materialize({.count = indices_.rows()}, random, "init").reshape({indices_.rows()});
  }

  TransformPartitions make_partitions(const TransformShape& shape, const Array& weights,
                                      const TransformPartitionOptions& options) const override {
    return make_sparse_partitions(shape, indices_.matrix(), weights, options);
  }

private:
  DeclaredShape shape_;
  Array indices_;
  Values init_;
};

} // namespace

void Sparse::declare(Parameters& parameters) {
  DeclaredShape::declare(parameters, shape);
  parameters
      .add("indices", indices,
           "The [output, input] index pair of each entry. Duplicate entries are summed.")
      .required();
  parameters.add("init", init, "The weights: a scalar, one value per entry, or a distribution.");
}

std::shared_ptr<const TransformModel> Sparse::make() const {
  return std::make_shared<SparseModel>(*this);
}

} // namespace nef
