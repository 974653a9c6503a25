#include "tests/support/command.hpp"
#include "tests/support/diagnostics.hpp"

#include <nef/array_file.hpp>

#include <gmock/gmock.h>

namespace nef::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

struct ErrorTestCase {
  std::string text;
  std::string expected_message;
  std::string expected_code;
};

class CsvTest : public testing::Test {
protected:
  Array parse_csv_text(const std::string& text, const CsvOptions& options = {}) {
    workspace_.write("my data.csv", text);
    return read_array(workspace_.get_path("my data.csv"), {}, options);
  }

  void expect_errors(std::initializer_list<ErrorTestCase> cases) {
    for (const auto& [text, expected_message, expected_code] : cases) {
      EXPECT_THAT(capture_error_message([&] { parse_csv_text(text); }),
                  AllOf(HasSubstr(expected_message), HasSubstr(expected_code)))
          << text;
    }
  }

private:
  Workspace workspace_;
};

TEST_F(CsvTest, SkipsTrailingEmptyCellsOnlyIfShapeFixesRowCount) {
  const std::string text = "u,v\n1.5,2\n3,4\n,\n";
  expect_errors({{text, "line 4: this row's values are missing", "[missing_value]"}});
  EXPECT_THROW(parse_csv_text(text, {.expected_shapes = {{.columns = 2}}}), ModelError);
  EXPECT_EQ(parse_csv_text(text, {.expected_shapes = {{.rows = 2, .columns = 2}}}),
            Array({{1.5, 2}, {3, 4}}));
}

TEST_F(CsvTest, ParsesCommonDialectsToSameMatrix) {
  for (const char* text : {
           "1.5,-2\n3,0.25\n",
           "1.5,-2\r\n3,0.25",
           "1.5,-2\r3,0.25\r",
           "\xEF\xBB\xBF+1.5,−2\n3.,.25\n",
           "1.5e0 -2.0E+00\n  3 \t 25e-2  \n",
           "1.5\t-2\n3\t0.25\n",
           "1.5|-2\n3|0.25\n",
           " 1.5 ,\t-2\u00A0\n3, 0.25\n",
           "1,5;-2\n3;0,25\n",
           "1,5\t-2\n3\t0,25\n",
           "sep=;\na;b\n1.5;-2\n3;0.25\n",
           "\"1.5\",\"-2\"\n\"3\",\"0.25\"\n",
           "\"1,5\",-2\n3,\"0,25\"\n",
           "\n\n1.5,-2\n\n \n3,0.25\n\n",
           "Weights,\n,\n1.5,-2\n3,0.25\n",
           "\"\"\na,b\n1.5,-2\n3,0.25\n",
           "#X/Y\n1.5,-2, #N/S\n#TODO!\n#WHY?\n#REF\n3,0.25\n",
           "\"x\" \"y\"\n\"7\" 1.5 -2\n\"up\" 3 0.25\n",
           "\"\",\"1\",\"2\"\n\"1\",1.5,-2\n\"2\",3,0.25\n",
           ",0,1\nup,1.5,-2\ndown,3,0.25\n",
           "Unnamed: 0,x,y\n4,1.5,-2\n9,3,0.25\n",
           ",Unnamed: 0,x,y\n0,4,1.5,-2\n1,9,3,0.25\n",
           "1.5,-2,\n3,0.25,\n",
           ",,\n,a,b\n,1.5,-2\n,3,0.25\n",
           "a,b\n1.5,-2\n3,0.25\n",
           "a,b\n-,m/s\n1.5,-2\n3,0.25\n",
           "Gr\xF6\xDF,重み\n1.5,-2\n3,0.25\n",
           "\"a, \"\"first\"\"\n1\",b\n1.5,-2\n3,0.25\n",
           "Weights; run 3, 2024\n\nx[0],x[1]\n1.5,-2\n3,0.25\n",
           "2024 results,\nleft,right\n1.5,-2\n3,0.25\n",
           "# 1 2 3\n1.5 -2 # first\n# more\n3 0.25\n",
           ",0,1\n0,1.5,-2\n1,3,0.25\n",
           "\"\",\"V1\",\"V2\"\n\"up\",1.5,-2\n\"down\",3,0.25\n",
       }) {
    EXPECT_EQ(parse_csv_text(text), Array({{1.5, -2}, {3, 0.25}})) << text;
  }
}

