#pragma once

#include <nef/parts/distributions.hpp>
#include <nef/transform.hpp>

#include <memory>
#include <string>

// The built-in transforms. Each is a plug-in type (see PluginOf), whose parameters and ranges are
// listed in docs/types.md.
namespace nef {

class Catalogue;

/// A dense transform with the values `init`. `shape` is {outputs, inputs}, and defaults to that of
/// the connection.
struct Dense {
  static constexpr About about{"Dense", "A number, a diagonal or a full matrix."};

  Shape shape{};
  Values init = 1.0;

  void declare(Parameters& parameters);
  std::shared_ptr<const TransformModel> make() const;
};

/// A sparse matrix of `shape` {outputs, inputs}. It has one weight per {output, input} row of
/// `indices`, and weights with the same indices are summed.
struct Sparse {
  static constexpr About about{"Sparse", "A matrix defined by its nonzero entries."};

  Shape shape{};
  Array indices{};
  Values init = 1.0;

  void declare(Parameters& parameters);
  std::shared_ptr<const TransformModel> make() const;
};

/// A convolution over one or two spatial axes. `input_shape` includes the channel axis. The weights
/// are the kernel, whose axes are space, input channel within the group, and filter.
struct Convolution {
  static constexpr About about{"Convolution",
                               "Convolves a signal or an image with a set of filters."};

  Index n_filters = 0;
  Shape input_shape{};
  Shape kernel_size{3, 3};
  Shape strides{1, 1};
  std::string padding = "valid";
  bool channels_last = true;
  Values init = Uniform{.low = -1, .high = 1};
  Index groups = 1;

  void declare(Parameters& parameters);
  std::shared_ptr<const TransformModel> make() const;
  /// Returns the output shape, ordered like `input_shape`, with one channel per filter. Throws
  /// ModelError if the parameters are inconsistent.
  Shape output_shape() const;
};

/// A transposed convolution. `output_shape` defaults to the smallest valid shape. The weights are
/// the kernel, whose axes are space, input channel, and filter.
struct ConvolutionTranspose {
  static constexpr About about{"ConvolutionTranspose",
                               "The transpose of a Convolution, which upsamples an image."};

  Index n_filters = 0;
  Shape input_shape{};
  Shape output_shape{};
  Shape kernel_size{3, 3};
  Shape strides{1, 1};
  std::string padding = "valid";
  bool channels_last = true;
  Values init = Uniform{.low = -1, .high = 1};

  void declare(Parameters& parameters);
  std::shared_ptr<const TransformModel> make() const;
};

/// Registers the built-in transforms. Throws ModelError if one is already registered.
void add_transforms(Catalogue& catalogue);

} // namespace nef
