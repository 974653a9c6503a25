#pragma once

#include <nef/error.hpp>
#include <nef/transform.hpp>

#include <fmt/format.h>

namespace nef {

/// Throws ModelError unless the transform's shape, `actual`, equals the connection's, `expected`.
inline void require_shape(const TransformShape& actual, const TransformShape& expected) {
  if (actual.size_out != expected.size_out || actual.size_in != expected.size_in) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format(
            "the transform maps size {} to size {}, but the connection maps size {} to size {}",
            actual.size_in, actual.size_out, expected.size_in, expected.size_out),
        "transform");
  }
}

/// The optional `shape` of Dense and Sparse.
class DeclaredShape {
public:
  explicit DeclaredShape(Shape shape) : shape_(std::move(shape)) {
    if (!shape_.empty() && (shape_.size() != 2 || shape_[0] < 1 || shape_[1] < 1)) {
      throw ModelError(ErrorCode::invalid_value,
                       fmt::format("shape must be two positive sizes, [outputs, inputs], not [{}]",
                                   fmt::join(shape_, ", ")),
                       "shape");
    }
  }

  static void declare(Parameters& parameters, Shape& shape) {
    parameters.add("shape", shape,
                   "The matrix shape, [outputs, inputs]. Defaults to the connection's sizes.");
  }

  void check(const TransformShape& expected) const {
    if (!shape_.empty()) {
      require_shape({shape_[0], shape_[1]}, expected);
    }
  }

private:
  Shape shape_;
};

} // namespace nef
