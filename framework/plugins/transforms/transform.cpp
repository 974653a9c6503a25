#include <nef/error.hpp>
#include <nef/transform.hpp>

#include <fmt/core.h>

namespace nef {
namespace {

constexpr const char* transform_key = "transform";

bool is_square(const TransformShape& shape) { return shape.size_out == shape.size_in; }

bool matches_transform_shape(const Array& array, const TransformShape& shape) {
  if (array.rank() >= 2) {
    return array.shape() == Shape{shape.size_out, shape.size_in};
  }
  const bool has_length = array.rank() == 0 || array.size() == shape.size_out;
  return has_length && (is_square(shape) || shape.size_in == 1);
}

void check_array(const Array& array, const TransformShape& shape) {
  if (!matches_transform_shape(array, shape)) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the transform is {0}, but must map size {1} to size {2}: use a "
                                 "{2} x {1} matrix, with one row per output",
                                 format_shape(array.shape()), shape.size_in, shape.size_out),
                     transform_key);
  }
  if (!array.is_finite()) {
    throw ModelError(ErrorCode::not_finite, "the transform must contain only finite numbers",
                     transform_key);
  }
}

} // namespace

void Transform::check(const TransformShape& shape) const {
  if (type_) {
    type_->check(shape);
  } else if (values_.array().has_value()) {
    check_array(values_.array(), shape);
  } else if (!has_value() && !is_square(shape)) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the connection's output has size {0}, but post expects size {1}: "
                                 "slice pre or post, or add a {1} x {0} transform",
                                 shape.size_in, shape.size_out),
                     "post");
  }
}

Array Transform::weights(const TransformShape& shape, const Random& random) const {
  check(shape);
  if (type_) {
    return type_->weights(shape, random);
  }
  if (!has_value()) {
    return 1.0;
  }
  const Array& array = values_.array();
  if (array.has_value() && (array.rank() == 2 || is_square(shape))) {
    return array;
  }
  return values_.materialize({.count = shape.size_out, .width = shape.size_in}, random,
                             transform_key);
}

} // namespace nef
