#pragma once

#include <nef/array.hpp>

namespace nef {

/// The update of a matrix M to (I - u u') M (I - v v').
struct TwoSidedUpdate {
  const double* u; ///< One element per updated row.
  const double* v;
  const double* w; ///< M' u
  double w_dot_v;  ///< w . v
};

/// Applies `update` to `rows` of M. Adds each updated row, weighted by its first element, to
/// `sums`.
void update_rows(const TwoSidedUpdate& update, Rows rows, double* sums);

} // namespace nef
