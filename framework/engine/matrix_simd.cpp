#include "framework/engine/kernels.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/engine/matrix_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/engine/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace {

/// Multiplies the first `Inputs` rows of `product.inputs`, and writes the results to consecutive
/// frames starting at row `first`.
template <int Inputs, class T, class Columns>
HWY_NOINLINE void multiply_panels(const MatrixProduct<T>& product, const Columns& columns,
                                  const StepBlock& steps, Index first) {
  const MatrixLayout<T>& layout = product.layout;
  alignas(vector_bytes) T sums[Inputs * MatrixLayout<T>::panel_rows];
  const Index end_row = product.first_row + product.rows;
  for (Index row = product.first_row; row < end_row; row += layout.panel_rows) {
    multiply_panel<Inputs>(PanelProduct<T>{product.weights + row * layout.cols,
                                           layout.get_panel_width(row), product.inputs,
                                           layout.get_row_stride(), nullptr, sums},
                           columns);
    for (int input = 0; input < Inputs; ++input) {
      convert(sums + input * layout.panel_rows, std::min(layout.panel_rows, end_row - row),
              steps.get_frame(first + input) + product.output_offset + row);
    }
  }
}

/// Computes the same product as `multiply_panels`, adding `PendingCount` pending updates to each
/// loaded weight.
template <int PendingCount>
HWY_NOINLINE void multiply_with_pending_updates(const MatrixProduct<double>& product,
                                                const IndexedColumns& columns, double* out) {
  constexpr Index block_rows = MatrixLayout<double>::lanes;
  constexpr Index vector_count = block_rows / lanes<double>;
  const Tag<double> d;
  const MatrixLayout<double>& layout = product.layout;
  const PendingRankOneUpdates& pending_updates = *product.pending_updates;
  const Index end_row = product.first_row + product.rows;
  for (Index row = product.first_row; row < end_row; row += block_rows) {
    const double* weights = product.weights + layout.get_offset(row, 0);
    const Index width = layout.get_panel_width(row - row % layout.panel_rows);
    hn::Vec<Tag<double>> sums[vector_count];
    for (auto& sum : sums) {
      sum = hn::Zero(d);
    }
    for (Index i = 0; i < columns.count; ++i) {
      const Index col = columns[i];
      for (Index v = 0; v < vector_count; ++v) {
        auto weight = hn::Load(d, weights + col * width + v * lanes<double>);
        for (Index k = 0; k < PendingCount; ++k) {
          weight = hn::MulAdd(
              hn::Load(
                  d,
                  &pending_updates.post[k * pending_updates.post_stride + row + v * lanes<double>]),
              hn::Set(d, pending_updates.pre[k * layout.cols + col]), weight);
        }
        sums[v] = hn::MulAdd(weight, hn::Set(d, product.inputs[col]), sums[v]);
      }
    }
    alignas(vector_bytes) double results[block_rows];
    for (Index v = 0; v < vector_count; ++v) {
      hn::Store(sums[v], d, results + v * lanes<double>);
    }
    convert(results, std::min(block_rows, end_row - row), out + row);
  }
}

template <class T>
HWY_INLINE void multiply_sparse(const MatrixProduct<T>& product, const StepBlock& steps,
                                Index row) {
  const IndexedColumns columns =
      find_nonzero_columns(product.inputs, product.layout.get_row_stride(), product.active_indices);
  if constexpr (std::is_same_v<T, double>) {
    constexpr std::array<void (*)(const MatrixProduct<T>&, const IndexedColumns&, double*),
                         PendingRankOneUpdates::max_count - 1>
        pending_kernels{multiply_with_pending_updates<1>, multiply_with_pending_updates<2>,
                        multiply_with_pending_updates<3>};
    if (product.pending_updates->count > 0) {
      return pending_kernels[product.pending_updates->count - 1](
          product, columns, steps.get_frame(row) + product.output_offset);
    }
  }
  multiply_panels<1>(product, columns, steps, row);
}

template <class T> struct RowWriter {
  double* out;
  HWY_INLINE void operator()(Index row, T value) const { out[row] = value; }
};