TEST_F(CsvTest, ReadsUtf16InBothByteOrders) {
  EXPECT_EQ(parse_csv_text("\xFF\xFE"s + "1\0\t\0"s + "2\0"s), Array({1, 2}));
  EXPECT_EQ(parse_csv_text("\xFE\xFF"s + "\0001\0\t\0"s + "2"), Array({1, 2}));
}

TEST_F(CsvTest, ReadsSingleRowOrColumnAsVector) {
  EXPECT_EQ(parse_csv_text("1,2,3\n"), Array({1, 2, 3}));
  EXPECT_EQ(parse_csv_text("time (s)\n1\n2\n3\n"), Array({1, 2, 3}));
  EXPECT_EQ(parse_csv_text("7").shape(), Shape{1});
}

TEST_F(CsvTest, PreservesDoublePrecision) {
  EXPECT_EQ(parse_csv_text("0.30000000000000004,5e-324,1.7976931348623157e308,True,FALSE"),
            Array({0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1, 0}));
}

TEST_F(CsvTest, InfersDecimalSeparatorFromOtherCells) {
  EXPECT_EQ(parse_csv_text("1,234;0,5"), Array({1.234, 0.5}));
  EXPECT_EQ(parse_csv_text("1.234,5.678"), Array({1.234, 5.678}));
  EXPECT_EQ(parse_csv_text("1,5\n2,25\n"), Array({{1, 5}, {2, 25}}));
}

TEST_F(CsvTest, ReportsAmbiguousNumberWithLineAndValue) {
  expect_errors(
      {{"1;2\n3;1,234\n", "line 2: '1,234' could contain a decimal or a thousands separator",
        "[ambiguous_file]"},
       {"1.234;2\n", "line 1: '1.234' could contain a decimal", "[ambiguous_file]"},
       {"1.234;2\n3;0,5\n", "line 2: '0,5' has a comma, but '1.234' on line 1", "[ambiguous_file]"},
       {"gain\n1,5\n2,25\n", "line 2: '1,5' could be one number or two", "[ambiguous_file]"},
       {"1,5\n0,05\n", "line 1: '1,5' could be one number or two", "[ambiguous_file]"},
       {"-0,5\n2,5\n", "line 1: '-0,5' could be one number or two", "[ambiguous_file]"}});
}

TEST_F(CsvTest, RejectsAmbiguousLabelsAndListsInterpretations) {
  expect_errors(
      {{"0,1,2\n3,4,5\n6,7,8\n",
        "my data.csv', line 1: the first row could be labels or data, so the file is a 3 x 3 array "
        "with 'header: false, index_column: false', or a 2 x 3 array with 'header: true, "
        "index_column: false'",
        "[ambiguous_file]"},
       {"0,7,8\n1,9,6\n",
        "first column could be labels or data, so the file is a 2 x 3 array with "
        "'index_column: false', or a 2 x 2 array with 'index_column: true'",
        "[ambiguous_file]"},
       {"0,1\n1,0\n", "first row or column could be labels", "[ambiguous_file]"},
       {"0\n4\n5\n", "first row could be labels", "[ambiguous_file]"},
       {"Weights\n0;1\n4;5\n", "first row could be labels", "[ambiguous_file]"},
       {"\"1\",\"2\"\n0.5,4\n", "first row could be labels", "[ambiguous_file]"},
       {"\"1\" 0.5\n\"2\" 4\n", "first column could be labels", "[ambiguous_file]"},
       {"a b\n1 0.5 3\n2 4 5\n", "first column could be labels", "[ambiguous_file]"},
       {"a,b\n4,0.5,3\n9,4,5\n", "first column could be labels", "[ambiguous_file]"},
       {",a\n0.5,1\n", "first column could be labels", "[ambiguous_file]"}});
}

TEST_F(CsvTest, ReadsOtherNumbersAsData) {
  EXPECT_EQ(parse_csv_text("0,1,2\n"), Array({0, 1, 2}));
  EXPECT_EQ(parse_csv_text("0.0,1\n4,5\n"), Array({{0, 1}, {4, 5}}));
  EXPECT_EQ(parse_csv_text("1,2\n2,4\n"), Array({{1, 2}, {2, 4}}));
  EXPECT_EQ(parse_csv_text("\"1\",\"2\"\n\"2\",\"4\"\n"), Array({{1, 2}, {2, 4}}));
  EXPECT_EQ(parse_csv_text("t,x\n0,1\n1,5\n"), Array({{0, 1}, {1, 5}}));
  EXPECT_EQ(parse_csv_text(",,sum\n1,2,3\n"), Array({1, 2, 3}));
  EXPECT_EQ(parse_csv_text("\t0\n0\t4\n1\t5\n"), Array({4, 5}));
  EXPECT_EQ(parse_csv_text("x\n0\n1\n"), Array({0, 1}));
}

