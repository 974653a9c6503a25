#include "evaluation.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/expression.hpp>

#include <cmath>
#include <numbers>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const Constants
    params({{"n", 3}, {"gain", 2.5}, {"v", {1, -2, 4}}, {"M", {{1, 2}, {3, 4}, {5, 6}}}});

Array evaluate_constant(std::string_view text) { return Formula(text).evaluate(params); }
Function parse_function(std::string_view text) { return Expression(Formula(text), params); }

std::string repeat_text(std::string_view fragment, int count) {
  std::string text;
  while (count-- > 0) {
    text += fragment;
  }
  return text;
}

struct ErrorTestCase {
  std::string text;
  std::string expected_message;
  std::string expected_code;
};

void expect_errors(std::initializer_list<ErrorTestCase> cases) {
  for (const auto& [text, expected_message, expected_code] : cases) {
    EXPECT_THAT(
        capture_error_message([&] { evaluate_single_row(parse_function(text), 0.5, {1, 2}); }),
        AllOf(HasSubstr(expected_message), HasSubstr(expected_code)));
  }
}

TEST(ExpressionSyntaxTest, ParsesCaretAsPowerWithSamePrecedence) {
  EXPECT_EQ(evaluate_constant("-2^3^2 + 1"), Array(-511));
}

TEST(ExpressionSyntaxTest, AcceptsUnicodeIdentifiers) {
  const Constants scope({{"τ_1", 2}, {"増幅", 3}, {"lambda", 5}});
  EXPECT_EQ(Formula("τ_1*増幅\u00A0+\n lambda").evaluate(scope), Array(11));
  EXPECT_TRUE(Formula::is_name("größe2"));
  for (const char* text : {"", "2a", "a b", " a", "a.b", "a−b", "if", "\xFF"}) {
    EXPECT_FALSE(Formula::is_name(text)) << text;
  }
}

TEST(ExpressionSyntaxTest, ListsEachFreeNameOnce) {
  EXPECT_THAT(Formula("sin(a*t) + sum(b, axis=0)*a + pi").get_names(),
              ElementsAre("a", "t", "b", "pi"));
}

TEST(ExpressionSyntaxTest, ReportsCauseAndSuggestion) {
  expect_errors(
      {{" ", "is empty", "[syntax]"},
       {"1 +", "in '1 +': expected a value after '+', but the expression ends", "[syntax]"},
       {"sin(t", "expected ')'", "[syntax]"},
       {"t)", "expected an operator after 't', not ')'", "[syntax]"},
       {"2pi", "write * to multiply", "[syntax]"},
       {"0,5", "a decimal number as 0.5", "[syntax]"},
       {"t = 1", "compare with ==", "[syntax]"},
       {"1 if t", "expected 'else'", "[syntax]"},
       {"x[]", "expected an index", "[syntax]"},
       {"x[,]", "expected an index", "[syntax]"},
       {"np.sin(t)", "remove 'np.'", "[syntax]"},
       {"x.sum()", "sum(x)", "[unknown_name]"},
       {"lambda x: x", "only the body", "[syntax]"},
       {"[i for i in v]", "comprehensions are not supported", "[syntax]"},
       {"1 − t", "write '-'", "[syntax]"},
       {"x²", "write '**2'", "[syntax]"},
       {"t && t", "write 'and'", "[syntax]"},
       {"'a'", "U+0027", "[syntax]"},
       {"t\xE9", "not valid UTF-8", "[syntax]"},
       {"1e999", "beyond the range", "[invalid_value]"},
       {"sqr(t)", "did you mean 'sqrt'", "[unknown_name]"},
       {"atan2(t, 1)", "did you mean 'arctan2'", "[unknown_name]"},
       {"gian*t", "did you mean 'gain'", "[unknown_name]"},
       {"sin", "is a function", "[invalid_type]"},
       {"clip(t, 1)", "clip takes 3 arguments, not 2", "[syntax]"},
       {"sum(M, 0)", "axis=0", "[syntax]"},
       {"sin(t, axis=0)", "takes no axis", "[syntax]"},
       {"norm(x, ord=1)", "remove 'ord='", "[unknown_name]"}});
}

