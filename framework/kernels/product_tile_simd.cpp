#include "framework/kernels/product_tile.hpp"

#include <algorithm>
#include <array>
#include <new>

// The kernel uses arrays of vectors, which targets with scalable vectors do not support.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS                                                                       \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/kernels/product_tile_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

// Both operands are packed into panels, in the order in which the kernel reads them. A panel of `a`
// stays in the L1 cache while the panels of `b` are streamed from the L2 cache.
HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;

constexpr Index lanes = hn::MaxLanes(Tag());
/// The accumulators occupy three quarters of the 32 or 16 vector registers.
constexpr Index panel_rows = (lanes == 8 || HWY_ARCH_ARM_A64) ? 8 : 4;
constexpr Index panel_vectors = 3;
constexpr Index panel_cols = panel_vectors * lanes;
constexpr Index max_depth = 256;

constexpr Index round_up(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// Copies `source` to `panel` as zero-padded rows of `width` values, a multiple of `lanes`.
HWY_INLINE void pack_panel(const MatrixOperand& source, Index width, double* HWY_RESTRICT panel) {
  if (source.col_stride == 1 && source.cols == width) {
    for (Index row = 0; row < source.rows; ++row) {
      for (Index col = 0; col < width; col += lanes) {
        const double* values = source.data + row * source.row_stride + col;
        hn::Store(hn::LoadU(Tag(), values), Tag(), panel + row * width + col);
        hwy::Prefetch(values + width);
      }
    }
    return;
  }
  if (source.cols < width) {
    std::fill_n(panel, source.rows * width, 0.0);
  }
  for (Index col = 0; col < source.cols; ++col) {
    for (Index row = 0; row < source.rows; ++row) {
      panel[row * width + col] = source(row, col);
    }
  }
}

/// Computes a panel_rows x (Vectors * lanes) block of `out`, accumulating in registers.
template <Index Vectors>
HWY_NOINLINE void multiply_panels(const double* a, const double* b, Index depth, double* out,
                                  Index stride, bool overwrite) {
  const Tag tag;
  hn::Vec<Tag> sums[panel_rows][Vectors];
#pragma GCC unroll 24
  for (Index i = 0; i < panel_rows * Vectors; ++i) {
    const double* address = out + i / Vectors * stride + i % Vectors * lanes;
    sums[i / Vectors][i % Vectors] = overwrite ? hn::Zero(tag) : hn::LoadU(tag, address);
    hwy::Prefetch(address + panel_cols);
  }
  for (Index k = 0; k < depth; ++k, a += panel_rows, b += Vectors * lanes) {
#pragma GCC unroll 24
    for (Index i = 0; i < panel_rows * Vectors; ++i) {
      auto& sum = sums[i / Vectors][i % Vectors];
      sum = hn::MulAdd(hn::Set(tag, a[i / Vectors]), hn::Load(tag, b + i % Vectors * lanes), sum);
    }
  }
#pragma GCC unroll 24
  for (Index i = 0; i < panel_rows * Vectors; ++i) {
    hn::StoreU(sums[i / Vectors][i % Vectors], tag,
               out + i / Vectors * stride + i % Vectors * lanes);
  }
}

void copy_rows(ConstRows source, Rows destination) {
  for (Index row = 0; row < source.rows; ++row) {
    std::copy_n(&source(row, 0), source.cols, &destination(row, 0));
  }
}

/// Calls `multiply_panels` for an `out` of at most panel_rows x panel_cols, padding it if needed.
void multiply_block(const double* a, const double* b, Index depth, Rows out, bool overwrite) {
  constexpr std::array kernels{multiply_panels<1>, multiply_panels<2>, multiply_panels<3>};
  const auto kernel = kernels[(out.cols - 1) / lanes];
  if (out.rows == panel_rows && out.cols % lanes == 0) {
    kernel(a, b, depth, out.data, out.stride, overwrite);
    return;
  }
  HWY_ALIGN double padded_buffer[panel_rows * panel_cols] = {};
  const Rows padded{padded_buffer, out.rows, out.cols, panel_cols};
  if (!overwrite) {
    copy_rows(out, padded);
  }
  kernel(a, b, depth, padded_buffer, panel_cols, overwrite);
  copy_rows(padded, out);
}

/// Computes a `tile` whose inner dimension is at most `max_depth`.
void multiply_depth_block(const ProductTile& tile, double* b_panels) {
  const Index depth = tile.a.cols;
  const Rows out = tile.out;
  for (Index col = 0; col < out.cols; col += panel_cols) {
    const Index cols = std::min(panel_cols, out.cols - col);
    pack_panel(tile.b.get_block(0, col, depth, cols), round_up(cols, lanes),
               b_panels + col * depth);
  }
  HWY_ALIGN double a_panel[max_depth * panel_rows];
  for (Index row = 0; row < out.rows; row += panel_rows) {
    const Index rows = std::min(panel_rows, out.rows - row);
    pack_panel(transpose_operand(tile.a.get_block(row, 0, rows, depth)), panel_rows, a_panel);
    if (tile.update_mode == UpdateMode::subtract) {
      for (Index i = 0; i < depth * panel_rows; ++i) {
        a_panel[i] = -a_panel[i];
      }
    }
    const Index first_required_col =
        tile.diagonal_offset ? std::max<Index>(0, row + *tile.diagonal_offset) : 0;
    for (Index col = first_required_col / panel_cols * panel_cols; col < out.cols;
         col += panel_cols) {
      const Index cols = std::min(panel_cols, out.cols - col);
      multiply_block(a_panel, b_panels + col * depth, depth,
                     out.slice_rows(row, rows).slice_cols(col, cols),
                     tile.update_mode == UpdateMode::overwrite);
    }
  }
}

template <class D> HWY_INLINE void add_multiple(D tag, double factor, const double* x, double* y) {
  hn::StoreU(hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, x), hn::LoadU(tag, y)), tag, y);
}