template <class T> void multiply(const MatrixProduct<T>& product, const StepBlock& steps) {
  const MatrixLayout<T>& layout = product.layout;
  const Index length = layout.get_row_stride();
  constexpr Index steps_per_pass = MatrixProduct<T>::steps_per_pass;
  Index row = 0;
  for (; !layout.is_row_major && !product.skips_zeros && row + steps_per_pass <= steps.count;
       row += steps_per_pass) {
    for (Index input = 0; input < steps_per_pass; ++input) {
      convert(steps.get_frame(row + input) + product.input_offset, layout.cols,
              product.inputs + input * length);
    }
    multiply_panels<steps_per_pass>(product, AllColumns{layout.cols}, steps, row);
  }
  for (; row < steps.count; ++row) {
    convert(steps.get_frame(row) + product.input_offset, layout.cols, product.inputs);
    if (layout.is_row_major) {
      dot_rows(product.weights + product.first_row * length, product.rows, length, product.inputs,
               RowWriter<T>{steps.get_frame(row) + product.output_offset + product.first_row});
    } else if (product.skips_zeros) {
      multiply_sparse(product, steps, row);
    } else {
      multiply_panels<1>(product, AllColumns{layout.cols}, steps, row);
    }
  }
}

template <bool HasDecay, class D>
HWY_INLINE void update_lanes(D d, double* target, const double* source, hn::Vec<D> post,
                             hn::Vec<D> pre, hn::Vec<D> decay) {
  auto sum = hn::LoadU(d, target);
  if constexpr (HasDecay) {
    sum = hn::NegMulAdd(decay, hn::LoadU(d, source), sum);
  }
  hn::StoreU(hn::MulAdd(post, pre, sum), d, target);
}

template <bool HasDecay> void update_rows(const OuterUpdate update) {
  const Tag<double> d;
  const hn::CappedTag<double, 1> scalar_tag;
  const Index cols = update.layout.cols;
  for (Index row = update.first_row; row < update.first_row + update.rows; ++row) {
    double* target = update.target + row * update.layout.get_row_stride();
    const double* source = update.source + row * update.layout.get_row_stride();
    const double post = update.scale * update.post[row];
    const double decay = HasDecay ? update.decay[row] : 0;
    Index col = 0;
    for (; col + lanes<double> <= cols; col += lanes<double>) {
      update_lanes<HasDecay>(d, target + col, source + col, hn::Set(d, post),
                             hn::LoadU(d, update.pre + col), hn::Set(d, decay));
    }
    for (; col < cols; ++col) {
      update_lanes<HasDecay>(scalar_tag, target + col, source + col, hn::Set(scalar_tag, post),
                             hn::Set(scalar_tag, update.pre[col]), hn::Set(scalar_tag, decay));
    }
  }
}

/// Updates the panel of `Width` rows at `row`, keeping the row factors in registers for all
/// columns.
template <bool HasDecay, Index Width>
HWY_INLINE void update_panel(const OuterUpdate& update, Index row) {
  const Tag<double> d;
  alignas(vector_bytes) double post[Width] = {};
  alignas(vector_bytes) double decay[Width] = {};
  for (Index i = 0; i < std::min(Width, update.layout.rows - row); ++i) {
    post[i] = update.scale * update.post[row + i];
    decay[i] = HasDecay ? update.decay[row + i] : 0;
  }
  const Index cols = update.layout.cols;
  const double* pre = update.pre;
  double* target = update.target + row * cols;
  const double* source = update.source + row * cols;
  for (Index col = 0; col < cols; ++col, target += Width, source += Width) {
    const auto factor = hn::Set(d, pre[col]);
    for (Index i = 0; i < Width; i += lanes<double>) {
      update_lanes<HasDecay>(d, target + i, source + i, hn::Load(d, post + i), factor,
                             hn::Load(d, decay + i));
    }
  }
}

