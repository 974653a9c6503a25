#include "solvers/two_sided_update.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/two_sided_update_simd.cpp"
#include <hwy/foreach_target.h>

#include "framework/core/simd_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace nef::simd::HWY_NAMESPACE {
namespace {

/// Returns the dot product of v with each row of (I - u u') M.
template <Index Count>
HWY_INLINE std::array<double, Count> compute_products_with_v(const TwoSidedUpdate update,
                                                             const Rows rows) {
  const Index vectorized_cols = rows.cols - rows.cols % lanes<double>;
  Vec<double> sums[Count];
  for (auto& sum : sums) {
    sum = broadcast<double>(0);
  }
  for (Index col = 0; col < vectorized_cols; col += lanes<double>) {
    for (Index row = 0; row < Count; ++row) {
      sums[row] = hn::MulAdd(load(&rows(row, col)), load(update.v + col), sums[row]);
    }
  }
  std::array<double, Count> z{};
#pragma GCC unroll 4
  for (Index row = 0; row < Count; ++row) {
    z[row] = hn::GetLane(hn::SumOfLanes(Tag<double>(), sums[row])) - update.u[row] * update.w_dot_v;
    for (Index col = vectorized_cols; col < rows.cols; ++col) {
      z[row] += rows(row, col) * update.v[col];
    }
  }
  return z;
}

/// Updates `Count` rows together, to amortize the loads of v, w and `sums`.
template <Index Count>
HWY_INLINE void update_row_batch(const TwoSidedUpdate update, const Rows rows, double* sums) {
  const std::array<double, Count> z = compute_products_with_v<Count>(update, rows);
  std::array<double, Count> u{};
  std::array<double, Count> first_values{};
  for (Index row = 0; row < Count; ++row) {
    u[row] = update.u[row];
    first_values[row] = rows(row, 0) -= u[row] * update.w[0] + z[row] * update.v[0];
    sums[0] += first_values[row] * first_values[row];
  }
  const auto update_columns = [&](auto d, Index col) HWY_ATTR {
    const auto v = hn::LoadU(d, update.v + col);
    const auto w = hn::LoadU(d, update.w + col);
    auto sum = hn::LoadU(d, sums + col);
    for (Index row = 0; row < Count; ++row) {
      const auto left_reflected =
          hn::NegMulAdd(hn::Set(d, u[row]), w, hn::LoadU(d, &rows(row, col)));
      const auto value = hn::NegMulAdd(hn::Set(d, z[row]), v, left_reflected);
      hn::StoreU(value, d, &rows(row, col));
      sum = hn::MulAdd(hn::Set(d, first_values[row]), value, sum);
    }
    hn::StoreU(sum, d, sums + col);
  };
  Index col = 1;
  for (; col < rows.cols && (rows.cols - col) % lanes<double> != 0; ++col) {
    update_columns(hn::CappedTag<double, 1>(), col);
  }
  for (; col < rows.cols; col += lanes<double>) {
    update_columns(Tag<double>(), col);
  }
}

void update_all_rows(TwoSidedUpdate update, Rows rows, double* sums) {
  constexpr Index rows_per_batch = 4;
  Index row = 0;
  for (; row + rows_per_batch <= rows.rows; row += rows_per_batch, update.u += rows_per_batch) {
    update_row_batch<rows_per_batch>(update, rows.slice_rows(row, rows_per_batch), sums);
  }
  for (; row < rows.rows; ++row, ++update.u) {
    update_row_batch<1>(update, rows.slice_rows(row, 1), sums);
  }
}

} // namespace
} // namespace nef::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

using namespace simd;
HWY_EXPORT(update_all_rows);

void update_rows(const TwoSidedUpdate& update, Rows rows, double* sums) {
  HWY_DYNAMIC_DISPATCH(update_all_rows)(update, rows, sums);
}

} // namespace nef
#endif
