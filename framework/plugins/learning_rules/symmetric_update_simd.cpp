#include "framework/plugins/learning_rules/symmetric_update.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/plugins/learning_rules/symmetric_update_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nef::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Processes two rows per iteration, to share vector loads and use two independent accumulators.
void downdate_and_multiply_rows(Index size, double* matrix, const double* downdate,
                                const double* vector, double* product) {
  const hn::CappedTag<double, symmetric_block_size> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  for (Index row = 0; row < size; row += 2) {
    const Index diagonal_block_start = row - row % symmetric_block_size;
    double* const upper = matrix + get_packed_row_offset(row);
    double* const lower = matrix + get_packed_row_offset(row + 1);
    const auto upper_downdate = hn::Set(d, downdate[row]);
    const auto lower_downdate = hn::Set(d, downdate[row + 1]);
    const auto upper_factor = hn::Set(d, vector[row]);
    const auto lower_factor = hn::Set(d, vector[row + 1]);
    auto upper_sum = hn::Zero(d);
    auto lower_sum = hn::Zero(d);
    for (Index col = 0; col < diagonal_block_start + symmetric_block_size; col += lanes) {
      const auto downdates = hn::LoadU(d, downdate + col);
      const auto factors = hn::LoadU(d, vector + col);
      const auto upper_values = hn::NegMulAdd(upper_downdate, downdates, hn::LoadU(d, upper + col));
      const auto lower_values = hn::NegMulAdd(lower_downdate, downdates, hn::LoadU(d, lower + col));
      hn::StoreU(upper_values, d, upper + col);
      hn::StoreU(lower_values, d, lower + col);
      upper_sum = hn::MulAdd(upper_values, factors, upper_sum);
      lower_sum = hn::MulAdd(lower_values, factors, lower_sum);
      if (col < diagonal_block_start) { // Also accumulate the transposed entries.
        const auto sum = hn::MulAdd(upper_values, upper_factor, hn::LoadU(d, product + col));
        hn::StoreU(hn::MulAdd(lower_values, lower_factor, sum), d, product + col);
      }
    }
    product[row] = hn::GetLane(hn::SumOfLanes(d, upper_sum));
    product[row + 1] = hn::GetLane(hn::SumOfLanes(d, lower_sum));
  }
}

} // namespace nef::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nef {

HWY_EXPORT(downdate_and_multiply_rows);

void downdate_and_multiply(Index size, double* matrix, const double* downdate, const double* vector,
                           double* product) {
  HWY_DYNAMIC_DISPATCH(downdate_and_multiply_rows)(size, matrix, downdate, vector, product);
}

} // namespace nef
#endif