TEST(ExpressionShapeTest, ReportsInvalidShapesAndIndices) {
  expect_errors({{"x + v", "cannot broadcast 2 values with 3 values", "[shape_mismatch]"},
                 {"x @ M", "the inner sizes, 2 and 3, must match", "[shape_mismatch]"},
                 {"t @ x", "requires vectors or matrices", "[shape_mismatch]"},
                 {"x[2]", "index 2 is out of range for 2 items", "[index_out_of_range]"},
                 {"x[-3]", "index -3 is out of range", "[index_out_of_range]"},
                 {"x[0.5]", "must be an integer, got 0.5", "[invalid_value]"},
                 {"x[0, 0]", "too many indices", "[shape_mismatch]"},
                 {"x[:0][0]", "empty array", "[index_out_of_range]"},
                 {"x[::0]", "cannot be 0", "[invalid_value]"},
                 {"x[t:]", "must be constants", "[invalid_value]"},
                 {"x[x > 0]", "use where", "[unsupported]"},
                 {"[[1, 2], [3]]", "row 2 has", "[shape_mismatch]"},
                 {"[M, v]", "cannot concatenate", "[shape_mismatch]"},
                 {"max(x[:0])", "empty array", "[invalid_value]"},
                 {"sum(x, axis=1)", "axis 1 is out of range", "[index_out_of_range]"},
                 {"reshape(v, [2, -1])", "cannot reshape", "[shape_mismatch]"},
                 {"zeros(-1)", "at least 0, got -1", "[invalid_value]"},
                 {"arange(t)", "must be a finite constant", "[invalid_value]"}});
  EXPECT_THAT(capture_error_message([] { Function("x + 1")->size_out(0); }),
              AllOf(HasSubstr("size_in"), HasSubstr("[missing_value]")));
  EXPECT_THAT(capture_error_message([] { Function("[t, t]")->bind(0, 3, 0.001); }),
              AllOf(HasSubstr("size_out is 3"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(
      capture_error_message([] { evaluate_constant("2*t"); }),
      AllOf(HasSubstr("'t' is not defined in a constant expression"), HasSubstr("[unknown_name]")));
}

TEST(ExpressionShapeTest, RejectsListTimesInteger) {
  for (const char* text : {"[0]*3", "2*[t, 1]", "[0]*n", "2*n*[1]", "[1]*(n - 1)", "[1]*len(x)"}) {
    expect_errors({{text, "Python would repeat", "[invalid_type]"}});
  }
  for (const char* text : {"[1, 2]*2.0", "array([1, 2])*2", "4/2*[1, 2]", "[1, 2]*gain/1.25"}) {
    EXPECT_EQ(evaluate_constant(text), Array({2, 4})) << text;
  }
}

TEST(ExpressionShapeTest, TreatsSingleElementArrayAsScalar) {
  EXPECT_THAT(evaluate_single_row(parse_function("[M @ M[x], 1 if x > 0 else v[x + 9]]"), 0, {1}),
              ElementsAre(11, 25, 39, 1));
  EXPECT_THAT(evaluate_single_row(parse_function("dot(x, v) + x[0]"), 0, {2}),
              ElementsAre(4, -2, 10));
  EXPECT_EQ(evaluate_constant("v[:[2]] + zeros([1])"), Array({1, -2}));
}

TEST(ExpressionIndexTest, ChecksComputedIndicesAtRunTime) {
  const Function lookup = parse_function("v[floor(t)]");
  EXPECT_THAT(evaluate_single_row(lookup, 2.9), ElementsAre(4));
  EXPECT_THAT(capture_error_message([&] { evaluate_single_row(lookup, 3); }),
              AllOf(HasSubstr("in 'v[floor(t)]': index 3 is out of range for 3 items"),
                    HasSubstr("[index_out_of_range]")));
  expect_errors({{"v[t]", "must be an integer, got 0.5", "[invalid_value]"},
                 {"v[sqrt(-t)]", "nan", "[invalid_value]"},
                 {"v[t/0]", "index inf", "[index_out_of_range]"}});
}

TEST(ConditionalExpressionTest, IgnoresErrorsInUntakenBranch) {
  std::vector<double> times(20);
  std::vector<double> y(20);
  for (int row = 0; row < 20; ++row) {
    times[row] = row;
  }
  parse_function("(v[t] if t < 3 else -1) if t != 1 else v[t*2]")
      ->bind(0, 1, 0.001)
      ->evaluate(times, {nullptr, 20, 0, 0}, {y.data(), 20, 1, 1});
  std::vector<double> expected{1, 4, 4};
  expected.resize(20, -1);
  EXPECT_EQ(y, expected);
  EXPECT_THAT(evaluate_single_row(parse_function("sqrt(t) if t > 0 else 0"), -1), ElementsAre(0));
  EXPECT_EQ(evaluate_constant("v[7] + missing if n > 7 else 1"), Array(1));
  expect_errors({{"v[t + 9.5] if t < 3 else 0", "out of range", "[index_out_of_range]"}});
}

TEST(ConditionalExpressionTest, AppliesElementwise) {
  EXPECT_THAT(evaluate_single_row("[x if x > 0 else 0, -2 < x < 0, x > 0 or 7]", 0, {-1, 2}),
              ElementsAre(0, 2, 1, 0, 7, 1));
}

TEST(ExpressionLimitsTest, AcceptsLargeAndRejectsOversizedExpressions) {
  EXPECT_EQ(evaluate_constant(repeat_text("(", 100) + "1" + repeat_text(")", 100)), Array(1));
  EXPECT_THAT(evaluate_single_row("t" + repeat_text("+t", 20'000), 1), ElementsAre(20'001));
  for (const char* prefix : {"(", "[", "-", "not ", "t**", "sin(", "x[", "1 if t else "}) {
    expect_errors({{repeat_text(prefix, 50'000) + "1", "nesting depth exceeds the limit of 100",
                    "[limit_exceeded]"}});
  }
  expect_errors(
      {{"x" + repeat_text(".T", 50'000), "nesting depth exceeds the limit of 100",
        "[limit_exceeded]"},
       {repeat_text("1+", 500'001), "bytes, but the limit is 1000000", "[limit_exceeded]"},
       {"zeros([1e9, 1e9])", "more than 268435456 values", "[limit_exceeded]"},
       {"zeros([0, 1e15, 1e15])", "more than 268435456 values", "[limit_exceeded]"},
       {"arange(1e300)", "more than 268435456 values", "[limit_exceeded]"},
       {"outer(ones(1e5), ones(1e5))", "more than 268435456 values", "[limit_exceeded]"},
       {"x" + repeat_text("[None]", 9), "9 axes, but the limit is 8", "[limit_exceeded]"}});
}

TEST(ScopeTest, InnerNamesShadowOuterAndBuiltInNames) {
  Constants inner({{"n", 10}, {"e", 1}}, &params);
  const Formula formula("n + e + gain");
  EXPECT_EQ(formula.evaluate(inner), Array(13.5));
  inner.set("n", 20);
  EXPECT_EQ(formula.evaluate(inner), Array(23.5));
}

TEST(ScopeTest, PropagatesLookupErrorsUnchanged) {
  struct ThrowingScope : Scope {
    Array find(std::string_view /*name*/) const override { throw ModelError("lookup of a failed"); }
    std::vector<std::string> get_names() const override { return {}; }
  };
  EXPECT_EQ(capture_error_message([] { Formula("a + 1").evaluate(ThrowingScope()); }),
            "lookup of a failed");
}

TEST(ScopeTest, UsesBoundDtUnlessScopeDefinesDt) {
  EXPECT_THAT(evaluate_single_row("t/dt", 0.002), ElementsAre(2));
  EXPECT_THAT(evaluate_single_row(Expression(Formula("t/dt"), Constants({{"dt", 0.5}})), 2),
              ElementsAre(4));
}

TEST(FormulaTest, ConcatenatesListItems) {
  const std::vector items{Formula("v"), Formula("1 if n else 2"), Formula("[n, 0]")};
  EXPECT_EQ(Formula::from_list(items).evaluate(params), Array({1, -2, 4, 1, 3, 0}));
}

TEST(FormulaTest, TabulatesOverIndices) {
  const Array table = Formula("10000*i + 100*j + k + n").tabulate({7, 30, 11}, params);
  ASSERT_EQ(table.shape(), Shape({7, 30, 11}));
  for (Index index = 0; index < table.size(); ++index) {
    ASSERT_EQ(table[index], 10000 * (index / 330) + 100 * (index / 11 % 30) + index % 11 + 3);
  }
  EXPECT_EQ(Formula("v[i] + j").tabulate({3}, Constants({{"i", 9}, {"j", 1}}, &params)),
            Array({2, -1, 5}));
  EXPECT_EQ(Formula("[i, -i]").tabulate({3, 2}), Array({{0, 0}, {1, -1}, {2, -2}}));
  EXPECT_EQ(Formula("1").tabulate({0, 2}).shape(), Shape({0, 2}));
  EXPECT_THAT(capture_error_message([] { Formula("[i, j]").tabulate({3, 2}); }),
              AllOf(HasSubstr("returns 2 values"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(capture_error_message([] { Formula("i").tabulate({1 << 20, 1 << 20}); }),
              AllOf(HasSubstr("more than"), HasSubstr("[limit_exceeded]")));
}

TEST(ExpressionCompilerTest, FoldsConstantsAndEliminatesDeadCode) {
  const Program program = Expression(Formula("sin(2*pi*t) if n > 2 else x"), params).compile(1);
  std::vector<Op> ops;
  ops.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) {
    ops.push_back(instruction.op);
  }
  ASSERT_THAT(ops, ElementsAre(Op::time, Op::constant, Op::multiply, Op::sin));
  EXPECT_EQ(program.instructions[1].values, Array(2 * std::numbers::pi));
  EXPECT_THAT(program.instructions[2].operands, ElementsAre(1, 0));
}

TEST(FunctionTest, ReportsKeyPurityAndDependencies) {
  const auto get_expression_key = [](const Array& a) {
    return Expression(Formula("a*x"), Constants({{"a", a}})).key();
  };
  EXPECT_EQ(get_expression_key(1), get_expression_key(1));
  EXPECT_NE(get_expression_key(1), get_expression_key(std::nextafter(1.0, 2.0)));
  EXPECT_NE(get_expression_key({1, 2}), get_expression_key({{1}, {2}}));
  const Function time_function = "sin(t)";
  EXPECT_TRUE(time_function->pure() && time_function->uses_time() && !time_function->uses_input());
  const Function constant = Function::constant({1, 2});
  EXPECT_FALSE(constant->uses_time() || constant->uses_input());
  EXPECT_THAT(evaluate_single_row(constant, 0, {5}), ElementsAre(1, 2));
  EXPECT_NE(constant->key(), Function::constant({1, 3})->key());
}

} // namespace
} // namespace nef::test
