#pragma once

#include <nef/array.hpp>

namespace nef {

/// Orthonormalizes the rows of the square `matrix` in place, preserving the span of the first k
/// rows for every k. Linearly dependent rows are also replaced with orthonormal ones.
void orthonormalize_rows(RowsOf<float> matrix);
void orthonormalize_rows(RowsOf<double> matrix);

} // namespace nef
