#include "evaluation.hpp"

#include <nef/expression.hpp>

#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

namespace nef::test {
namespace {

struct NumpyTestCase {
  std::string text;
  Shape shape;
  std::vector<double> values;
};

std::vector<double> parse_numbers(const std::string& field) {
  std::istringstream stream(field);
  std::vector<double> numbers;
  for (std::string token; stream >> token;) {
    numbers.push_back(std::strtod(token.c_str(), nullptr));
  }
  return numbers;
}

/// Reads the reference table that numpy_table.py generates.
std::vector<NumpyTestCase> read_numpy_table() {
  std::ifstream file("tests/unit/expression/numpy_table.tsv");
  std::vector<NumpyTestCase> cases;
  for (std::string text, shape, values; std::getline(file, text, '\t') &&
                                        std::getline(file, shape, '\t') &&
                                        std::getline(file, values);) {
    const std::vector<double> extents = parse_numbers(shape);
    cases.push_back({text, Shape(extents.begin(), extents.end()), parse_numbers(values)});
  }
  EXPECT_GT(cases.size(), 300);
  return cases;
}

Array make_sequence_array(const Shape& shape, double first) {
  std::vector<double> values(count_elements(shape));
  std::iota(values.begin(), values.end(), first);
  return Array::from(shape, values);
}

constexpr double time = 0.7;
const std::vector<double> input{0.5, -1.5, 2.5, -0.25, 3.0, -2.0};

Constants make_test_constants() {
  return Constants({{"v", {1, -2, 4}},
                    {"M", make_sequence_array({3, 4}, -5)},
                    {"C", make_sequence_array({2, 3, 4}, 0)}});
}

/// The relative tolerance allows for NumPy's different elementary functions and summation order.
void expect_values(std::span<const double> actual, const NumpyTestCase& expected) {
  ASSERT_EQ(actual.size(), expected.values.size()) << expected.text;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const double value = expected.values[k];
    if (std::isfinite(value)) {
      EXPECT_NEAR(actual[k], value, 1e-14 * std::abs(value)) << expected.text;
    } else {
      EXPECT_THAT(actual[k], testing::NanSensitiveDoubleEq(value)) << expected.text;
    }
  }
}

TEST(NumpyConformanceTest, ConstantsMatchShapesAndValues) {
  Constants scope = make_test_constants();
  scope.set("t", time);
  scope.set("x", input);
  for (const NumpyTestCase& expected : read_numpy_table()) {
    const Array actual = Formula(expected.text).evaluate(scope);
    EXPECT_EQ(actual.shape(), expected.shape) << expected.text;
    expect_values(actual.values(), expected);
  }
}

TEST(NumpyConformanceTest, FunctionsMatchValues) {
  for (const NumpyTestCase& expected : read_numpy_table()) {
    expect_values(
        evaluate_single_row(Expression(Formula(expected.text), make_test_constants()), time, input),
        expected);
  }
}

/// Padded rows of `input`, perturbed so little that the table's computed indices stay in range.
struct InputBatch {
  static constexpr Index row_count = 300;
  static constexpr Index row_padding = 3;
  std::vector<double> times;
  Array inputs = Array::zeros({row_count, 6 + row_padding});

  InputBatch() {
    for (Index row = 0; row < row_count; ++row) {
      times.push_back(time + 1e-4 * row);
      for (Index k = 0; k < 6; ++k) {
        inputs.edit_matrix()(row, k) = input[k] + (k < 4 ? 1e-4 * ((row * (k + 2)) % 97) : 0);
      }
    }
  }

  Array evaluate(Evaluator& evaluator, Index size_out, Index batch_size) const {
    Array result = Array::zeros({row_count, size_out + row_padding});
    for (Index first = 0; first < row_count; first += batch_size) {
      const Index count = std::min(batch_size, row_count - first);
      evaluator.evaluate(std::span(times).subspan(first, count),
                         inputs.matrix().slice_cols(0, 6).slice_rows(first, count),
                         result.edit_matrix().slice_cols(0, size_out).slice_rows(first, count));
    }
    return result;
  }
};

TEST(BatchEvaluationTest, IsBitwiseIndependentOfBatchSize) {
  const InputBatch batch;
  const auto is_bitwise_equal = [](double a, double b) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  };
  for (const NumpyTestCase& entry : read_numpy_table()) {
    const Expression expression(Formula(entry.text), make_test_constants());
    const Index size = expression.size_out(6);
    const auto evaluator = expression.bind(6, size, 0.001);
    const Array row_by_row_result = batch.evaluate(*evaluator, size, 1);
    for (const Index batch_size : {7, 8, 61, 300}) {
      const Array batched_result = batch.evaluate(*evaluator, size, batch_size);
      EXPECT_TRUE(
          std::ranges::equal(batched_result.values(), row_by_row_result.values(), is_bitwise_equal))
          << entry.text << " with batch_size = " << batch_size;
    }
  }
}

} // namespace
} // namespace nef::test
