#include <nef/report.hpp>

#include "framework/io/arrays/output_file.hpp"
#include "framework/report/assets.hpp"
#include "framework/report/figures.hpp"
#include "framework/report/text_table.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef {
namespace {

constexpr std::size_t max_figure_columns = 3;

std::string escape_html(std::string_view text) {
  std::string html;
  for (const char character : text) {
    if (std::string_view("<>&\"'").find(character) == std::string_view::npos) {
      html += character;
    } else {
      html += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return html;
}

void check_columns(const TextTable& table) {
  for (const auto& row : table.rows) {
    if (row.size() > table.alignment.size()) {
      throw ModelError(
          ErrorCode::shape_mismatch,
          fmt::format(
              "a row has {} cells, but alignment has size {}; specify 'l' or 'r' for each column",
              row.size(), table.alignment.size()),
          "alignment");
    }
  }
}

std::string format_row_html(const std::vector<std::string>& row, std::string_view alignment,
                            std::string_view tag) {
  std::string html = "<tr>";
  for (std::size_t column = 0; column < row.size(); ++column) {
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, alignment[column] == 'r' ? " class=\"r\"" : "",
                        escape_html(row[column]));
  }
  return html + "</tr>\n";
}

std::string format_figure_html(std::string_view title, std::string_view json) {
  return fmt::format(R"(<figure><figcaption>{0}</figcaption>
<div class="drawing" role="img" aria-label="{0}"></div>
<script type="application/json">{1}</script></figure>
)",
                     escape_html(title), json);
}

} // namespace

std::string TextTable::text() const {
  check_columns(*this);
  return format_table(rows, alignment);
}

Report& Report::section(std::string_view heading) {
  body_ += fmt::format("<h2>{}</h2>\n", escape_html(heading));
  return *this;
}

Report& Report::text(std::string_view paragraph) {
  body_ += fmt::format("<p>{}</p>\n", escape_html(paragraph));
  return *this;
}

Report& Report::warning(std::string_view paragraph) {
  body_ += fmt::format("<p class=\"warning\">{}</p>\n", escape_html(paragraph));
  return *this;
}

Report& Report::table(const TextTable& table) {
  check_columns(table);
  std::string head;
  std::string body;
  for (const auto& row : table.rows) {
    if (head.empty()) {
      head = format_row_html(row, table.alignment, "th");
    } else {
      body += format_row_html(row, table.alignment, "td");
    }
  }
  body_ += fmt::format(
      "<div class=\"table\"><table><thead>{}</thead><tbody>\n{}</tbody></table></div>\n", head,
      body);
  return *this;
}

template <class Figure> Report& Report::add_row(const std::vector<Figure>& figures) {
  std::string html;
  for (const Figure& figure : figures) {
    html += format_figure_html(figure.title, serialize_figure(figure));
  }
  body_ += fmt::format("<div class=\"figures\" style=\"--columns: {}\">\n{}</div>\n",
                       std::clamp<std::size_t>(figures.size(), 1, max_figure_columns), html);
  return *this;
}

Report& Report::plots(const std::vector<Plot>& plots) { return add_row(plots); }
Report& Report::heatmaps(const std::vector<Heatmap>& heatmaps) { return add_row(heatmaps); }

Report& Report::diagram(const Diagram& diagram) {
  body_ += diagram.boxes.empty() && diagram.arrows.empty()
               ? ""
               : format_figure_html("", serialize_figure(diagram));
  return *this;
}

std::string Report::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}<script>{3}</script>
<script>{4}</script>
</body>
</html>
)",
                     escape_html(title_), report_assets::get_stylesheet(), body_,
                     report_assets::get_chart_library(), report_assets::get_script());
}

void Report::save(const std::filesystem::path& file) const {
  OutputFile output(file);
  output.write(html());
  output.commit();
}

} // namespace nef