/// Computes a `tile` that has too few rows to amortize packing. Rounds identically to
/// `multiply_panels`.
void multiply_unpacked(const ProductTile& tile) {
  const Index cols = tile.out.cols;
  const double sign = tile.update_mode == UpdateMode::subtract ? -1 : 1;
  for (Index row = 0; row < tile.out.rows; ++row) {
    double* out = &tile.out(row, 0);
    if (tile.update_mode == UpdateMode::overwrite) {
      std::fill_n(out, cols, 0.0);
    }
    for (Index k = 0; k < tile.a.cols; ++k) {
      const double factor = sign * tile.a(row, k);
      const double* b = tile.b.data + k * tile.b.row_stride;
      Index col = 0;
      for (; col + lanes <= cols; col += lanes) {
        add_multiple(Tag(), factor, b + col, out + col);
      }
      for (; col < cols; ++col) {
        add_multiple(hn::CappedTag<double, 1>(), factor, b + col, out + col);
      }
    }
  }
}

} // namespace

void multiply_tile(const ProductTile& tile) {
  if (tile.out.rows <= 2 && tile.b.col_stride == 1) {
    multiply_unpacked(tile);
    return;
  }
  const Index inner_size = tile.a.cols;
  const auto b_panels = hwy::AllocateAligned<double>(std::min(inner_size, max_depth) *
                                                     round_up(tile.out.cols, lanes));
  if (!b_panels) {
    throw std::bad_alloc();
  }
  for (Index first = 0; first < inner_size; first += max_depth) {
    const Index depth = std::min(max_depth, inner_size - first);
    const bool has_partial_sums = first > 0 && tile.update_mode == UpdateMode::overwrite;
    multiply_depth_block({tile.a.get_block(0, first, tile.a.rows, depth),
                          tile.b.get_block(first, 0, depth, tile.b.cols), tile.out,
                          has_partial_sums ? UpdateMode::add : tile.update_mode,
                          tile.diagonal_offset},
                         b_panels.get());
  }
}

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(multiply_tile);

void compute_tile(const ProductTile& tile) { HWY_DYNAMIC_DISPATCH(multiply_tile)(tile); }

} // namespace nef
#endif
