#include "framework/engine/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/engine/tile_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/engine/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace {

template <int Dimensions, class T>
HWY_INLINE void encode_unrolled(const TileSegment<T>& segment, const double* in,
                                T* HWY_RESTRICT current) {
  const Tag<T> d;
  const Index padded_size = segment.padded_size;
  const T* const bias = segment.bias;
  hn::Vec<Tag<T>> x[Dimensions + 1];
  for (int k = 0; k < Dimensions; ++k) {
    x[k] = hn::Set(d, static_cast<T>(in[k]));
  }
  for (Index i = 0; i < padded_size; i += lanes<T>) {
    auto sum = hn::Load(d, bias + i);
    for (int k = 0; k < Dimensions; ++k) {
      sum = hn::MulAdd(hn::Load(d, bias + (k + 1) * padded_size + i), x[k], sum);
    }
    hn::Store(sum, d, current + i);
  }
}

template <class T>
HWY_INLINE void encode_by_panels(const TileSegment<T>& segment, const double* in, T* inputs,
                                 T* current) {
  const MatrixLayout<T> layout{segment.padded_size, segment.dimensions};
  const T* encoders = segment.bias + segment.padded_size;
  convert(in, layout.cols, inputs);
  for (Index row = 0; row < layout.rows; row += layout.panel_rows) {
    multiply_panel<1>(PanelProduct<T>{encoders + row * layout.cols, layout.get_panel_width(row),
                                      inputs, 0, segment.bias + row, current + row},
                      AllColumns{layout.cols});
  }
}

template <class T>
HWY_INLINE void encode(const TileSegment<T>& segment, const double* in, T* inputs, T* current) {
  static_assert(max_unrolled_dimensions == 4);
  switch (segment.dimensions) {
  case 0:
    return encode_unrolled<0>(segment, in, current);
  case 1:
    return encode_unrolled<1>(segment, in, current);
  case 2:
    return encode_unrolled<2>(segment, in, current);
  case 3:
    return encode_unrolled<3>(segment, in, current);
  case 4:
    return encode_unrolled<4>(segment, in, current);
  default:
    return encode_by_panels(segment, in, inputs, current);
  }
}

template <class T> struct Scatter {
  double* frame;
  const Index* output_offsets;
  HWY_INLINE void operator()(Index row, T value) const { frame[output_offsets[row]] = value; }
};

template <class T>
HWY_INLINE void decode(const TileSegment<T>& segment, const T* output, double* frame) {
  const MatrixLayout<T>& layout = segment.decoder_layout;
  const Scatter<T> scatter{frame, segment.output_offsets};
  if (layout.is_row_major) {
    dot_rows(segment.decoders, layout.rows, layout.get_row_stride(), output, scatter);
    return;
  }
  std::int32_t indices[tile_capacity + index_list_padding];
  alignas(vector_bytes) T sums[MatrixLayout<T>::panel_rows];
  const IndexedColumns active_columns = find_nonzero_columns(output, segment.padded_size, indices);
  for (Index row = 0; row < layout.rows; row += layout.panel_rows) {
    multiply_panel<1>(PanelProduct<T>{segment.decoders + row * layout.cols,
                                      layout.get_panel_width(row), output, 0, nullptr, sums},
                      active_columns);
    const Index count = std::min(layout.panel_rows, layout.rows - row);
    if (segment.has_contiguous_outputs) {
      convert(sums, count, frame + segment.output_offsets[row]);
      continue;
    }
    for (Index i = 0; i < count; ++i) {
      scatter(row + i, sums[i]);
    }
  }
}

template <class T>
HWY_INLINE void add_current(const double* HWY_RESTRICT added_current, Index count,
                            T* HWY_RESTRICT current) {
  for (Index i = 0; i < count; ++i) {
    current[i] += static_cast<T>(added_current[i]);
  }
}

template <class T> void step_tile(const Tile<T>& tile, const StepBlock& steps) {
  alignas(vector_bytes) T current[tile_capacity];
  alignas(vector_bytes) T output[tile_capacity];
  alignas(vector_bytes) T noise[tile_capacity];
  const NeuronTile<T> neurons{tile.size, current, output, tile.state, noise};
  for (Index row = 0; row < steps.count; ++row) {
    double* frame = steps.get_frame(row);
    for (const TileSegment<T>& segment : tile.segments) {
      encode(segment, frame + segment.input_offset, tile.inputs, current + segment.first);
    }
    for (const TileTransfer& added_current : tile.added_currents) {
      add_current(frame + added_current.frame_offset, added_current.neuron_count,
                  current + added_current.first);
    }
    for (std::size_t i = 0; i < tile.noise.size(); ++i) {
      const TileSegment<T>& segment = tile.segments[i];
      tile.noise[i]
          .at_step(steps.first + row)
          .fill_coarse_uniform(std::span(noise + segment.first, segment.padded_size));
    }
    tile.dynamics->step(neurons);
    for (const TileSegment<T>& segment : tile.segments) {
      decode(segment, output + segment.first, frame);
    }
    for (const TileTransfer& exported : tile.exported_variables) {
      const T* values = exported.variable == TileTransfer::current  ? current
                        : exported.variable == TileTransfer::output ? output
                                                                    : tile.state[exported.variable];
      convert(values + exported.first, exported.neuron_count, frame + exported.frame_offset);
    }
  }
}

} // namespace

TileKernel<float> get_single_tile_kernel() { return step_tile<float>; }
TileKernel<double> get_double_tile_kernel() { return step_tile<double>; }

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(get_single_tile_kernel);
HWY_EXPORT(get_double_tile_kernel);

TileKernel<float> get_tile_kernel(float /*precision*/) {
  return HWY_DYNAMIC_DISPATCH(get_single_tile_kernel)();
}
TileKernel<double> get_tile_kernel(double /*precision*/) {
  return HWY_DYNAMIC_DISPATCH(get_double_tile_kernel)();
}

} // namespace nef
#endif
