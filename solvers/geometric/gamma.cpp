#include "solvers/geometric/gamma.hpp"

#include "framework/core/parallel_ranges.hpp"
#include "framework/kernels/matrix_product.hpp"
#include "solvers/geometric/collinear_group.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace nef::geometric {
namespace {

/// Two directions are treated as collinear if the magnitude of their cosine exceeds this value.
constexpr double collinear_cosine = 1 - 1e-12;
/// Gamma is summed in square tiles. Each row of a tile has one series order.
constexpr Index lanes = 32;
using Lanes = std::array<double, lanes>;

/// Returns the maximum magnitude among the `cosines` that do not exceed `collinear_cosine`.
double find_max_noncollinear_cosine(std::span<const double> cosines) {
  // Non-negative doubles have the same order as their bit patterns, and the compiler vectorizes
  // only the integer maximum.
  constexpr auto limit = std::bit_cast<std::int64_t>(collinear_cosine);
  std::int64_t max_cosine = 0;
  for (const double cosine : cosines) {
    const auto magnitude = std::bit_cast<std::int64_t>(std::abs(cosine));
    max_cosine = std::max(max_cosine, magnitude & -static_cast<std::int64_t>(magnitude <= limit));
  }
  return std::bit_cast<double>(max_cosine);
}

struct Neighbors {
  double max_cosine = 0;
  /// Only groups of two or more neurons.
  std::vector<std::vector<CollinearGroup::Member>> collinear_groups{};
};

Neighbors find_neighbors(ConstRows cosines, ThreadPool& pool) {
  const Index size = cosines.rows;
  const auto is_collinear = [](double cosine) { return std::abs(cosine) > collinear_cosine; };
  std::vector<double> max_cosine(size);
  std::vector<Index> collinear_counts(size);
  for_each_range(pool, size, lanes, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      const std::span<const double> upper_cosines = cosines[i].subspan(i + 1);
      max_cosine[i] = find_max_noncollinear_cosine(upper_cosines);
      collinear_counts[i] = std::count_if(upper_cosines.begin(), upper_cosines.end(), is_collinear);
    }
  });
  Neighbors neighbors{*std::max_element(max_cosine.begin(), max_cosine.end())};
  std::vector<bool> is_assigned(size);
  for (Index i = 0; i < size; ++i) {
    if (collinear_counts[i] == 0 || is_assigned[i]) {
      continue;
    }
    auto& group = neighbors.collinear_groups.emplace_back();
    for (Index j = i; j < size; ++j) {
      if (!is_assigned[j] && is_collinear(cosines(i, j))) {
        group.push_back({j, std::copysign(1.0, cosines(i, j))});
        is_assigned[j] = true;
      }
    }
  }
  return neighbors;
}

/// Replaces each of `cosines` by the sum over k of row_coefficients[k] column_coefficients[k][lane]
/// P_k(cosine).
void sum_series(const Series& series, std::span<const double> row_coefficients,
                const Lanes* column_coefficients, std::span<double> cosines) {
  const Index order = series.get_order_for_cosine(find_max_noncollinear_cosine(cosines));
  Lanes cosine{};
  std::copy(cosines.begin(), cosines.end(), cosine.begin());
  // Clenshaw's recurrence.
  Lanes next{};
  Lanes after_next{};
  for (Index k = order; k >= 0; --k) {
    const double alpha = series.get_recurrence()[k].alpha;
    const double beta = series.get_recurrence()[k + 1].beta;
    const double weight = row_coefficients[k];
    for (Index lane = 0; lane < lanes; ++lane) {
      const double sum = (weight * column_coefficients[k][lane] - beta * after_next[lane]) +
                         alpha * cosine[lane] * next[lane];
      after_next[lane] = next[lane];
      next[lane] = sum;
    }
  }
  std::copy_n(next.begin(), cosines.size(), cosines.begin());
}

/// Converts the upper triangle of `gamma` from cosines to mean products. The results for collinear
/// pairs are inaccurate; integrate_collinear_group() overwrites them.
void sum_all_series(const Series& series, Rows gamma, ThreadPool& pool) {
  const ConstRows coefficients = series.get_coefficients().matrix();
  const Index size = gamma.rows;
  const Index term_count = coefficients.cols;
  std::vector<Lanes> packed(count_ranges(size, lanes) * term_count);
  for (Index j = 0; j < size; ++j) {
    for (Index k = 0; k < term_count; ++k) {
      packed[j / lanes * term_count + k][j % lanes] = coefficients(j, k);
    }
  }
  for_each_range(pool, size, lanes, [&](Index first_row, Index count) {
    for (Index i = first_row; i < first_row + count; ++i) {
      std::fill(&gamma(i, first_row), &gamma(i, i), 0.0);
      for (Index first = first_row; first < size; first += lanes) {
        sum_series(series, coefficients[i], &packed[first / lanes * term_count],
                   gamma[i].subspan(first, std::min(lanes, size - first)));
      }
      gamma(i, i) = series.get_mean_square(i);
    }
  });
}

/// Computes the elements of `gamma` for `group`. The series converges slowly for collinear neurons,
/// so its truncation remainder is integrated piecewise. The quadrature error is then small relative
/// to that remainder, and `gamma` stays positive semidefinite.
void integrate_collinear_group(const TuningCurves& curves, const Series& series,
                               const CollinearGroup& group, Rows gamma, ThreadPool& pool) {
  const std::vector<CollinearGroup::Member>& members = group.get_members();
  const Index size = std::ssize(members);
  const Index term_count = series.get_order() + 1;
  Array signed_coefficients = Array::zeros({size, term_count});
  const Rows coefficients = signed_coefficients.edit_matrix();
  for (Index i = 0; i < size; ++i) {
    for (Index k = 0; k < term_count; ++k) {
      coefficients(i, k) =
          series.get_coefficients()(members[i].neuron, k) * (k % 2 == 0 ? 1 : members[i].sign);
    }
  }
  Array products = Array::zeros({size, size});
  const Rows gram = products.edit_matrix();
  add_gram(transpose_operand(coefficients), gram, pool);

  group.for_each_block(pool, [&](const CollinearGroup::Block& block) {
    Array polynomials = Array::zeros({term_count, block.rates.cols});
    std::copy(block.root_weights.begin(), block.root_weights.end(), polynomials.edit().begin());
    curves.get_ball().fill_polynomials(block.t, polynomials.edit_matrix());
    subtract_product(coefficients, polynomials, block.rates, pool);
    add_gram(transpose_operand(block.rates), gram, pool);
  });
  group.scatter_products(gram, gamma);
}

} // namespace

Series integrate_gamma(const TuningCurves& curves, double absolute_tolerance, Rows gamma,
                       ThreadPool& pool) {
  add_gram(curves.get_directions(), gamma, pool);
  const Neighbors neighbors = find_neighbors(gamma, pool);
  Series series(curves, neighbors.max_cosine, absolute_tolerance, pool);
  sum_all_series(series, gamma, pool);
  const double width = curves.get_ball().get_max_angle() / static_cast<double>(series.get_order());
  for_each_range(pool, std::ssize(neighbors.collinear_groups), 1,
                 [&](Index group_index, Index /*count*/) {
                   const CollinearGroup group(curves, neighbors.collinear_groups[group_index],
                                              absolute_tolerance, width);
                   integrate_collinear_group(curves, series, group, gamma, pool);
                 });
  return series;
}

} // namespace nef::geometric
