// Matrix-vector products for the kernels. Highway includes this once for each instruction set.
#if defined(NEF_ENGINE_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEF_ENGINE_PRODUCTS_INL
#undef NEF_ENGINE_PRODUCTS_INL
#else
#define NEF_ENGINE_PRODUCTS_INL
#endif

#include "framework/engine/kernels.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T> using Tag = hn::ScalableTag<T>;
template <class T> constexpr Index lanes = hn::MaxLanes(Tag<T>());

template <class From, class To>
HWY_INLINE void convert(const From* HWY_RESTRICT source, Index count,
                        To* HWY_RESTRICT destination) {
  for (Index i = 0; i < count; ++i) {
    destination[i] = static_cast<To>(source[i]);
  }
}

/// Column sets for a product: all columns, or a list of indices.
struct AllColumns {
  Index count;
  HWY_INLINE Index operator[](Index i) const { return i; }
};
struct IndexedColumns {
  Index count;
  const std::int32_t* indices;
  HWY_INLINE Index operator[](Index i) const { return indices[i]; }
};

/// Returns a bit mask of the nonzero `values`; `count` <= 64.
template <class T> HWY_INLINE std::uint64_t compute_nonzero_mask(const T* values, Index count) {
  const Tag<T> d;
  std::uint64_t word = 0;
  for (Index i = 0; i < count; i += lanes<T>) {
    // Load single bytes: a load wider than the store would stall store forwarding.
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(d, hn::Ne(hn::Load(d, values + i), hn::Zero(d)), bits);
    word |= (std::uint64_t{bits[0]} | std::uint64_t{bits[1]} << 8U) << i;
  }
  return word;
}

/// Writes the indices of the nonzero `values` to `indices`, which must hold `padded_size +
/// index_list_padding` elements. Avoids Highway's Compress, because GCC copies its lookup table on
/// every call.
template <class T>
HWY_INLINE IndexedColumns find_nonzero_columns(const T* values, Index padded_size,
                                               std::int32_t* indices) {
  constexpr Index word_size = 64;
  constexpr std::uint64_t last_bit = std::uint64_t{1} << 63U;
  Index count = 0;
  for (Index first = 0; first < padded_size; first += word_size) {
    std::uint64_t word = first + word_size <= padded_size
                             ? compute_nonzero_mask(values + first, word_size)
                             : compute_nonzero_mask(values + first, padded_size - first);
    std::int32_t* next = indices + count;
    count += static_cast<Index>(hwy::PopCount(word));
    // Write a fixed number of indices per iteration: surplus writes cost less than a branch
    // misprediction.
    do {
      for (Index i = 0; i < index_list_padding; ++i, word &= word - 1) {
        *next++ =
            static_cast<std::int32_t>(first + hwy::Num0BitsBelowLS1Bit_Nonzero64(word | last_bit));
      }
    } while (word != 0);
  }
  return {count, indices};
}

/// The operands of a product of one matrix panel with one or more input vectors.
template <class T> struct PanelProduct {
  const T* weights;
  Index width;
  const T* in;
  Index in_stride;
  const T* initial_sums; ///< Null means zeros.
  T* out;                ///< One result per input, with stride MatrixLayout::panel_rows.
};

template <int Vectors, int Inputs, class T, class Columns>
HWY_INLINE void sum_columns(const PanelProduct<T>& panel, const Columns& columns, Index row) {
  const Tag<T> d;
  hn::Vec<Tag<T>> sums[Inputs][Vectors];
  for (int v = 0; v < Vectors; ++v) {
    for (auto& sum : sums) {
      sum[v] = panel.initial_sums != nullptr ? hn::Load(d, panel.initial_sums + row + v * lanes<T>)
                                             : hn::Zero(d);
    }
  }
  for (Index i = 0; i < columns.count; ++i) {
    const Index col = columns[i];
    for (int input = 0; input < Inputs; ++input) {
      const auto x = hn::Set(d, panel.in[input * panel.in_stride + col]);
      for (int v = 0; v < Vectors; ++v) {
        const auto weights = hn::Load(d, panel.weights + col * panel.width + row + v * lanes<T>);
        sums[input][v] = hn::MulAdd(weights, x, sums[input][v]);
      }
    }
  }
  for (int input = 0; input < Inputs; ++input) {
    for (int v = 0; v < Vectors; ++v) {
      hn::Store(sums[input][v], d,
                panel.out + input * MatrixLayout<T>::panel_rows + row + v * lanes<T>);
    }
  }
}

template <int Inputs, class T, class Columns>
HWY_INLINE void multiply_panel(const PanelProduct<T>& panel, const Columns& columns) {
  // Limited by the number of vector registers.
  constexpr int max_vector_count = Inputs > 1 && lanes<T> < MatrixLayout<T>::lanes ? 2 : 4;
  Index row = 0;
  for (; row + max_vector_count * lanes<T> <= panel.width; row += max_vector_count * lanes<T>) {
    sum_columns<max_vector_count, Inputs>(panel, columns, row);
  }
  if (row + 2 * lanes<T> <= panel.width) {
    sum_columns<2, Inputs>(panel, columns, row);
    row += 2 * lanes<T>;
  }
  if (row < panel.width) {
    sum_columns<1, Inputs>(panel, columns, row);
  }
}

template <int Count, class T, class Store>
HWY_INLINE void dot_row_block(const T* weights, Index length, const T* in, Index row,
                              const Store& store) {
  const Tag<T> d;
  weights += row * length;
  // Two accumulators per row hide the multiply-add latency.
  hn::Vec<Tag<T>> even[Count];
  hn::Vec<Tag<T>> odd[Count];
  for (int k = 0; k < Count; ++k) {
    even[k] = odd[k] = hn::Zero(d);
  }
  Index i = 0;
  for (; i + 2 * lanes<T> <= length; i += 2 * lanes<T>) {
    const auto first = hn::Load(d, in + i);
    const auto second = hn::Load(d, in + i + lanes<T>);
    for (int k = 0; k < Count; ++k) {
      even[k] = hn::MulAdd(hn::Load(d, weights + k * length + i), first, even[k]);
      odd[k] = hn::MulAdd(hn::Load(d, weights + k * length + i + lanes<T>), second, odd[k]);
    }
  }
  for (int k = 0; k < Count; ++k) {
    if (i < length) {
      even[k] = hn::MulAdd(hn::Load(d, weights + k * length + i), hn::Load(d, in + i), even[k]);
    }
    store(row + k, hn::GetLane(hn::SumOfLanes(d, hn::Add(even[k], odd[k]))));
  }
}

/// Calls `store(row, dot_product)` for `rows` rows of `length` values.
template <class T, class Store>
HWY_INLINE void dot_rows(const T* weights, Index rows, Index length, const T* in,
                         const Store& store) {
  Index row = 0;
  for (; row + 4 <= rows; row += 4) {
    dot_row_block<4>(weights, length, in, row, store);
  }
  if (row + 2 <= rows) {
    dot_row_block<2>(weights, length, in, row, store);
    row += 2;
  }
  if (row < rows) {
    dot_row_block<1>(weights, length, in, row, store);
  }
}

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
