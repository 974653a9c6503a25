#include "framework/engine/kernels.hpp"
#include "framework/engine/task_factory.hpp"

#include <algorithm>

namespace nef {
namespace {

/// Approximate maximum cost of a task, so that many sums can be distributed over threads.
constexpr double max_sum_task_cost_ns = 500;

/// The segments and terms that one task sums.
class SumProgram {
public:
  /// Appends a segment, or extends the last one if the destination and all terms are contiguous
  /// with it.
  void append(Index destination_offset, Index size, std::span<const SumTerm> terms) {
    cost_ += static_cast<double>((terms.size() + 1) * size) * 0.03;
    if (extends_last_segment(destination_offset, terms)) {
      segments_.back().size += static_cast<std::int32_t>(size);
      return;
    }
    cost_ += static_cast<double>(terms.size() + 1) * 0.5;
    segments_.push_back({destination_offset, static_cast<std::int32_t>(size),
                         static_cast<std::int32_t>(terms.size())});
    terms_.append_range(terms);
  }

  std::span<const SumSegment> get_segments() const { return segments_; }
  const SumTerm* get_terms() const { return terms_.data(); }
  double estimate_cost() const { return cost_; }

private:
  bool extends_last_segment(Index destination_offset, std::span<const SumTerm> terms) const {
    if (segments_.empty()) {
      return false;
    }
    const SumSegment& last = segments_.back();
    return last.destination_offset + last.size == destination_offset &&
           std::ranges::equal(std::span(terms_).last(last.term_count), terms,
                              [&](const SumTerm& before, const SumTerm& after) {
                                return before.source_offset + last.size == after.source_offset &&
                                       before.scale == after.scale;
                              });
  }

  std::vector<SumSegment> segments_;
  std::vector<SumTerm> terms_;
  double cost_ = 0;
};

class SumTask final : public Task {
public:
  explicit SumTask(const SumProgram& program)
      : segments_(program.get_segments()), terms_(program.get_terms()),
        cost_(program.estimate_cost()) {}

  void run(const StepBlock& steps) override { kernel_(segments_, terms_, steps); }
  double estimate_cost() const override { return cost_; }

private:
  SumKernel kernel_ = get_sum_kernel();
  std::span<const SumSegment> segments_;
  const SumTerm* terms_;
  double cost_;
};

/// Returns the sorted, unique offsets at which a term of `sum` starts or ends.
std::vector<Index> find_term_boundaries(const SumOp& sum) {
  std::vector<Index> boundaries;
  for (const SignalTerm& term : sum.terms) {
    boundaries.insert(boundaries.end(), {term.offset, term.end()});
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  return boundaries;
}

} // namespace

void compile_sums(CompiledPhase& phase, Operations operations, const Plan& plan) {
  std::shared_ptr<SumProgram> program;
  for (const Operation* operation : operations) {
    const SumOp& sum = *operation->as<SumOp>();
    const std::vector<Index> boundaries = find_term_boundaries(sum);
    std::vector<std::vector<SumTerm>> segment_terms(boundaries.size());
    for (const SignalTerm& term : sum.terms) {
      for (auto boundary = std::ranges::lower_bound(boundaries, term.offset);
           *boundary < term.end(); ++boundary) {
        segment_terms[boundary - boundaries.begin()].push_back(
            {plan.get_offset(term.source) + *boundary - term.offset, term.scale});
      }
    }
    // Elements without terms keep the frames' initial value of zero.
    for (std::size_t i = 0; i < boundaries.size(); ++i) {
      if (segment_terms[i].empty()) {
        continue;
      }
      if (!program || program->estimate_cost() > max_sum_task_cost_ns) {
        program = std::make_shared<SumProgram>();
        phase.emplace_back([program](Tasks& tasks, TaskContext& /*context*/) {
          tasks.push_back(std::make_unique<SumTask>(*program));
        });
      }
      program->append(plan.get_offset(sum.out) + boundaries[i], boundaries[i + 1] - boundaries[i],
                      segment_terms[i]);
    }
  }
}

} // namespace nef
