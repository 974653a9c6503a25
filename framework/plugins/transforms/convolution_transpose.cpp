#include <nef/error.hpp>
#include <nef/parts/transforms.hpp>

#include "framework/plugins/transforms/shape.hpp"
#include <nef/partitioned_transform.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace nef {
namespace {

/// Returns `kernel` with its channel and filter axes swapped.
Array swap_last_two_axes(const Array& kernel) {
  Shape shape = kernel.shape();
  const Index rows = shape[shape.size() - 2];
  const Index cols = shape.back();
  std::swap(shape[shape.size() - 2], shape.back());
  Array result = Array::zeros(shape);
  const std::span<double> out = result.edit();
  for (Index i = 0; i < kernel.size(); ++i) {
    const Index block_offset = i % (rows * cols);
    out[i - block_offset + block_offset % cols * rows + block_offset / cols] = kernel[i];
  }
  return result;
}

/// Computes the smallest output shape that the forward convolution maps to `type.input_shape`.
Shape compute_min_output_shape(const ConvolutionTranspose& type) {
  // Validate the sizes before use with a "same"-padded convolution, which accepts any input size.
  Shape shape = Convolution{.n_filters = type.n_filters,
                            .input_shape = type.input_shape,
                            .kernel_size = type.kernel_size,
                            .strides = type.strides,
                            .padding = "same",
                            .channels_last = type.channels_last}
                    .output_shape();
  for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) {
    const std::size_t shape_index = type.channels_last ? axis : axis + 1;
    shape[shape_index] = (type.input_shape[shape_index] - 1) * type.strides[axis] +
                         (type.padding == "same" ? 1 : type.kernel_size[axis]);
  }
  return shape;
}

/// Returns the convolution whose transpose is `type`. Throws ModelError if the shapes do not match.
Convolution make_forward_convolution(const ConvolutionTranspose& type) {
  const auto get_channel_count = [&](const Shape& shape) {
    return type.channels_last ? shape.back() : shape.front();
  };
  const Shape min_output_shape = compute_min_output_shape(type);
  Convolution forward{.n_filters = get_channel_count(type.input_shape),
                      .input_shape =
                          type.output_shape.empty() ? min_output_shape : type.output_shape,
                      .kernel_size = type.kernel_size,
                      .strides = type.strides,
                      .padding = type.padding,
                      .channels_last = type.channels_last,
                      .init = type.init};
  if (forward.input_shape.size() != min_output_shape.size() ||
      get_channel_count(forward.input_shape) != type.n_filters ||
      !std::ranges::equal(forward.input_shape, min_output_shape, std::greater_equal()) ||
      forward.output_shape() != type.input_shape) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("output_shape must be [{}], or larger along each spatial axis by "
                                 "less than the stride, not [{}]",
                                 fmt::join(min_output_shape, ", "),
                                 fmt::join(type.output_shape, ", ")),
                     "output_shape");
  }
  if (const Array& kernel = type.init.array(); kernel.rank() > 0) {
    Shape expected_shape = type.kernel_size;
    expected_shape.insert(expected_shape.end(), {forward.n_filters, type.n_filters});
    if (kernel.shape() != expected_shape) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("init must be {} (spatial axes, channels, filters), not {}",
                                   format_shape(expected_shape), format_shape(kernel.shape())),
                       "init");
    }
    forward.init = swap_last_two_axes(kernel);
  }
  return forward;
}

class TransposeModel : public PartitionedTransform {
public:
  explicit TransposeModel(const Convolution& forward)
      : forward_(std::static_pointer_cast<const PartitionedTransform>(forward.make())),
        forward_shape_{count_elements(forward.output_shape()),
                       count_elements(forward.input_shape)} {}

  void check(const TransformShape& shape) const override {
    require_shape({forward_shape_.size_in, forward_shape_.size_out}, shape);
  }

  Array weights(const TransformShape& /*shape*/, const Random& random) const override {
    return swap_last_two_axes(forward_->weights(forward_shape_, random));
  }

  TransformPartitions make_partitions(const TransformShape& /*shape*/, const Array& weights,
                                      const TransformPartitionOptions& options) const override {
    return forward_->make_partitions(
        forward_shape_, swap_last_two_axes(weights),
        {options.partition_count, options.single_precision, !options.transposed});
  }

private:
  std::shared_ptr<const PartitionedTransform> forward_;
  TransformShape forward_shape_;
};

} // namespace

void ConvolutionTranspose::declare(Parameters& parameters) {
  parameters.add("n_filters", n_filters, "The number of output channels.").required().at_least(1);
  parameters
      .add("input_shape", input_shape,
           "The shape of the input: one or two spatial sizes and the channel count.")
      .required();
  parameters.add("output_shape", output_shape,
                 "The shape of the output. Defaults to the smallest valid shape.");
  parameters.add("kernel_size", kernel_size, "The size of the kernel along each spatial axis.");
  parameters.add("strides", strides,
                 "The step in the output between adjacent inputs, along each spatial axis.");
  parameters
      .add("padding", padding,
           "The padding mode of the forward convolution, which maps the output to the input.")
      .one_of({"valid", "same"});
  parameters.add("channels_last", channels_last,
                 "Whether the channel axis is last rather than first.");
  parameters.add("init", init,
                 "The kernel, with shape (spatial axes, channels, filters), or a distribution.");
}

std::shared_ptr<const TransformModel> ConvolutionTranspose::make() const {
  return std::make_shared<TransposeModel>(make_forward_convolution(*this));
}

} // namespace nef
