#include "evaluation.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/callback.hpp>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

double halve(double x) { return x / 2; }

TEST(CallbackTest, AcceptsEveryParameterType) {
  const std::vector<double> x{3, 4};
  EXPECT_THAT(evaluate_single_row(halve, 0, {3}), ElementsAre(1.5));
  EXPECT_THAT(evaluate_single_row([](auto v) { return v.norm(); }, 0, x), ElementsAre(5));
  EXPECT_THAT(evaluate_single_row([](const VectorView& v) { return v[1]; }, 0, x), ElementsAre(4));
  EXPECT_THAT(evaluate_single_row([](const Eigen::Vector2d& v) { return v.x(); }, 0, x),
              ElementsAre(3));
  EXPECT_THAT(evaluate_single_row([](const Eigen::VectorXd& v) { return v.size(); }, 0, x),
              ElementsAre(2));
  EXPECT_THAT(evaluate_single_row([](std::span<const double> v) { return v[1]; }, 0, x),
              ElementsAre(4));
  EXPECT_THAT(evaluate_single_row([](const std::vector<double>& v) { return v; }, 0, x),
              ElementsAre(3, 4));
}

TEST(CallbackTest, AcceptsEveryReturnType) {
  const std::vector<double> x{3, 4};
  EXPECT_THAT(evaluate_single_row([](const auto& v) { return v.array().square(); }, 0, x),
              ElementsAre(9, 16));
  EXPECT_THAT(evaluate_single_row([](const Eigen::Vector2d& v) { return 2 * v; }, 0, x),
              ElementsAre(6, 8));
  EXPECT_THAT(evaluate_single_row([](double v) { return std::array{v, -v}; }, 0, {1}),
              ElementsAre(1, -1));
  EXPECT_THAT(evaluate_single_row([](double v) { return v > 0; }, 0, {1}), ElementsAre(1));
  const auto make_matrix = [](double v) { return Eigen::Matrix2d{{v, 2}, {3, 4}}; };
  EXPECT_THAT(evaluate_single_row(make_matrix, 0, {1}), ElementsAre(1, 2, 3, 4));
}

TEST(CallbackTest, TimeFunctionTakesTimeAsFirstArgument) {
  const Function time_function = Function::from_time_function([](auto t) { return 2 * t; });
  EXPECT_TRUE(time_function->uses_time() && !time_function->uses_input());
  EXPECT_THAT(evaluate_single_row(time_function, 3), ElementsAre(6));
  EXPECT_THAT(
      evaluate_single_row(Function::from_time_function([](double t, auto x) { return t + x[1]; }),
                          3, {1, 2}),
      ElementsAre(5));
  EXPECT_THAT(evaluate_single_row(
                  Function::from_time_function([](double t, double x) { return t - x; }), 3, {1}),
              ElementsAre(2));
}

