#include "framework/kernels/training_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/kernels/training_products_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// One operand is partitioned into blocks that fit in the L1 cache, and a bit mask selects the rows
// of a block that contribute. The accumulators for one row of the result stay in registers.
HWY_BEFORE_NAMESPACE();
namespace nef::train::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Mask = std::uint64_t;
template <class T> using Tag = hn::ScalableTag<T>;
template <class T> using In = RowsOf<const T>;
template <class T> constexpr Index lanes = hn::MaxLanes(Tag<T>());

constexpr Index mask_bits = 64;
/// Number of result rows whose masks are computed together.
constexpr Index chunk_rows = 256;
/// Half of the vector registers.
constexpr int max_panel_vectors = lanes<float> == 16 ? 16 : 8;
/// Number of independent accumulators that hides the multiply-add latency.
constexpr int block_vectors = 8;

/// Partitions `cols` columns into panels and calls `visit(vector_count, first_col)` for each. The
/// last panel may extend into the row padding.
template <int Vectors, class T, class Visit>
HWY_INLINE void for_each_panel(Index cols, const Visit& visit, Index col = 0) {
  for (; col + (Vectors - 1) * lanes<T> < cols; col += Vectors * lanes<T>) {
    visit(std::integral_constant<int, Vectors>(), col);
  }
  if constexpr (Vectors > 1) {
    for_each_panel<Vectors / 2, T>(cols, visit, col);
  }
}

/// Returns `first` if `direction` is ascending, otherwise the start of the block at the mirrored
/// index.
HWY_INLINE Index get_block_start(Index first, Index block, Index total, Direction direction) {
  return direction == Direction::ascending ? first : (total - 1) / block * block - first;
}

HWY_INLINE Mask make_low_bits_mask(Index count) { return ~Mask{0} >> (mask_bits - count); }

/// Returns a bit mask of the nonzero `values`; `count` <= 64. NaN is nonzero, so it propagates.
template <class T> HWY_INLINE Mask compute_nonzero_mask(const T* values, Index count) {
  const Tag<T> d;
  Mask zeros = 0;
  for (Index i = 0; i < count; i += lanes<T>) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, values + i), hn::Zero(d)), bytes.data());
    zeros |= (Mask{bytes[0]} | Mask{bytes[1]} << 8) << i;
  }
  return ~zeros & make_low_bits_mask(count);
}

/// Sets `masks[col]` to the bit mask of the nonzero rows in each column; `block.rows` <= 64.
template <class T> void compute_column_masks(In<T> block, Mask* HWY_RESTRICT masks) {
  std::fill_n(masks, block.cols, 0);
  for (Index row = 0; row < block.rows; ++row) {
    const T* values = &block(row, 0);
    const Mask bit = Mask{1} << row;
    for (Index col = 0; col < block.cols; ++col) {
      masks[col] |= values[col] != 0 ? bit : 0;
    }
  }
}

/// Hides `row` from the optimizer. GCC would otherwise keep a separate address for each vector of
/// the row, and spill registers.
template <class T> HWY_INLINE const T* make_opaque_pointer(const T* row) {
  asm("" : "+r"(row));
  return row;
}

