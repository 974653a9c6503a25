#include "framework/plugins/transforms/convolution_partitions.hpp"

#include <algorithm>

namespace nef {
namespace {

ImageView make_image_view(Index height, Index width, Index channels, bool channels_last) {
  return channels_last ? ImageView{0, width * channels, channels, 1}
                       : ImageView{0, width, 1, height * width};
}

/// One axis of the transposed convolution, restricted to outputs `first`, `first + stride`, and so
/// on. These outputs use the same kernel taps, so they form a stride-1 convolution with those taps
/// reversed.
struct ReversedAxis {
  ConvolutionAxis axis;
  Index last_tap;

  ReversedAxis(const ConvolutionAxis& forward, Index first) {
    const Index stride = forward.stride;
    const Index phase = (first + forward.padding) % stride;
    const Index tap_count = (forward.kernel - phase + stride - 1) / stride;
    axis = {.input_size = forward.output_size,
            .kernel = tap_count,
            .output_size = (forward.input_size - first + stride - 1) / stride,
            .padding = tap_count - 1 - (first + forward.padding) / stride};
    last_tap = phase + (tap_count - 1) * stride;
  }
};

Array reverse_kernel(const Correlation& forward, const ReversedAxis& y, const ReversedAxis& x) {
  const Index channels = forward.channel_count / forward.group_count;
  const Index filters = forward.filter_count / forward.group_count;
  std::vector<double> weights;
  for (Index tap = 0; tap < y.axis.kernel * x.axis.kernel; ++tap) {
    const Index tap_y = y.last_tap - tap / x.axis.kernel * forward.y.stride;
    const Index tap_x = x.last_tap - tap % x.axis.kernel * forward.x.stride;
    for (Index filter = 0; filter < filters; ++filter) {
      for (Index channel = 0; channel < forward.channel_count; ++channel) {
        const Index row = (tap_y * forward.x.kernel + tap_x) * channels + channel % channels;
        weights.push_back(
            forward.kernel[row * forward.filter_count + channel / channels * filters + filter]);
      }
    }
  }
  return weights;
}

std::vector<Correlation> make_transposed_correlations(const Correlation& forward) {
  const ImageView& image = forward.in;
  std::vector<Correlation> correlations;
  for (Index first_y = 0; first_y < std::min(forward.y.stride, forward.y.input_size); ++first_y) {
    for (Index first_x = 0; first_x < std::min(forward.x.stride, forward.x.input_size); ++first_x) {
      const ReversedAxis y(forward.y, first_y);
      const ReversedAxis x(forward.x, first_x);
      correlations.push_back(
          {.y = y.axis,
           .x = x.axis,
           .channel_count = forward.filter_count,
           .filter_count = forward.channel_count,
           .group_count = forward.group_count,
           .in = forward.out,
           .out = {image.get_offset(first_y, first_x, 0), image.y_stride * forward.y.stride,
                   image.x_stride * forward.x.stride, image.channel_stride},
           .kernel = reverse_kernel(forward, y, x)});
    }
  }
  return correlations;
}

/// Restricts `correlation` to output band `band` of `band_count`. The band may be empty.
Correlation make_output_band(Correlation correlation, Index band, Index band_count) {
  const bool split_by_rows = correlation.y.output_size >= band_count;
  ConvolutionAxis& axis = split_by_rows ? correlation.y : correlation.x;
  const Index first = axis.output_size * band / band_count;
  axis.output_size = axis.output_size * (band + 1) / band_count - first;
  axis.padding -= first * axis.stride;
  correlation.out.offset +=
      first * (split_by_rows ? correlation.out.y_stride : correlation.out.x_stride);
  return correlation;
}

} // namespace

TransformPartitions make_convolution_partitions(const ConvolutionLayout& layout,
                                                const Array& kernel,
                                                const TransformPartitionOptions& options) {
  const Correlation full_correlation{
      .y = layout.y,
      .x = layout.x,
      .channel_count = layout.channel_count,
      .filter_count = layout.filter_count,
      .group_count = layout.group_count,
      .in = make_image_view(layout.y.input_size, layout.x.input_size, layout.channel_count,
                            layout.channels_last),
      .out = make_image_view(layout.y.output_size, layout.x.output_size, layout.filter_count,
                             layout.channels_last),
      .kernel = kernel};
  const auto correlations = options.transposed ? make_transposed_correlations(full_correlation)
                                               : std::vector{full_correlation};
  TransformPartitions partitions;
  for (Index partition = 0; partition < options.partition_count; ++partition) {
    std::vector<Correlation> bands;
    for (const Correlation& correlation : correlations) {
      if (Correlation band = make_output_band(correlation, partition, options.partition_count);
          band.x.output_size > 0) {
        bands.push_back(std::move(band));
      }
    }
    partitions.push_back(make_correlator(bands, options.single_precision));
  }
  return partitions;
}

} // namespace nef
