#pragma once

#include <nef/partitioned_transform.hpp>

namespace nef {

/// One spatial axis of a convolution. The defaults describe the unused y axis of a 1-D input.
struct ConvolutionAxis {
  Index input_size = 1;
  Index kernel = 1;
  Index stride = 1;
  Index output_size = 1;
  Index padding = 0; ///< Zeros before the input or, if negative, inputs to skip.
};

/// The offset and strides, in elements, of an image within a flat vector.
struct ImageView {
  Index offset = 0;
  Index y_stride = 0;
  Index x_stride = 0;
  Index channel_stride = 0;

  Index get_offset(Index y, Index x, Index channel) const {
    return offset + y * y_stride + x * x_stride + channel * channel_stride;
  }
};

/// The cross-correlation of an image with a kernel: a complete convolution, or a partition of one.
struct Correlation {
  ConvolutionAxis y{};
  ConvolutionAxis x{};
  Index channel_count = 1;
  Index filter_count = 1;
  Index group_count = 1;
  ImageView in{};
  ImageView out{};
  Array kernel{}; ///< The axes are y, x, channel within the group, and filter.
};

/// Creates a partition that computes all of `correlations`.
std::unique_ptr<TransformPartition> make_correlator(std::span<const Correlation> correlations,
                                                    bool single_precision);

} // namespace nef