/// `Vectors` consecutive vectors of one row, held in registers.
template <class T, int Vectors> struct Panel {
  hn::Vec<Tag<T>> vectors[Vectors];

  HWY_INLINE void load(const T* source) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      vectors[v] = hn::Load(Tag<T>(), source + v * lanes<T>);
    }
  }

  HWY_INLINE void store(T* destination) const {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      hn::Store(vectors[v], Tag<T>(), destination + v * lanes<T>);
    }
  }

  HWY_INLINE void add(T factor, const T* row) {
    const auto broadcast_factor = hn::Set(Tag<T>(), factor);
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      vectors[v] = hn::MulAdd(broadcast_factor, hn::Load(Tag<T>(), row + v * lanes<T>), vectors[v]);
    }
  }

  /// Adds row k of `rows` times element k of `factors`, for each bit k set in `mask`.
  HWY_INLINE void add(Mask mask, const T* factors, Index factor_stride, const T* rows,
                      Index stride) {
    for (; mask != 0; mask &= mask - 1) {
      const Index k = std::countr_zero(mask);
      add(factors[k * factor_stride], make_opaque_pointer(rows + k * stride));
    }
  }

  HWY_INLINE T dot(const T* row) const {
    constexpr int accumulator_count = std::min(Vectors, 2);
    const Tag<T> d;
    hn::Vec<Tag<T>> sums[accumulator_count];
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) {
      const auto other = hn::Load(d, row + v * lanes<T>);
      sums[v % accumulator_count] =
          v < accumulator_count ? hn::Mul(vectors[v], other)
                                : hn::MulAdd(vectors[v], other, sums[v % accumulator_count]);
    }
    return hn::GetLane(hn::SumOfLanes(
        d, accumulator_count == 1 ? sums[0] : sums[0] + sums[accumulator_count - 1]));
  }
};

/// Computes out += a block. `masks[row]` marks the nonzero elements in that row of `a`.
template <class T>
HWY_NOINLINE void add_block(StridedMatrixView<T> a, const Mask* masks, In<T> block, RowsOf<T> out) {
  for_each_panel<block_vectors, T>(out.cols, [=](auto vectors, Index col) HWY_ATTR {
    for (Index row = 0; row < out.rows; ++row) {
      Panel<T, decltype(vectors)::value> sums;
      sums.load(&out(row, col));
      sums.add(masks[row], a.data + row * a.row_stride, a.col_stride, block.data + col,
               block.stride);
      sums.store(&out(row, col));
    }
  });
}

/// Computes `forward` for a single input row. Each weight is read once, so blocking has no benefit.
template <class T> void forward_row(In<T> in, In<T> weights, T* out, Direction direction) {
  for_each_panel<max_panel_vectors, T>(weights.cols, [=](auto vectors, Index col) HWY_ATTR {
    Panel<T, decltype(vectors)::value> sums;
    sums.load(out + col);
    for (Index offset = 0; offset < in.cols; offset += mask_bits) {
      const Index k = get_block_start(offset, mask_bits, in.cols, direction);
      const Mask active = compute_nonzero_mask(in.data + k, std::min(mask_bits, in.cols - k));
      sums.add(active, in.data + k, 1, &weights(k, col), weights.stride);
    }
    sums.store(out + col);
  });
}

template <class T> void forward(In<T> in, In<T> weights, RowsOf<T> out, Direction direction) {
  if (in.rows == 1) {
    forward_row(in, weights, out.data, direction);
    return;
  }
  std::array<Mask, chunk_rows> masks;
  for (Index first = 0; first < in.rows; first += chunk_rows) {
    const Index rows = std::min(chunk_rows, in.rows - first);
    for (Index offset = 0; offset < in.cols; offset += mask_bits) {
      const Index k = get_block_start(offset, mask_bits, in.cols, direction);
      const In<T> input_block =
          in.slice_rows(first, rows).slice_cols(k, std::min(mask_bits, in.cols - k));
      for (Index row = 0; row < rows; ++row) {
        masks[row] = compute_nonzero_mask(&input_block(row, 0), input_block.cols);
      }
      add_block(StridedMatrixView<T>::from_rows(input_block), masks.data(),
                weights.slice_rows(k, input_block.cols), out.slice_rows(first, rows));
    }
  }
}

template <class T>
void accumulate_weight_gradient(In<T> in, In<T> out_gradient, RowsOf<T> weight_gradient) {
  std::array<Mask, chunk_rows> masks;
  for (Index first = 0; first < in.cols; first += chunk_rows) {
    const Index input_count = std::min(chunk_rows, in.cols - first);
    for (Index row = 0; row < in.rows; row += mask_bits) {
      const In<T> input_block =
          in.slice_rows(row, std::min(mask_bits, in.rows - row)).slice_cols(first, input_count);
      compute_column_masks(input_block, masks.data());
      add_block(StridedMatrixView<T>::from_rows(input_block).transpose(), masks.data(),
                out_gradient.slice_rows(row, input_block.rows),
                weight_gradient.slice_rows(first, input_count));
    }
  }
}

