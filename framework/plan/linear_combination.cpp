#include "framework/plan/linear_combination.hpp"

#include <algorithm>

namespace nef {
namespace {

bool are_terms_contiguous(const SignalTerm& first, const SignalTerm& second) {
  return second.offset == first.end() && second.scale == first.scale &&
         second.source.signal == first.source.signal &&
         second.source.is_delayed == first.source.is_delayed &&
         second.source.start == first.source.start + first.source.size;
}

} // namespace

SignalTerm clip_term(const SignalTerm& term, Index start, Index stop) {
  const Index first = std::max(start, term.offset);
  return {first, term.source.get_subslice(first - term.offset, std::min(stop, term.end()) - first),
          term.scale};
}

void LinearCombination::add(const LinearCombination& other, Index offset) {
  for (const SignalTerm& term : other.terms) {
    terms.push_back({term.offset + offset, term.source, term.scale});
  }
}

LinearCombination LinearCombination::scale_by(double factor) const {
  LinearCombination result = *this;
  for (SignalTerm& term : result.terms) {
    term.scale *= factor;
  }
  return result;
}

LinearCombination LinearCombination::scatter_to(const Selection& selection) const {
  const std::vector<Selection::Span> spans = selection.get_spans();
  LinearCombination result{selection.get_source_size()};
  for (const SignalTerm& term : terms) {
    auto span = std::ranges::upper_bound(spans, term.offset, {}, &Selection::Span::position) - 1;
    for (; span != spans.end() && span->position < term.end(); ++span) {
      result.terms.push_back(clip_term(term, span->position, span->position + span->size));
      result.terms.back().offset += span->start - span->position;
    }
  }
  return result;
}

bool LinearCombination::sort_and_merge_terms() {
  std::ranges::stable_sort(terms, {}, &SignalTerm::offset);
  std::vector<SignalTerm> merged_terms;
  bool is_disjoint = true;
  for (const SignalTerm& term : terms) {
    if (!merged_terms.empty() && are_terms_contiguous(merged_terms.back(), term)) {
      merged_terms.back().source.size += term.source.size;
    } else {
      is_disjoint =
          is_disjoint && (merged_terms.empty() || merged_terms.back().end() <= term.offset);
      merged_terms.push_back(term);
    }
  }
  terms = std::move(merged_terms);
  return is_disjoint;
}

LinearCombination LinearCombination::extract_range(Index start, Index count) const {
  LinearCombination result{count};
  auto term = std::ranges::upper_bound(terms, start, {}, &SignalTerm::end);
  for (; term != terms.end() && term->offset < start + count; ++term) {
    result.terms.push_back(clip_term(*term, start, start + count));
    result.terms.back().offset -= start;
  }
  return result;
}

LinearCombination LinearCombination::extract_selection(const Selection& selection) const {
  LinearCombination result{selection.size()};
  for (const Selection::Span& span : selection.get_spans()) {
    result.add(extract_range(span.start, span.size), span.position);
  }
  return result;
}

} // namespace nef