template <bool HasDecay> void update_panels(const OuterUpdate& update) {
  constexpr Index block_rows = MatrixLayout<double>::lanes;
  const Index end_row = update.first_row + update.rows;
  for (Index row = update.first_row; row < end_row; row += MatrixLayout<double>::panel_rows) {
    switch (update.layout.get_panel_width(row) / block_rows) {
    case 1:
      update_panel<HasDecay, block_rows>(update, row);
      break;
    case 2:
      update_panel<HasDecay, 2 * block_rows>(update, row);
      break;
    case 3:
      update_panel<HasDecay, 3 * block_rows>(update, row);
      break;
    default:
      update_panel<HasDecay, 4 * block_rows>(update, row);
    }
  }
}

/// Applies the pending updates to one cache line of rows in each of `cols` columns, keeping all
/// factors in registers.
HWY_INLINE void apply_pending_updates_to_lines(const OuterUpdate& update, Index row,
                                               Index first_col, Index cols) {
  constexpr Index vector_count = MatrixLayout<double>::lanes / lanes<double>;
  const Tag<double> d;
  const MatrixLayout<double> layout = update.layout;
  const PendingRankOneUpdates& pending_updates = *update.pending_updates;
  hn::Vec<Tag<double>> post[PendingRankOneUpdates::max_count][vector_count];
  for (Index k = 0; k < PendingRankOneUpdates::max_count; ++k) {
    for (Index v = 0; v < vector_count; ++v) {
      post[k][v] = hn::Load(
          d, &pending_updates.post[k * pending_updates.post_stride + row + v * lanes<double>]);
    }
  }
  const Index width = layout.get_panel_width(row - row % layout.panel_rows);
  const double* pre = pending_updates.pre.data() + first_col;
  double* target = update.target + layout.get_offset(row, first_col);
  for (Index col = 0; col < cols; ++col, target += width) {
    hn::Vec<Tag<double>> factors[PendingRankOneUpdates::max_count];
    for (Index k = 0; k < PendingRankOneUpdates::max_count; ++k) {
      factors[k] = hn::Set(d, pre[k * layout.cols + col]);
    }
    for (Index v = 0; v < vector_count; ++v) {
      auto sum = hn::Load(d, target + v * lanes<double>);
      for (Index k = 0; k < PendingRankOneUpdates::max_count; ++k) {
        sum = hn::MulAdd(post[k][v], factors[k], sum);
      }
      hn::Store(sum, d, target + v * lanes<double>);
    }
  }
}

void apply_pending_updates(const OuterUpdate& update) {
  constexpr Index block_cols = 32;
  const MatrixLayout<double>& layout = update.layout;
  const Index end_row = update.first_row + update.rows;
  for (Index panel = update.first_row; panel < end_row; panel += layout.panel_rows) {
    for (Index col = 0; col < layout.cols; col += block_cols) {
      for (Index row = panel; row < panel + layout.get_panel_width(panel); row += layout.lanes) {
        apply_pending_updates_to_lines(update, row, col, std::min(block_cols, layout.cols - col));
      }
    }
  }
}

void update_matrix(const OuterUpdate& update) {
  const bool has_decay = update.decay != nullptr;
  if (update.pending_updates != nullptr) {
    apply_pending_updates(update);
  } else if (update.layout.is_row_major) {
    has_decay ? update_rows<true>(update) : update_rows<false>(update);
  } else {
    has_decay ? update_panels<true>(update) : update_panels<false>(update);
  }
}

} // namespace

ProductKernel<float> get_single_product_kernel() { return multiply<float>; }
ProductKernel<double> get_double_product_kernel() { return multiply<double>; }
UpdateKernel get_outer_update_kernel() { return update_matrix; }

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(get_single_product_kernel);
HWY_EXPORT(get_double_product_kernel);
HWY_EXPORT(get_outer_update_kernel);

ProductKernel<float> get_product_kernel(float /*precision*/) {
  return HWY_DYNAMIC_DISPATCH(get_single_product_kernel)();
}
ProductKernel<double> get_product_kernel(double /*precision*/) {
  return HWY_DYNAMIC_DISPATCH(get_double_product_kernel)();
}
UpdateKernel get_update_kernel() { return HWY_DYNAMIC_DISPATCH(get_outer_update_kernel)(); }

} // namespace nef
#endif
