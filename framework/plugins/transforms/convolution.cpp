#include "framework/plugins/transforms/convolution_partitions.hpp"
#include "framework/plugins/transforms/shape.hpp"

#include <nef/parts/transforms.hpp>

#include <algorithm>

namespace nef {
namespace {

constexpr Index max_size = Index{1} << 28;

void check_sizes(const Shape& sizes, std::size_t count, const char* key) {
  if (sizes.size() != count) {
    throw ModelError(
        ErrorCode::shape_mismatch,
        fmt::format("{} has {} sizes, expected {}, one for each spatial axis of input_shape", key,
                    sizes.size(), count),
        key);
  }
  for (const Index size : sizes) {
    if (size < 1 || size > max_size) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format("{} must contain sizes from 1 to {}, not {}", key, max_size, size), key);
    }
  }
}

ConvolutionAxis make_axis(Index input_size, Index kernel_size, Index stride, bool is_padded) {
  if (is_padded) {
    const Index output_size = (input_size + stride - 1) / stride;
    const Index padding = std::max<Index>((output_size - 1) * stride + kernel_size - input_size, 0);
    return {input_size, kernel_size, stride, output_size, padding / 2};
  }
  if (kernel_size > input_size) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("kernel_size = {} exceeds the input size {}: decrease "
                                 "kernel_size, or set padding to 'same'",
                                 kernel_size, input_size),
                     "kernel_size");
  }
  return {input_size, kernel_size, stride, (input_size - kernel_size) / stride + 1, 0};
}

ConvolutionLayout make_convolution_layout(const Convolution& type) {
  const std::size_t rank = type.input_shape.size();
  if (rank != 2 && rank != 3) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("input_shape has {} sizes, expected 2 or 3: one or two spatial "
                                 "sizes and a channel count, such as [28, 28, 1]",
                                 rank),
                     "input_shape");
  }
  check_sizes(type.input_shape, rank, "input_shape");
  check_sizes(type.kernel_size, rank - 1, "kernel_size");
  const Shape strides = type.strides == Shape{1, 1} ? Shape(rank - 1, 1) : type.strides;
  check_sizes(strides, rank - 1, "strides");

  const Index channel_count =
      type.channels_last ? type.input_shape.back() : type.input_shape.front();
  if (type.groups < 1 || channel_count % type.groups != 0 || type.n_filters % type.groups != 0) {
    throw ModelError(
        ErrorCode::invalid_value,
        fmt::format("groups = {} must divide both the input channel count {} and n_filters = {}",
                    type.groups, channel_count, type.n_filters),
        "groups");
  }
  const auto make_spatial_axis = [&](std::size_t i) {
    return make_axis(type.input_shape[type.channels_last ? i : i + 1], type.kernel_size[i],
                     strides[i], type.padding == "same");
  };
  return {.y = rank == 3 ? make_spatial_axis(0) : ConvolutionAxis{},
          .x = make_spatial_axis(rank - 2),
          .channel_count = channel_count,
          .filter_count = type.n_filters,
          .group_count = type.groups,
          .channels_last = type.channels_last};
}

class ConvolutionModel : public PartitionedTransform {
public:
  explicit ConvolutionModel(const Convolution& type)
      : layout_(make_convolution_layout(type)),
        shape_{count_elements(type.output_shape()), count_elements(type.input_shape)},
        kernel_shape_(type.kernel_size), init_(type.init) {
    kernel_shape_.insert(kernel_shape_.end(),
                         {layout_.channel_count / layout_.group_count, layout_.filter_count});
    if (count_elements(kernel_shape_) > max_size) {
      throw ModelError(ErrorCode::limit_exceeded,
                       fmt::format("the kernel must have at most {} weights, but is {}", max_size,
                                   format_shape(kernel_shape_)),
                       "kernel_size");
    }
    if (init_.array().rank() > 0 && init_.array().shape() != kernel_shape_) {
      throw ModelError(
          ErrorCode::shape_mismatch,
          fmt::format("init must be {} (spatial axes, channels per group, filters), not {}",
                      format_shape(kernel_shape_), format_shape(init_.array().shape())),
          "init");
    }
  }

  void check(const TransformShape& shape) const override { require_shape(shape_, shape); }

  Array weights(const TransformShape& /*shape*/, const Random& random) const override {
    if (init_.array().rank() > 0) {
      return init_.array();
    }
    const Draw draw{count_elements(kernel_shape_) / layout_.filter_count, layout_.filter_count};
    return init_.materialize(draw, random, "init").reshape(kernel_shape_);
  }

  TransformPartitions make_partitions(const TransformShape& /*shape*/, const Array& weights,
                                      const TransformPartitionOptions& options) const override {
    return make_convolution_partitions(layout_, weights, options);
  }

private:
  ConvolutionLayout layout_;
  TransformShape shape_;
  Shape kernel_shape_;
  Values init_;
};

} // namespace

void Convolution::declare(Parameters& parameters) {
  parameters.add("n_filters", n_filters, "The number of output channels.").required().at_least(1);
  parameters
      .add("input_shape", input_shape,
           "The shape of the input: one or two spatial sizes and the channel count.")
      .required();
  parameters.add("kernel_size", kernel_size, "The size of the kernel along each spatial axis.");
  parameters.add("strides", strides,
                 "The step in the input between adjacent outputs, along each spatial axis.");
  parameters
      .add("padding", padding,
           "The padding mode. valid adds no padding; same pads with zeros, so that only strides "
           "reduce the output size.")
      .one_of({"valid", "same"});
  parameters.add("channels_last", channels_last,
                 "Whether the channel axis is last rather than first.");
  parameters.add(
      "init", init,
      "The kernel, with shape (spatial axes, channels per group, filters), or a distribution.");
  parameters
      .add("groups", groups,
           "The number of independent groups into which the channels and filters are split.")
      .at_least(1);
}

std::shared_ptr<const TransformModel> Convolution::make() const {
  return std::make_shared<ConvolutionModel>(*this);
}

Shape Convolution::output_shape() const {
  const ConvolutionLayout layout = make_convolution_layout(*this);
  Shape shape{layout.x.output_size};
  if (input_shape.size() == 3) {
    shape.insert(shape.begin(), layout.y.output_size);
  }
  shape.insert(channels_last ? shape.end() : shape.begin(), n_filters);
  return shape;
}

} // namespace nef
