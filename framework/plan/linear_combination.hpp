#pragma once

#include "framework/plan/signal.hpp"

namespace nef {

/// A vector represented as a sum of scaled signal slices. Slices, passthroughs and scalar
/// transforms only rearrange the terms, so they have no run-time cost.
struct LinearCombination {
  Index size = 0;
  std::vector<SignalTerm> terms{};

  static LinearCombination from_slice(const SignalSlice& slice) {
    return {slice.size, {{.source = slice}}};
  }

  /// Appends the terms of `other`, shifted by `offset` elements.
  void add(const LinearCombination& other, Index offset = 0);
  LinearCombination scale_by(double factor) const;
  /// Returns a vector of size `selection.get_source_size()` with this vector at the selected
  /// indices.
  LinearCombination scatter_to(const Selection& selection) const;
  /// Sorts the terms by offset and merges contiguous ones. Returns true if no two terms overlap.
  bool sort_and_merge_terms();
  /// Returns the elements in [start, start + count). This and extract_selection require sorted,
  /// non-overlapping terms.
  LinearCombination extract_range(Index start, Index count) const;
  LinearCombination extract_selection(const Selection& selection) const;
};

/// Returns the part of `term` within the elements [start, stop), which `term` must overlap.
SignalTerm clip_term(const SignalTerm& term, Index start, Index stop);

} // namespace nef
