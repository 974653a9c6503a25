#pragma once

#include "solvers/geometric/tuning_curves.hpp"

#include <functional>

namespace nef::geometric {

/// Neurons whose directions are equal or opposite. Their rates depend on one coordinate, so one
/// piecewise quadrature rule, with breakpoints at their knots, integrates the product of any two.
class CollinearGroup {
public:
  struct Member {
    Index neuron = 0;
    double sign = 1; ///< The sign of the neuron's direction along the group's axis.
  };

  /// Builds a rule with an estimated error of at most `absolute_tolerance` per integral, and panels
  /// of at most `width` radians. `curves` must outlive this object.
  CollinearGroup(const TuningCurves& curves, std::vector<Member> members, double absolute_tolerance,
                 double width);

  const QuadratureRule& get_rule() const { return rule_; }
  /// Returns the members, sorted so that those that fire at any given coordinate are contiguous.
  const std::vector<Member>& get_members() const { return members_; }
  /// Copies `products`, indexed by member, to `gamma`, indexed by neuron. Uses only the upper
  /// triangles.
  void scatter_products(ConstRows products, Rows gamma) const;

  /// Consecutive quadrature nodes `t`, starting at index `first`. `rates` is members x nodes, with
  /// each column scaled by its element of `root_weights`. The integrals are the sum of all blocks'
  /// Gram matrices.
  struct Block {
    Index first = 0;
    std::span<const double> t{};
    std::span<const double> root_weights{};
    Rows rates{};
    /// Rates are zero for members outside [first_active, first_active + n_active).
    Index first_active = 0;
    Index n_active = 0;
  };
  void for_each_block(ThreadPool& pool, const std::function<void(const Block&)>& visit) const;

private:
  /// Returns the coordinate of the knot of `member` along the group's axis.
  double get_knot(const Member& member) const {
    return member.sign * curves_.get_knot(member.neuron);
  }
  void find_active_members(Block& block) const;
  void fill_rates(const Member& member, const Block& block, std::span<double> out) const;

  const TuningCurves& curves_;
  std::vector<Member> members_;
  QuadratureRule rule_;
};

} // namespace nef::geometric
