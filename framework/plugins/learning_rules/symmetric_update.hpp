#pragma once

#include <nef/array.hpp>

// Operations on a symmetric matrix in packed block lower-triangular storage: each row extends to
// the end of its diagonal block. Matrix and vector sizes are multiples of `symmetric_block_size`.
namespace nef {

inline constexpr Index symmetric_block_size = 8;

/// Returns the offset of `row` in the packed storage. For `row` equal to the matrix size, returns
/// the total element count.
constexpr Index get_packed_row_offset(Index row) {
  const Index block_count = row / symmetric_block_size;
  return (block_count + 1) * symmetric_block_size *
         (block_count * symmetric_block_size / 2 + row % symmetric_block_size);
}

/// Computes `matrix -= downdate * downdate^T`, then `product = matrix * vector`, in one pass.
void downdate_and_multiply(Index size, double* matrix, const double* downdate, const double* vector,
                           double* product);

} // namespace nef
