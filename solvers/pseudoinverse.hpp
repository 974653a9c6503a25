#pragma once

#include <nef/thread_pool.hpp>

namespace nef {

/// Returns a matrix with the row pinv(`matrix`) b for each row b of `right_hand_sides`. Singular
/// values of at most `rcond` times the largest are treated as zero.
Array apply_pseudoinverse(const Array& matrix, const Array& right_hand_sides, double rcond,
                          ThreadPool& pool);

} // namespace nef