TEST(CallbackTest, RejectsSizeMismatch) {
  const Function vector2_function = [](const Eigen::Vector2d& x) { return x[0]; };
  EXPECT_THAT(
      capture_error_message([&] { vector2_function->size_out(3); }),
      AllOf(HasSubstr("holds 2 values, but the input has size 3"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_error_message([&] { vector2_function->bind(1, 1, 0.001); }),
              AllOf(HasSubstr("the input has size 1"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_error_message([&] { vector2_function->bind(2, 2, 0.001); }),
              AllOf(HasSubstr("size_out is 2"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_error_message([] { Function(halve)->size_out(2); }),
              AllOf(HasSubstr("the input has size 2"), HasSubstr("[shape_mismatch]")));
  const Function partly_generic =
      Function::from_time_function([](auto t, const Eigen::Vector2d& x) { return t * x[0]; });
  EXPECT_THAT(capture_error_message([&] { partly_generic->size_out(3); }),
              AllOf(HasSubstr("the input has size 3"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_error_message([&] { partly_generic->size_out(0); }),
              AllOf(HasSubstr("size_in is 0"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(
      capture_error_message([] { Function::from_time_function(halve)->size_out(1); }),
      AllOf(HasSubstr("no input parameter, but size_in is 1"), HasSubstr("[shape_mismatch]")));
}

TEST(CallbackTest, IsCalledForSizeInferenceOnlyIfReturnSizeIsDynamic) {
  int call_count = 0;
  EXPECT_EQ(Function([&](double) { return ++call_count; })->size_out(1), 1);
  EXPECT_EQ(Function([&](double) { return Eigen::Vector2d(++call_count, 0); })->size_out(1), 2);
  EXPECT_EQ(
      Function::from_time_function([&](double, const VectorView&) { ++call_count; })->size_out(4),
      0);
  EXPECT_EQ(call_count, 0);
  const Function dynamic_size_function = [&](double) {
    return std::vector<double>(3, ++call_count);
  };
  EXPECT_EQ(dynamic_size_function->size_out(1) + dynamic_size_function->size_out(1), 6);
  EXPECT_EQ(call_count, 1);
}

TEST(CallbackTest, SinkReceivesRowsInOrder) {
  std::vector<double> received_values;
  const Function sink =
      Function::from_time_function([&](double t, double x) { received_values.push_back(t + x); });
  const std::array<double, 2> times{1, 2};
  const std::array<double, 4> x{10, -1, 20, -1};
  sink->bind(1, 0, 0.001)->evaluate(times, {x.data(), 2, 1, 2}, {nullptr, 2, 0, 0});
  EXPECT_THAT(received_values, ElementsAre(11, 22));
}

TEST(CallbackTest, SupportsOutputParameter) {
  const auto evaluate_in_place = [](const Function& function, Index size_in) {
    const double t = 2;
    const double x = 5;
    std::array<double, 2> y{9, 9};
    function->bind(size_in, 2, 0.001)->evaluate({&t, 1}, {&x, 1, size_in, 1}, {y.data(), 1, 2, 2});
    return y;
  };
  const Function source =
      Function::from_time_function([](double t, MutableVectorView y) { y[1] += t; });
  EXPECT_THAT(evaluate_in_place(source, 0), ElementsAre(0, 2));
  EXPECT_THAT(evaluate_in_place(
                  Function::from_time_function([](auto t, auto x, auto& y) { y << t, x[0]; }), 1),
              ElementsAre(2, 5));
  EXPECT_THAT(capture_error_message([&] { source->size_out(0); }),
              AllOf(HasSubstr("size_out"), HasSubstr("[missing_value]")));
}

TEST(CallbackTest, IsCopiedForEachEvaluator) {
  const Function counter = [count = 0.0](double) mutable { return std::vector{++count}; };
  ASSERT_EQ(counter->size_out(1), 1);
  const std::array<double, 2> x{};
  std::array<double, 2> y{};
  for (int evaluator_index = 0; evaluator_index < 2; ++evaluator_index) {
    counter->bind(1, 1, 0.001)->evaluate({}, {x.data(), 2, 1, 1}, {y.data(), 2, 1, 1});
    EXPECT_THAT(y, ElementsAre(1, 2));
  }
}

TEST(CallbackTest, RejectsChangeOfResultSize) {
  const Function variable_size_function = [](double x) {
    return std::vector<double>(x > 0 ? 3 : 2);
  };
  EXPECT_THAT(capture_error_message([&] { evaluate_single_row(variable_size_function, 0, {1}); }),
              AllOf(HasSubstr("3 values, expected 2"), HasSubstr("[shape_mismatch]")));
}

TEST(CallbackTest, IsPureOnlyIfMarked) {
  const Function pure_function = pure([](auto x) { return x.sum(); });
  EXPECT_TRUE(pure_function->pure());
  EXPECT_THAT(evaluate_single_row(pure_function, 0, {1, 2}), ElementsAre(3));
  EXPECT_TRUE(Function::from_time_function(pure(halve))->pure());
  const Function impure_function = halve;
  EXPECT_FALSE(impure_function->pure());
  EXPECT_NE(impure_function->key(), pure_function->key());
}

} // namespace
} // namespace nef::test