TEST_F(CsvTest, OptionsSelectInterpretation) {
  const Array expected{{4, 5}, {6, 7}};
  for (const char* text :
       {"0,1\n4,5\n6,7\n", "2019,2020\n4,5\n6,7\n", "x,2\n4,5\n6,7\n", "a,b\n4,5\n6,7\n",
        "Weights\n0,1\n4,5\n6,7\n", ",0.1,0.2\n3,4,5\n8,6,7\n"}) {
    EXPECT_EQ(parse_csv_text(text, {.header = true}), expected) << text;
  }
  for (const char* text : {"0,4,5\n1,6,7\n", "up,4,5\ndown,6,7\n", "t,a,b\n0.1,4,5\n0.2,6,7\n",
                           "a b\n1 4 5\n2 6 7\n"}) {
    EXPECT_EQ(parse_csv_text(text, {.index_column = true}), expected) << text;
  }
  EXPECT_EQ(parse_csv_text("id,0,1\n3,4,5\n8,6,7\n", {.header = true, .index_column = true}),
            expected);
  EXPECT_EQ(parse_csv_text(",b\n4,5\n6,7\n", {.index_column = false}), expected);
  EXPECT_EQ(parse_csv_text("0,1\n1,0\n", {.header = false, .index_column = false}),
            Array({{0, 1}, {1, 0}}));
  EXPECT_EQ(parse_csv_text("Gains\n\n4\n5\n", {.header = false}), Array({4, 5}));
  EXPECT_THAT(capture_error_message([&] { parse_csv_text("Title\n4,5\n6,7\n", {.header = true}); }),
              AllOf(HasSubstr("the header on line 1 has 1"), HasSubstr("[shape_mismatch]")));
  EXPECT_THAT(
      capture_error_message([&] { parse_csv_text("4\n5\n", {.index_column = true}); }),
      AllOf(HasSubstr("line 1: this row has a label but no values"), HasSubstr("[missing_value]")));
  EXPECT_THAT(
      capture_error_message([&] { parse_csv_text("id,a\nup,\ndown,5\n", {.index_column = true}); }),
      AllOf(HasSubstr("line 2: this row has a label but no values"), HasSubstr("[missing_value]")));
}

TEST_F(CsvTest, ExpectedShapeSelectsOnlyAmongValidInterpretations) {
  const auto parse_with_shape = [&](const char* text, CsvShape shape) {
    return parse_csv_text(text, {.expected_shapes = {shape}});
  };
  EXPECT_EQ(parse_with_shape("0\n4\n5\n", {2, 1}), Array({4, 5}));
  EXPECT_EQ(parse_with_shape("0\n4\n5\n", {1, 3}), Array({0, 4, 5}));
  EXPECT_EQ(parse_with_shape("0,4,5\n1,6,7\n", {.columns = 2}), Array({{4, 5}, {6, 7}}));
  EXPECT_EQ(parse_with_shape("gain\n1,5\n-0,25\n", {2, 1}), Array({1.5, -0.25}));
  EXPECT_EQ(parse_with_shape("3\n4\n5\n", {2, 1}), Array({3, 4, 5}));
  EXPECT_THAT(capture_error_message([&] { parse_with_shape("0\n4\n5\n", {.columns = 1}); }),
              AllOf(HasSubstr("could be labels"), HasSubstr("[ambiguous_file]")));
  EXPECT_THAT(capture_error_message([&] { parse_with_shape("0\n4\n5\n", {7, 1}); }),
              AllOf(HasSubstr("could be labels"), HasSubstr("[ambiguous_file]")));
}