template <class T>
void backward(In<T> out_gradient, In<T> weights, In<T> gradient_mask, RowsOf<T> in_gradient,
              Direction direction) {
  const Index block_rows = in_gradient.rows == 1 || weights.cols <= block_vectors * lanes<T>
                               ? mask_bits
                               : mask_bits * block_vectors / max_panel_vectors;
  for_each_panel<max_panel_vectors, T>(weights.cols, [=](auto vectors, Index col) HWY_ATTR {
    for (Index offset = 0; offset < weights.rows; offset += block_rows) {
      const Index first = get_block_start(offset, block_rows, weights.rows, direction);
      const Index count = std::min(block_rows, weights.rows - first);
      for (Index row = 0; row < in_gradient.rows; ++row) {
        Panel<T, decltype(vectors)::value> gradient;
        gradient.load(&out_gradient(row, col));
        Mask mask = gradient_mask.data != nullptr
                        ? compute_nonzero_mask(&gradient_mask(row, first), count)
                        : make_low_bits_mask(count);
        for (; mask != 0; mask &= mask - 1) {
          const Index k = first + std::countr_zero(mask);
          in_gradient(row, k) += gradient.dot(make_opaque_pointer(&weights(k, col)));
        }
      }
    }
  });
}

template <int Rows, int Vectors, class T>
HWY_INLINE void multiply_dense_tile(StridedMatrixView<T> a, Index row, In<T> b, Index col,
                                    RowsOf<T> out, bool accumulates) {
  const Tag<T> d;
  hn::Vec<Tag<T>> sums[Rows * Vectors];
  const auto get_address = [=](int i) {
    return &out(row + i / Vectors, col + i % Vectors * lanes<T>);
  };
#pragma GCC unroll 16
  for (int i = 0; i < Rows * Vectors; ++i) {
    sums[i] = accumulates ? hn::Load(d, get_address(i)) : hn::Zero(d);
  }
  for (Index k = 0; k < a.cols; ++k) {
    const T* factors = a.data + row * a.row_stride + k * a.col_stride;
#pragma GCC unroll 16
    for (int i = 0; i < Rows * Vectors; ++i) {
      sums[i] = hn::MulAdd(hn::Set(d, factors[i / Vectors * a.row_stride]),
                           hn::Load(d, &b(k, col + i % Vectors * lanes<T>)), sums[i]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < Rows * Vectors; ++i) {
    hn::Store(sums[i], d, get_address(i));
  }
}

template <class T>
void multiply_dense(StridedMatrixView<T> a, In<T> b, RowsOf<T> out, bool accumulates) {
  constexpr int tile_rows = 4;
  for_each_panel<max_panel_vectors / tile_rows, T>(out.cols, [=](auto vectors, Index col) HWY_ATTR {
    Index row = 0;
    for (; row + tile_rows <= out.rows; row += tile_rows) {
      multiply_dense_tile<tile_rows, decltype(vectors)::value>(a, row, b, col, out, accumulates);
    }
    for (; row < out.rows; ++row) {
      multiply_dense_tile<1, decltype(vectors)::value>(a, row, b, col, out, accumulates);
    }
  });
}

template <class T> ProductKernels<T> make_product_kernels() {
  return {forward<T>, backward<T>, accumulate_weight_gradient<T>, multiply_dense<T>};
}

ProductKernels<float> get_float_product_kernels() { return make_product_kernels<float>(); }
ProductKernels<double> get_double_product_kernels() { return make_product_kernels<double>(); }

} // namespace
} // namespace nef::train::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef::train {

HWY_EXPORT(get_float_product_kernels);
HWY_EXPORT(get_double_product_kernels);

ProductKernels<float> get_product_kernels(float) {
  return HWY_DYNAMIC_DISPATCH(get_float_product_kernels)();
}
ProductKernels<double> get_product_kernels(double) {
  return HWY_DYNAMIC_DISPATCH(get_double_product_kernels)();
}

} // namespace nef::train
#endif
