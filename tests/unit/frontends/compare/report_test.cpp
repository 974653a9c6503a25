#include "tests/support/command.hpp"

#include <nef/error.hpp>
#include <nef/report.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace nef::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Returns a report with every series type, and markup and invalid UTF-8 in every text field.
Report make_edge_case_report() {
  const std::string text = "</script><b a=\"&\">{}\xff";
  const Axis axis{text, text, true};
  Report report(text);
  report.section(text).text(text).table({"lr", {{text, text}, {text, text}}});
  report.plots({{text, axis, axis, {{text, {1, 2, 3}, {1, NAN, -1}, {1, 1, 1}, {2, 2, 2}}}, {2}},
                {.series = {{.x = {1, 2}, .y = {3, 4}, .stroke = Stroke::markers}}},
                {}});
  return report;
}

TEST(ReportTest, EscapesMarkupInText) {
  EXPECT_THAT(make_edge_case_report().html(),
              AllOf(Not(HasSubstr("<b a=")), HasSubstr("<p>&#60;/script&#62;&#60;b a=&#34;&#38;"),
                    HasSubstr(R"("name":"\u003c/script>\u003cb a=\"&\">{})"),
                    HasSubstr(R"("y":[1.0,null,-1.0])")));
}

TEST(ReportTest, ReferencesNoExternalResources) {
  EXPECT_THAT(make_edge_case_report().html(),
              AllOf(HasSubstr("Chart.js v"), Not(HasSubstr(" src=")), Not(HasSubstr("<link")),
                    Not(HasSubstr("@import"))));
}

TEST(ReportTest, RejectsMismatchedSizes) {
  Report report("");
  EXPECT_THROW(report.plots({{.series = {{.x = {1, 2}, .y = {3}}}}}), ModelError);
  EXPECT_THROW(report.plots({{.series = {{.x = {1}, .y = {3}, .high = {4}}}}}), ModelError);
  EXPECT_THROW(report.table({"l", {{"a", "b"}}}), ModelError);
}

TEST(TextTableTest, AlignsByCharacterCount) {
  EXPECT_EQ((TextTable{"lr", {{"name", "value"}, {"é", "± 1"}}}.text()),
            "name  value\né       ± 1\n");
}

TEST(SlowReportTest, RendersInChromium) {
  const Workspace workspace;
  if (workspace.run("command -v chromium").status != 0) {
    GTEST_SKIP() << "chromium is not installed";
  }
  make_edge_case_report().save(workspace.get_path("page.html"));
  const CommandResult result = workspace.run(
      "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--host-resolver-rules='MAP * ~NOTFOUND' "
      "--user-data-dir=profile --dump-dom page.html | grep -c '<figure data-drawn'");
  EXPECT_EQ(result.out, "3\n") << result.err;
}

} // namespace
} // namespace nef::test
