#include "tests/support/error_assertions.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/support/matrices.hpp"
#include <nef/partitioned_transform.hpp>

#include <nef/parts/transforms.hpp>

#include <gmock/gmock.h>

namespace nef::test {
namespace {

using enum ErrorCode;
using testing::ElementsAre;

Array sample_transform_weights(const Transform& transform, Index size_out, Index size_in) {
  return transform.weights({size_out, size_in}, Random(1));
}

auto make_size_check_action(const Transform& transform, Index size_out, Index size_in) {
  return [=] { transform.check({size_out, size_in}); };
}

TEST(TransformTest, StoresWeightsWithMinimumRank) {
  EXPECT_TRUE(sample_transform_weights({}, 3, 3) == Array(1.0));
  EXPECT_TRUE(sample_transform_weights(2, 3, 3) == Array(2.0));
  EXPECT_TRUE(sample_transform_weights({1, 2}, 2, 2) == Array({1, 2}));
  EXPECT_TRUE(sample_transform_weights(Dense{.init = {1, 2}}, 2, 2) == Array({1, 2}));
  EXPECT_TRUE(sample_transform_weights(-3, 2, 1) == Array::filled({2, 1}, -3));
  EXPECT_TRUE(sample_transform_weights({1, 2}, 2, 1) == Array::from({2, 1}, {1, 2}));
  EXPECT_THAT(sample_transform_weights(Gaussian{}, 3, 3).shape(), ElementsAre(3, 3));
  EXPECT_THAT(sample_transform_weights(Dense{.shape = {2, 3}, .init = Gaussian{}}, 2, 3).shape(),
              ElementsAre(2, 3));
}

TEST(TransformTest, RejectsMismatchedSizesAndInvalidValues) {
  EXPECT_TRUE(is_rejected(make_size_check_action({}, 3, 1), shape_mismatch, "post",
                          "size 1, but post expects size 3"));
  EXPECT_TRUE(is_rejected(make_size_check_action(2, 3, 2), shape_mismatch, "transform",
                          "size 2 to size 3"));
  EXPECT_TRUE(is_rejected(make_size_check_action({1, 2}, 3, 3), shape_mismatch, "transform"));
  EXPECT_TRUE(
      is_rejected(make_size_check_action(Array::zeros({2, 3}), 3, 2), shape_mismatch, "transform"));
  EXPECT_TRUE(is_rejected(make_size_check_action(Array::zeros({2, 3, 1}), 2, 3), shape_mismatch,
                          "transform"));
  EXPECT_TRUE(is_rejected(make_size_check_action(NAN, 1, 1), not_finite, "transform"));
  EXPECT_TRUE(is_rejected(make_size_check_action(Dense{.shape = {2, 2}}, 3, 3), shape_mismatch,
                          "transform"));
  EXPECT_TRUE(is_plugin_rejected(Dense{.shape = {2}}, invalid_value, "shape"));
}

/// Applies every partition to `in`, `rows_per_call` rows at a time, and returns the combined
/// output.
Array apply_partitioned(const TransformType& type, const TransformShape& shape, const Array& in,
                        const TransformPartitionOptions& options, Index rows_per_call) {
  Array out = Array::filled({in.rows(), options.transposed ? shape.size_in : shape.size_out}, 9);
  for (const auto& partition : dynamic_cast<const PartitionedTransform&>(*type).make_partitions(
           shape, sample_transform_weights(type, shape.size_out, shape.size_in), options)) {
    for (Index row = 0; row < in.rows(); row += rows_per_call) {
      partition->apply(in.matrix().slice_rows(row, rows_per_call),
                       out.edit_matrix().slice_rows(row, rows_per_call));
    }
  }
  return out;
}

/// Checks that single-precision output approximates the product with `matrix`, and is independent
/// of the partition count and the number of rows per call.
void expect_partitions_match(const TransformType& type, const Array& matrix, bool transposed) {
  constexpr Index step_count = 11;
  const TransformShape shape{matrix.rows(), matrix.cols()};
  Array in = make_random_matrix(step_count, transposed ? shape.size_out : shape.size_in, 1);
  std::ranges::replace_if(in.edit(), [](double value) { return value < -0.5; }, 0.0);
  const Array unpartitioned = apply_partitioned(type, shape, in, {1, true, transposed}, step_count);
  EXPECT_LT(
      compute_relative_difference(
          unpartitioned, multiply_matrices_naively(in, transposed ? matrix : matrix.transpose())),
      1e-5)
      << type.to_string();
  EXPECT_TRUE(apply_partitioned(type, shape, in, {3, true, transposed}, 1) == unpartitioned)
      << type.to_string();
}

/// Checks the operator, and its transpose, entry by entry against `matrix`.
void expect_operator(const TransformType& type, const Array& matrix) {
  const TransformShape shape{matrix.rows(), matrix.cols()};
  const auto linear_operator =
      type->make_operator(shape, sample_transform_weights(type, shape.size_out, shape.size_in));
  // The second iteration detects state retained by `apply` or `apply_transposed`.
  for (int iteration = 0; iteration < 2; ++iteration) {
    Array transposed = Array::filled({shape.size_in, shape.size_out}, 9);
    linear_operator->apply(Array::identity(shape.size_in).matrix(), transposed.edit_matrix());
    EXPECT_TRUE(transposed.transpose() == matrix) << type.to_string();
    Array actual = Array::filled(matrix.shape(), 9);
    linear_operator->apply_transposed(Array::identity(shape.size_out).matrix(),
                                      actual.edit_matrix());
    EXPECT_TRUE(actual == matrix) << type.to_string();
    expect_partitions_match(type, matrix, iteration == 1);
  }
}

TEST(SparseTest, SumsDuplicateEntries) {
  const Array indices{{1, 2}, {0, 0}, {1, 2}, {1, 0}};
  expect_operator(Sparse{.indices = indices, .init = {1, 2, 3, 5}}, {{2, 0, 0}, {5, 0, 4}});
  expect_operator(Sparse{.shape = {2, 3}, .indices = indices}, {{1, 0, 0}, {1, 0, 2}});
}

TEST(SparseTest, MatchesDenseMatrix) {
  const Array matrix = make_random_matrix(20, 31, 2);
  std::vector<double> indices;
  std::vector<double> entries;
  for (Index i = 0; i < matrix.size(); ++i) {
    const Index shuffled_index = i * 77 % matrix.size();
    const Index row = shuffled_index / matrix.cols();
    indices.insert(indices.end(), {1.0 * row, 1.0 * (shuffled_index % matrix.cols())});
    entries.push_back(matrix[shuffled_index]);
  }
  expect_operator(
      Sparse{.indices = Array::from({matrix.size(), 2}, indices), .init = Array(entries)}, matrix);
}

TEST(SparseTest, RejectsInvalidIndices) {
  const auto make_index_pair = [](double row, double col) {
    return Array::from({1, 2}, {row, col});
  };
  EXPECT_TRUE(is_plugin_rejected(Sparse{.indices = {1, 2}}, shape_mismatch, "indices"));
  EXPECT_TRUE(is_plugin_rejected(Sparse{.indices = make_index_pair(-1, 0)}, invalid_value,
                                 "indices", "not -1"));
  EXPECT_TRUE(is_plugin_rejected(Sparse{.indices = make_index_pair(0.5, 0)}, invalid_value,
                                 "indices", "not 0.5"));
  EXPECT_TRUE(is_plugin_rejected(Sparse{.indices = make_index_pair(0, 0), .init = {1, 2}},
                                 shape_mismatch, "init"));
  EXPECT_TRUE(is_rejected(make_size_check_action(Sparse{.indices = make_index_pair(0, 3)}, 4, 3),
                          index_out_of_range, "transform", "[0, 3]"));
}

/// Returns every multi-index of `shape`, in row-major order.
std::vector<Shape> enumerate_indices(const Shape& shape) {
  std::vector<Shape> indices(count_elements(shape), shape);
  for (Index flat_index = 0; flat_index < std::ssize(indices); ++flat_index) {
    for (Index axis = std::ssize(shape) - 1, quotient = flat_index; axis >= 0;
         quotient /= shape[axis--]) {
      indices[flat_index][axis] = quotient % shape[axis];
    }
  }
  return indices;
}

/// Returns the weight from input index `in` to output index `out`, by the definition of
/// convolution.
double compute_reference_weight(const Convolution& type, const Shape& out_shape, const Shape& out,
                                const Shape& in) {
  const Index axis_count = std::ssize(type.kernel_size);
  const Index channel_axis = type.channels_last ? axis_count : 0;
  const Index channels_per_group = type.input_shape[channel_axis] / type.groups;
  if (in[channel_axis] / channels_per_group != out[channel_axis] / (type.n_filters / type.groups)) {
    return 0;
  }
  Index kernel_index = 0;
  for (Index i = 0; i < axis_count; ++i) {
    const Index axis = type.channels_last ? i : i + 1;
    const Index padded_extent = (out_shape[axis] - 1) * type.strides[i] + type.kernel_size[i];
    const Index padding = std::max<Index>(padded_extent - type.input_shape[axis], 0) / 2;
    const Index offset = in[axis] + padding - out[axis] * type.strides[i];
    if (offset < 0 || offset >= type.kernel_size[i]) {
      return 0;
    }
    kernel_index = kernel_index * type.kernel_size[i] + offset;
  }
  const Index row = kernel_index * channels_per_group + in[channel_axis] % channels_per_group;
  return type.init.array()[row * type.n_filters + out[channel_axis]];
}

Convolution make_random_convolution(Random& random) {
  Convolution type{.kernel_size = {}, .strides = {}, .groups = 1 + random.below(2)};
  type.n_filters = type.groups * (1 + random.below(3)) * (1 << random.below(4));
  type.padding = random.below(2) == 0 ? "valid" : "same";
  type.channels_last = random.below(2) == 0;
  for (Index axis_count = 1 + random.below(2); axis_count > 0; --axis_count) {
    type.input_shape.push_back(1 + random.below(8));
    type.kernel_size.push_back(1 +
                               random.below(type.padding == "same" ? 5 : type.input_shape.back()));
    type.strides.push_back(1 + random.below(3));
  }
  type.input_shape.insert(type.channels_last ? type.input_shape.end() : type.input_shape.begin(),
                          type.groups * (1 + random.below(2)));
  return type;
}

void expect_convolution(Convolution type) {
  const Shape out_shape = type.output_shape();
  type.init =
      sample_transform_weights(type, count_elements(out_shape), count_elements(type.input_shape));
  const std::vector<Shape> inputs = enumerate_indices(type.input_shape);
  std::vector<double> entries;
  for (const Shape& out : enumerate_indices(out_shape)) {
    for (const Shape& in : inputs) {
      entries.push_back(compute_reference_weight(type, out_shape, out, in));
    }
  }
  expect_operator(type, Array::from({count_elements(out_shape), std::ssize(inputs)}, entries));
}

TEST(ConvolutionTest, MatchesDefinitionOnEveryInstructionSet) {
  for_each_instruction_set([] {
    expect_convolution({.n_filters = 6, .input_shape = {9, 9, 2}});
    expect_convolution({.n_filters = 112, .input_shape = {4, 7, 2}, .groups = 2});
    Random random(1);
    for (int trial = 0; trial < 100; ++trial) {
      expect_convolution(make_random_convolution(random));
    }
  });
}

TEST(ConvolutionTest, ComputesOutputShape) {
  Convolution type{.n_filters = 4, .input_shape = {7, 10, 3}, .strides = {2, 3}};
  EXPECT_THAT(type.output_shape(), ElementsAre(3, 3, 4));
  type.padding = "same";
  EXPECT_THAT(type.output_shape(), ElementsAre(4, 4, 4));
  type = {.n_filters = 4, .input_shape = {2, 9}, .kernel_size = {3}, .channels_last = false};
  EXPECT_THAT(type.output_shape(), ElementsAre(4, 7));
}

TEST(ConvolutionTransposeTest, MatchesDefinitionAndValidatesShapes) {
  ConvolutionTranspose type{.n_filters = 1,
                            .input_shape = {2, 2},
                            .kernel_size = {3},
                            .strides = {2},
                            .init = Array::from({3, 2, 1}, {1, 10, 2, 20, 3, 30})};
  expect_operator(type,
                  {{1, 10, 0, 0}, {2, 20, 0, 0}, {3, 30, 1, 10}, {0, 0, 2, 20}, {0, 0, 3, 30}});
  type.output_shape = {6, 1};
  EXPECT_THAT(sample_transform_weights(type, 6, 4).shape(), ElementsAre(3, 2, 1));
  for (const Shape& invalid_shape : {Shape{4, 1}, Shape{7, 1}, Shape{5, 2}, Shape{5}}) {
    type.output_shape = invalid_shape;
    EXPECT_TRUE(is_plugin_rejected(type, shape_mismatch, "output_shape"));
  }
  EXPECT_TRUE(is_plugin_rejected(ConvolutionTranspose{2, {4}}, shape_mismatch, "input_shape"));
  EXPECT_TRUE(is_plugin_rejected(
      ConvolutionTranspose{
          .n_filters = 2, .input_shape = {4, 1}, .kernel_size = {3}, .init = {1, 2}},
      shape_mismatch, "init"));
}

TEST(ConvolutionTest, RejectsInvalidShapes) {
  const Shape image_shape{4, 4, 3};
  EXPECT_TRUE(is_plugin_rejected(Convolution{2, {4}}, shape_mismatch, "input_shape"));
  EXPECT_TRUE(is_plugin_rejected(Convolution{2, {4, 0, 1}}, invalid_value, "input_shape"));
  EXPECT_TRUE(is_plugin_rejected(Convolution{2, {4, 1}}, shape_mismatch, "kernel_size"));
  EXPECT_TRUE(is_plugin_rejected(Convolution{2, image_shape, {5, 1}}, shape_mismatch, "kernel_size",
                                 "kernel_size = 5"));
  EXPECT_TRUE(
      is_plugin_rejected(Convolution{2, image_shape, {1, 1}, {0, 1}}, invalid_value, "strides"));
  EXPECT_TRUE(
      is_plugin_rejected(Convolution{.n_filters = 2, .input_shape = image_shape, .groups = 2},
                         invalid_value, "groups"));
  EXPECT_TRUE(
      is_plugin_rejected(Convolution{.n_filters = 2, .input_shape = image_shape, .init = {1, 2}},
                         shape_mismatch, "init"));
  EXPECT_TRUE(is_rejected(make_size_check_action(Convolution{2, image_shape}, 9, 48),
                          shape_mismatch, "transform", "size 48 to size 8"));
}

} // namespace
} // namespace nef::test
