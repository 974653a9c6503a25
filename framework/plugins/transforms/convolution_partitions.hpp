#pragma once

#include "framework/plugins/transforms/correlator.hpp"

namespace nef {

struct ConvolutionLayout {
  ConvolutionAxis y{};
  ConvolutionAxis x{};
  Index channel_count = 1;
  Index filter_count = 1;
  Index group_count = 1;
  bool channels_last = true;
};

/// Partitions a convolution by output. The axes of `kernel` are y, x, channel within the group, and
/// filter.
TransformPartitions make_convolution_partitions(const ConvolutionLayout& layout,
                                                const Array& kernel,
                                                const TransformPartitionOptions& options);

} // namespace nef
