#include "framework/kernels/linear_algebra.hpp"
#include "solvers/bidiagonal.hpp"
#include "solvers/pseudoinverse.hpp"
#include "solvers/symmetric_eigensolver.hpp"
#include "tests/support/instruction_sets.hpp"
#include "tests/support/matrices.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>
#include <numbers>

namespace nef {
namespace {

using namespace test;

/// {rows, inner size, columns} triples on both sides of each panel and tile boundary.
constexpr std::array<std::array<Index, 3>, 9> product_sizes{{{1, 1, 1},
                                                             {2, 300, 13},
                                                             {3, 5, 7},
                                                             {8, 256, 24},
                                                             {9, 257, 25},
                                                             {17, 1, 100},
                                                             {5, 3, 250},
                                                             {490, 2, 9},
                                                             {4, 0, 3}}};

Array make_positive_definite(Index size) {
  ThreadPool pool(1);
  const Array tall_matrix = make_random_matrix(2 * size + 5, size, 3);
  return compute_matrix_product(transpose_operand(tall_matrix), tall_matrix, pool);
}

TEST(MatrixProductTest, MatchesNaiveProductOnEveryInstructionSet) {
  ThreadPool pool(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [rows, inner_size, cols] : product_sizes) {
      const Array a = make_random_matrix(rows, inner_size, 1);
      const Array b = make_random_matrix(inner_size, cols, 2);
      const Array direct_product = compute_matrix_product(a, b, pool);
      EXPECT_LT(compute_relative_difference(direct_product, multiply_matrices_naively(a, b)), 1e-14)
          << rows << " x " << cols;
      EXPECT_EQ(compute_matrix_product(transpose_operand(a.transpose()),
                                       transpose_operand(b.transpose()), pool),
                direct_product);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(MatrixProductTest, AddsAndSubtractsOnlyWithinOutputBlock) {
  ThreadPool pool(1);
  for (const auto& [rows, inner_size, cols] : product_sizes) {
    const Array a = make_random_matrix(rows, inner_size, 1);
    const Array b = make_random_matrix(inner_size, cols, 2);
    const Array product = multiply_matrices_naively(a, b);
    Array actual = Array::filled({rows + 2, cols + 2}, 7);
    Array expected = Array::filled({rows + 2, cols + 2}, 7);
    const Rows block = actual.edit_matrix().slice_rows(1, rows).slice_cols(1, cols);
    add_product(a, b, block, pool);
    subtract_product(a, b, block, pool);
    subtract_product(a, b, block, pool);
    for (Index i = 0; i < product.size(); ++i) {
      expected.edit_matrix()(1 + i / cols, 1 + i % cols) -= product[i];
    }
    EXPECT_LT(compute_relative_difference(actual, expected), 1e-14) << rows << " x " << cols;
  }
}

TEST(MatrixProductTest, RowIsBitwiseIndependentOfOtherRows) {
  ThreadPool pool(1);
  const Array a = make_random_matrix(11, 300, 1);
  const Array b = make_random_matrix(300, 29, 2);
  const Array full_product = compute_matrix_product(a, b, pool);
  for (Index row = 0; row < a.rows(); ++row) {
    const Array row_product = compute_matrix_product(a.matrix().slice_rows(row, 1), b, pool);
    EXPECT_TRUE(std::ranges::equal(row_product.values(), full_product.matrix()[row])) << row;
  }
}

TEST(MatrixProductTest, GramMatchesProductForAnyThreadCount) {
  for (const Index size : {1, 7, 100, 241, 730}) {
    ThreadPool serial_pool(1);
    ThreadPool parallel_pool(3);
    const Array a = make_random_matrix(20, size, 1);
    Array gram = Array::zeros({size, size});
    add_gram(a, gram.edit_matrix(), parallel_pool);
    mirror_upper(gram.edit_matrix());
    EXPECT_EQ(gram, compute_matrix_product(transpose_operand(a), a, serial_pool)) << size;
  }
}

TEST(CholeskyTest, SolutionIsAccurateAndBitwiseIndependentOfThreadCount) {
  for (const Index size : {1, 8, 9, 17, 100, 530}) {
    const Array matrix = make_positive_definite(size);
    const Array expected = make_random_matrix(10, size, 4);
    const Array right_hand_sides = multiply_matrices_naively(expected, matrix);
    std::vector<Array> actual;
    for (const Index thread_count : {1, 3}) {
      ThreadPool pool(thread_count);
      Array factor = matrix;
      Array solutions = right_hand_sides;
      ASSERT_TRUE(factor_cholesky(factor.edit_matrix(), pool));
      solve_cholesky(factor.matrix(), solutions.edit_matrix(), pool);
      actual.push_back(solutions);
    }
    EXPECT_LT(compute_relative_difference(actual[0], expected), 1e-13) << size;
    EXPECT_EQ(actual[0], actual[1]) << size;
  }
}

TEST(CholeskyTest, RejectsNonPositiveDefiniteMatrix) {
  ThreadPool pool(1);
  for (const double last_diagonal : {0.0, -1.0, std::nan("")}) {
    Array matrix = make_positive_definite(20);
    matrix.edit_matrix()(19, 19) = last_diagonal;
    EXPECT_FALSE(factor_cholesky(matrix.edit_matrix(), pool));
  }
}

TEST(SymmetricEigensolverTest, FindsEigenvaluesOfCycleGraph) {
  constexpr Index size = 12;
  Array ring_adjacency = Array::zeros({size, size});
  std::vector<double> expected;
  for (Index i = 0; i < size; ++i) {
    ring_adjacency.edit_matrix()(i, (i + 1) % size) =
        ring_adjacency.edit_matrix()((i + 1) % size, i) = 1;
    expected.push_back(2 * std::cos(2 * std::numbers::pi * static_cast<double>(i) / size));
  }
  std::vector<double> actual = SymmetricEigensolver(ring_adjacency.edit_matrix()).get_eigenvalues();
  std::ranges::sort(actual);
  std::ranges::sort(expected);
  EXPECT_LT(compute_relative_difference(actual, expected), 1e-14);
}

TEST(SymmetricEigensolverTest, DecompositionReproducesMatrixProduct) {
  for (const Array& matrix :
       {make_positive_definite(1), make_positive_definite(2), make_positive_definite(60),
        Array::identity(5), Array::filled({9, 9}, 2)}) {
    Array scratch = matrix;
    const SymmetricEigensolver eigensolver(scratch.edit_matrix());
    Array vector = make_random_matrix(1, matrix.rows(), 5);
    const Array expected = multiply_matrices_naively(vector, matrix);
    eigensolver.to_eigenbasis(vector.edit());
    for (Index i = 0; i < vector.size(); ++i) {
      vector.edit()[i] *= eigensolver.get_eigenvalues()[i];
    }
    eigensolver.from_eigenbasis(vector.edit());
    EXPECT_LT(compute_relative_difference(vector, expected), 1e-13) << matrix.rows();
  }
}

/// Returns the first `factors.size()` rows of an orthonormal cosine basis, scaled by `factors`.
Array make_cosine_basis(Index size, const std::vector<double>& factors) {
  std::vector<double> values;
  for (Index row = 0; row < std::ssize(factors); ++row) {
    for (Index col = 0; col < size; ++col) {
      const double angle = std::numbers::pi * (row + 0.5) * (col + 0.5) / size;
      values.push_back(factors[row] * std::sqrt(2.0 / size) * std::cos(angle));
    }
  }
  return Array::from({std::ssize(factors), size}, values);
}

TEST(PseudoinverseTest, InvertsSingularValuesAboveCutoff) {
  ThreadPool pool(2);
  ThreadPool serial_pool(1);
  for (const auto& [rows, cols, rank] : std::vector<std::array<Index, 3>>{
           {1, 1, 1}, {9, 1, 1}, {1, 9, 1}, {40, 40, 40}, {230, 210, 50}, {35, 90, 35}}) {
    std::vector<double> values;
    std::vector<double> inverses;
    for (Index i = 0; i < rank; ++i) {
      // The singular values decay to 1e-7. The rest are 1e-11, below the cutoff of 1e-9.
      values.push_back(i < 29 ? std::pow(10, -0.25 * i) : 1e-11);
      inverses.push_back(i < 29 ? 1 / values.back() : 0);
    }
    const Array right_vectors = make_cosine_basis(cols, std::vector(rank, 1.0));
    const Array matrix =
        multiply_matrices_naively(make_cosine_basis(rows, values).transpose(), right_vectors);
    const Array right_hand_sides = make_random_matrix(11, rows, 1);
    const Array expected = multiply_matrices_naively(
        multiply_matrices_naively(right_hand_sides, make_cosine_basis(rows, inverses).transpose()),
        right_vectors);
    for_each_instruction_set([&] {
      const Array actual = apply_pseudoinverse(matrix, right_hand_sides, 1e-9, pool);
      EXPECT_LT(compute_relative_difference(actual, expected), 1e-7)
          << format_shape(matrix.shape());
      EXPECT_TRUE(actual == apply_pseudoinverse(matrix, right_hand_sides, 1e-9, serial_pool));
    });
  }
}

TEST(PseudoinverseTest, SatisfiesPenroseConditionsWithZeroOnDiagonal) {
  constexpr Index size = 5;
  for (Index zero_index = 0; zero_index < size; ++zero_index) {
    Bidiagonal bands{{3, -1, 2, 5, 1}, {1, 2, -4, 1, 0}};
    bands.diagonal[zero_index] = 0;
    const BidiagonalSvd svd(bands);
    Array matrix = Array::zeros({size, size});
    Array solutions = Array::identity(size);
    for (Index i = 0; i < size; ++i) {
      matrix.edit_matrix()(i, (i + 1) % size) = bands.superdiagonal[i];
      matrix.edit_matrix()(i, i) = bands.diagonal[i];
      svd.solve(solutions.edit_matrix()[i], 1e-12);
    }
    const Array inverse = solutions.transpose();
    for (const auto& [a, b] : {std::pair(matrix, inverse), std::pair(inverse, matrix)}) {
      const Array projection = multiply_matrices_naively(a, b);
      EXPECT_LT(compute_relative_difference(projection, projection.transpose()), 1e-13)
          << zero_index;
      EXPECT_LT(compute_relative_difference(multiply_matrices_naively(projection, a), a), 1e-13)
          << zero_index;
    }
  }
}

TEST(PseudoinverseTest, ReturnsMinimumNormSolutionForDuplicateAndZeroColumns) {
  ThreadPool pool(1);
  const Array ones = Array::filled({1, 70}, 1);
  EXPECT_LT(
      compute_relative_difference(apply_pseudoinverse(Array::filled({70, 50}, 2), ones, 1e-9, pool),
                                  Array::filled({1, 50}, 0.01)),
      1e-13);
  EXPECT_TRUE(apply_pseudoinverse(Array::zeros({70, 50}), ones, 1e-9, pool) ==
              Array::zeros({1, 50}));
}

} // namespace
} // namespace nef
