// For p homogeneous of degree N, Pizzetti's formula, with its powers of the transverse Laplacian
// expanded, states that E[p | e.x = t] is the sum over l of (Laplacian^l p)(e) G_Nl(t).
// The polynomials G_Nl depend on neither p nor e.
#include "solvers/geometric/upsilon.hpp"

#include "framework/kernels/vector_loops.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace nef::geometric {
namespace {

/// A polynomial in t, by its coefficients in the orthonormal Gegenbauer basis.
using GegenbauerCoefficients = std::array<double, max_exact_degree + 1>;

GegenbauerCoefficients multiply_by_t(const Ball& ball, const GegenbauerCoefficients& p) {
  GegenbauerCoefficients product{};
  for (Index k = 1; k < std::ssize(p); ++k) {
    const double recurrence_coefficient = ball.compute_recurrence_coefficient(k);
    product[k] += recurrence_coefficient * p[k - 1];
    product[k - 1] += recurrence_coefficient * p[k];
  }
  return product;
}

/// Returns G_Nl for N = `degree` and l = `laplacian_power`: the sum over j >= l of
/// t^(N-2j) (1 - t^2)^j (-1)^(j-l) C(j, l) (N-2l)! / ((N-2j)! 2^j j! (d+1)(d+3)...(d+2j-1)).
GegenbauerCoefficients compute_profile(const Ball& ball, Index degree, Index laplacian_power) {
  GegenbauerCoefficients total{};
  GegenbauerCoefficients transverse_factor{1}; // (1 - t^2)^j
  double weight = 1;
  for (Index j = 0; 2 * j <= degree; ++j) {
    if (j >= laplacian_power) {
      GegenbauerCoefficients term = transverse_factor;
      for (Index power = 0; power < degree - 2 * j; ++power) {
        term = multiply_by_t(ball, term);
      }
      vectors::add_multiple(weight, term.data(), total.data(), std::ssize(total));
      weight *= -static_cast<double>((j + 1) * (degree - 2 * j) * (degree - 2 * j - 1)) /
                static_cast<double>(j + 1 - laplacian_power);
    }
    weight /= static_cast<double>(2 * (j + 1) * (ball.get_dimensions() + 2 * j + 1));
    vectors::add_multiple(-1, multiply_by_t(ball, multiply_by_t(ball, transverse_factor)).data(),
                          transverse_factor.data(), std::ssize(transverse_factor));
  }
  return total;
}

Expansion compute_laplacian(const Expansion& p) {
  Expansion result;
  for (const auto& [monomial, coefficient] : p) {
    for (auto factor_begin = monomial.begin(); factor_begin != monomial.end();) {
      const auto end = std::upper_bound(factor_begin, monomial.end(), *factor_begin);
      if (const Index power = end - factor_begin; power >= 2) {
        Monomial reduced_monomial(monomial.begin(), factor_begin);
        reduced_monomial.insert(reduced_monomial.end(), factor_begin + 2, monomial.end());
        result[reduced_monomial] += coefficient * static_cast<double>(power * (power - 1));
      }
      factor_begin = end;
    }
  }
  return result;
}

Index find_max_degree(const std::vector<Expansion>& polynomials) {
  Index max_degree = 0;
  for (const Expansion& p : polynomials) {
    for (const auto& term : p) {
      max_degree = std::max(max_degree, std::ssize(term.first));
    }
  }
  return max_degree;
}

/// Returns one matrix per degree N, whose element (l, neuron) is E[a G_Nl].
std::vector<Array> compute_profile_moments(const TuningCurves& curves, const Series& series,
                                           Index max_degree) {
  const ConstRows coefficients = series.get_coefficients().matrix();
  std::vector<Array> moments;
  for (Index degree = 0; degree <= max_degree; ++degree) {
    const Rows rows =
        moments.emplace_back(Array::zeros({degree / 2 + 1, curves.size()})).edit_matrix();
    for (Index l = 0; l < rows.rows; ++l) {
      const GegenbauerCoefficients g = compute_profile(curves.get_ball(), degree, l);
      for (Index i = 0; i < rows.cols; ++i) {
        rows(l, i) = std::inner_product(g.begin(), g.end(), coefficients[i].begin(), 0.0);
      }
    }
  }
  return moments;
}

void add_integrals(Expansion p, ConstRows directions, const std::vector<Array>& moments,
                   std::span<double> out) {
  std::vector<double> product(out.size());
  for (Index l = 0; !p.empty(); ++l, p = compute_laplacian(p)) {
    for (const auto& [monomial, coefficient] : p) {
      const std::span<const double> moment = moments[monomial.size() + 2 * l].matrix()[l];
      std::copy(moment.begin(), moment.end(), product.begin());
      for (const Index factor : monomial) {
        std::transform(product.begin(), product.end(), directions[factor].begin(), product.begin(),
                       std::multiplies());
      }
      vectors::add_multiple(coefficient, product.data(), out.data(), std::ssize(out));
    }
  }
}

} // namespace

void integrate_upsilon(const TuningCurves& curves, const Series& series,
                       const std::vector<Expansion>& polynomials, Rows upsilon, ThreadPool& pool) {
  const std::vector<Array> moments =
      compute_profile_moments(curves, series, find_max_degree(polynomials));
  pool.for_each(upsilon.rows, [&](Index output) {
    add_integrals(polynomials[output], curves.get_directions().matrix(), moments, upsilon[output]);
  });
}

} // namespace nef::geometric
