#include "solvers/geometric/collinear_group.hpp"

#include "framework/core/parallel_ranges.hpp"

#include <algorithm>
#include <cmath>

namespace nef::geometric {
namespace {

constexpr Index members_per_task = 128;
/// With thousands of knots, the panels are so narrow that a few nodes each give an error near 1e-8.
constexpr Index max_total_nodes = 12288;
/// A panel of q nodes at the onset of a LIF curve, the worst built-in case, has an error of about
/// onset_error * (panel probability) / q^4, in units of the squared peak rate.
constexpr double onset_error = 0.05;

} // namespace

CollinearGroup::CollinearGroup(const TuningCurves& curves, std::vector<Member> members,
                               double absolute_tolerance, double width)
    : curves_(curves), members_(std::move(members)) {
  std::stable_sort(members_.begin(), members_.end(), [&](const Member& a, const Member& b) {
    return a.sign != b.sign ? a.sign < b.sign : get_knot(a) < get_knot(b);
  });
  const Ball& ball = curves.get_ball();
  std::vector<double> breakpoints{-ball.get_max_angle(), ball.get_max_angle()};
  for (const Member& member : members_) {
    breakpoints.push_back(ball.to_angle(get_knot(member)));
  }
  std::sort(breakpoints.begin(), breakpoints.end());
  breakpoints.erase(std::unique(breakpoints.begin(), breakpoints.end()), breakpoints.end());

  const auto max_nodes = static_cast<double>(
      std::clamp<Index>(max_total_nodes / std::ssize(breakpoints), 2, max_panel_nodes));
  const double error_ratio = onset_error * ball.get_peak_density() * curves.get_peak_rate() *
                             curves.get_peak_rate() / absolute_tolerance;
  for (std::size_t interval = 1; interval < breakpoints.size(); ++interval) {
    const double panel_width = std::min(width, breakpoints[interval] - breakpoints[interval - 1]);
    const double node_count = std::ceil(std::sqrt(std::sqrt(error_ratio * panel_width)));
    ball.append_panels(breakpoints[interval - 1], breakpoints[interval], width,
                       static_cast<Index>(std::max(2.0, std::min(max_nodes, node_count))), rule_);
  }
}

void CollinearGroup::for_each_block(ThreadPool& pool,
                                    const std::function<void(const Block&)>& visit) const {
  std::vector<double> root_weights = rule_.weights;
  for (double& weight : root_weights) {
    weight = std::sqrt(weight);
  }
  const Index size = std::ssize(members_);
  const Index block_nodes = std::clamp<Index>(size / 4, 64, 512);
  Array rates = Array::zeros({size, std::min(block_nodes, rule_.size())});
  for (Index first = 0; first < rule_.size(); first += block_nodes) {
    const Index count = std::min(block_nodes, rule_.size() - first);
    Block block{first, std::span(rule_.nodes).subspan(first, count),
                std::span(root_weights).subspan(first, count),
                rates.edit_matrix().slice_cols(0, count)};
    for_each_range(pool, size, members_per_task, [&](Index first_row, Index row_count) {
      for (Index i = first_row; i < first_row + row_count; ++i) {
        fill_rates(members_[i], block, block.rates[i]);
      }
    });
    find_active_members(block);
    visit(block);
  }
}

void CollinearGroup::find_active_members(Block& block) const {
  auto begin = members_.begin();
  auto end = members_.end();
  if (curves_.is_silent_below_knot()) {
    begin = std::partition_point(begin, end, [&](const Member& member) {
      return member.sign < 0 && get_knot(member) < block.t.front();
    });
    end = std::partition_point(begin, end, [&](const Member& member) {
      return member.sign < 0 || get_knot(member) <= block.t.back();
    });
  }
  block.first_active = begin - members_.begin();
  block.n_active = end - begin;
}

void CollinearGroup::scatter_products(ConstRows products, Rows gamma) const {
  for (Index i = 0; i < products.rows; ++i) {
    for (Index j = i; j < products.cols; ++j) {
      const auto [row, col] = std::minmax(members_[i].neuron, members_[j].neuron);
      gamma(row, col) = products(i, j);
    }
  }
}

void CollinearGroup::fill_rates(const Member& member, const Block& block,
                                std::span<double> out) const {
  Index begin = 0;
  Index end = std::ssize(out);
  if (curves_.is_silent_below_knot()) {
    (member.sign > 0 ? begin : end) =
        std::lower_bound(block.t.begin(), block.t.end(), get_knot(member)) - block.t.begin();
    std::fill(out.begin(), out.end(), 0.0);
  }
  curves_.compute_rates(member.neuron, block.t.subspan(begin, end - begin),
                        out.subspan(begin, end - begin), member.sign);
  for (Index m = begin; m < end; ++m) {
    out[m] *= block.root_weights[m];
  }
}

} // namespace nef::geometric