TEST_F(CsvTest, RejectsRowsOfMissingValues) {
  expect_errors(
      {{"1;2;3\n;;\n4;5;6\n", "line 2: this row's values are missing", "[missing_value]"},
       {"1\t2\n\t\n4\t5\n", "line 2: this row's values are missing", "[missing_value]"},
       {"a,b\n\"\",\"\"\n4,5\n", "line 2: this row's values are missing", "[missing_value]"},
       {"1 2 3\n  \n4 5 6\n", "line 2: this row's values are missing", "[missing_value]"},
       {",\n4,5\n", "line 1: this row's values are missing", "[missing_value]"},
       {"4\n\n5\n", "line 2: this row's values are missing", "[missing_value]"},
       {"gain\n\n4\n5\n", "line 2: this row's values are missing", "[missing_value]"},
       {"4\n5\n\"\"\n", "line 3: this row's values are missing", "[missing_value]"},
       {"4\n#DIV/0!\n5\n", "line 2: '#DIV/0!'", "[invalid_file]"},
       {"a,b\n4,\n5,\n", "line 2: this row has 1 cells, but the header on line 1 has 2",
        "[shape_mismatch]"}});
  EXPECT_EQ(parse_csv_text("\n4\n# comment\n5\n\n"), Array({4, 5}));
  EXPECT_EQ(parse_csv_text("1 2\n\n   \n4 5\n"), Array({{1, 2}, {4, 5}}));
  EXPECT_EQ(parse_csv_text("4\r\r\n5\r\r\n"), Array({4, 5}));
}

TEST_F(CsvTest, DoesNotTreatInvalidFirstRowAsHeader) {
  expect_errors({{"1,x\n3,4\n", "line 1: 'x' in column 2", "[invalid_file]"},
                 {"x,2\n3,4\n", "line 1: 'x' is not a number", "[invalid_file]"},
                 {",a\n0,x\n1,4\n", "line 2: 'x' is not a number", "[invalid_file]"},
                 {"1.O\n2\n", "line 1: '1.O'", "[invalid_file]"},
                 {"gain\nabout 1.5\n2\n", "line 2: 'about 1.5' could be a header or a value",
                  "[ambiguous_file]"},
                 {"１５\n2\n", "line 1: '１５'", "[invalid_file]"},
                 {"gain\n\"\"\n2\n", "line 2: this row's values are missing", "[missing_value]"},
                 {"NA\n2\n", "line 1: 'NA'", "[invalid_file]"},
                 {"#N/A,2\n3,4\n", "line 1: '#N/A'", "[invalid_file]"},
                 {",2\n3,4\n", "line 1: column 1 is empty", "[missing_value]"}});
}

TEST_F(CsvTest, ReportsErrorsWithFileAndLine) {
  expect_errors({{"1,2\n\n3\n", "my data.csv', line 3: this row has 1 cells, but line 1 has 2",
                  "[shape_mismatch]"},
                 {"1,2,3\r\n4,,6\r\n", "line 2: column 2 is empty", "[missing_value]"},
                 {"a,b,c\n1,2,\n", "line 2: this row has 2 cells, but the header on line 1 has 3",
                  "[shape_mismatch]"},
                 {"1,2\n3,nan\n", "line 2: 'nan' in column 2", "[invalid_file]"},
                 {"1;10\n#WERT!;20\n3;30\n", "line 2: '#WERT!'", "[invalid_file]"},
                 {"1;10\n#NV;20\n", "line 2: '#NV'", "[invalid_file]"},
                 {"1\n#ЗНАЧ!\n3\n", "line 2: '#ЗНАЧ!'", "[invalid_file]"},
                 {"1,10\n#####,20\n", "line 2: '#####'", "[invalid_file]"},
                 {"1,2\nTotal,2\n", "line 2: 'Total'", "[invalid_file]"},
                 {"1;\"1,234.5\"\n", "no units or thousands separators", "[invalid_file]"},
                 {"1,+-2\n", "'+-2'", "[invalid_file]"},
                 {"name,a\nup,1\n",
                  "line 2: 'up' is not a number, but other cells on the line are; "
                  "correct the cell, or set index_column: true",
                  "[invalid_file]"},
                 {"1,2\n\"3,4\n", "line 2: a quote is never closed", "[invalid_file]"},
                 {"", "no rows of numbers", "[invalid_file]"},
                 {"a,b\n", "no rows of numbers", "[invalid_file]"},
                 {"1\0002"s, "neither NPY, NPZ nor text", "[invalid_file]"}});
}

} // namespace
} // namespace nef::test
