#include "framework/io/arrays/csv.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/arrays/csv_numbers.hpp"
#include "framework/io/arrays/csv_records.hpp"
#include "framework/io/encoding.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace nef {
namespace {

using Cells = std::span<const std::string_view>;

bool is_number(std::string_view cell) { return parse_cell(cell).has_value(); }

bool is_digits(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos;
}

bool has_decimal(std::string_view cell) {
  return std::ranges::any_of(cell | std::views::adjacent<3>, [](const auto& characters) {
    const auto& [before, mark, after] = characters;
    return (mark == '.' || mark == ',') && is_digits(std::string{before, after});
  });
}

std::size_t count_leading_empty(Cells cells) {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

bool is_consecutive_from(int first, Cells cells) {
  return !cells.empty() && std::ranges::all_of(cells, [&](std::string_view cell) {
    return cell == std::to_string(first++);
  });
}

Shape get_array_shape(Index row_count, Index columns) {
  return row_count == 1 || columns == 1 ? Shape{row_count * columns} : Shape{row_count, columns};
}

/// One interpretation of the rows of numbers.
struct CsvLayout {
  Index rows = 0;
  Index columns = 0;
  bool has_header = false;
  bool has_index = false;
  bool has_decimal_commas = false;

  bool matches(const CsvShape& shape) const {
    return shape.rows
               ? get_array_shape(rows, columns) == get_array_shape(*shape.rows, shape.columns)
               : columns == shape.columns || (rows == 1 && shape.columns == 1);
  }
};

/// Reads titles and a header, then rows of numbers.
class CsvTableParser {
public:
  CsvTableParser(std::string_view text, const CsvOptions& options)
      : records_(text), options_(options) {}

  Array read() {
    find_first_row();
    do {
      read_row();
    } while (records_.read_next(record_));
    decimal_separators_.check(records_.get_separator());
    const CsvLayout layout = select_layout(list_layouts());
    // A final row of empty cells is a spreadsheet's padding, or else a row of missing values.
    const auto fixes_row_count = [&](const CsvShape& shape) {
      return shape.rows && layout.matches(shape);
    };
    if (std::ranges::none_of(options_.expected_shapes, fixes_row_count)) {
      check_no_missing_row(record_.empty_row_line);
    }
    if (layout.has_decimal_commas) {
      values_.resize(digit_pairs_.size());
      std::ranges::transform(digit_pairs_, values_.begin(),
                             [](std::string_view pair) { return parse_cell(pair).value_or(NAN); });
    } else if (layout.has_header || layout.has_index) {
      std::size_t kept_count = 0;
      for (Index offset = layout.has_header ? column_count_ : 0; offset < std::ssize(values_);
           ++offset) {
        if (!layout.has_index || offset % column_count_ != 0) {
          values_[kept_count++] = values_[offset];
        }
      }
      values_.resize(kept_count);
    }
    return Array::from(get_array_shape(layout.rows, layout.columns), std::move(values_));
  }

private:
  bool is_header_short(const CsvRecord& row) const {
    return header_.line > 0 && header_.cells.size() + 1 == row.cells.size();
  }

  /// Counts the leading cells of `row` that `index_column` or the header declares to be row labels.
  /// pandas and R leave the index's header cell empty or omit it, and pandas renames an empty one
  /// "Unnamed: 0".
  std::size_t count_index_cells(const CsvRecord& row) const {
    const std::size_t leading_empty_count = count_leading_empty(row.cells);
    std::size_t count = is_header_short(row) && header_.quoted_count > 0 && row.quoted_count == 1;
    while (header_.cells.size() == row.cells.size() && leading_empty_count == 0 &&
           count + 1 < row.cells.size() &&
           (count + 1 == count_leading_empty(header_.cells) ||
            header_.cells[count].starts_with("Unnamed: 0"))) {
      ++count;
    }
    return options_.index_column
               ? (*options_.index_column ? std::max(count, leading_empty_count + 1) : 0)
               : count;
  }

  bool has_column_names(const CsvRecord& row) const {
    return header_.cells.size() == row.cells.size() ||
           (is_header_short(row) && count_index_cells(row) > 0);
  }

  /// Returns whether `record_` could be the default column labels of pandas (0,1,...) or R
  /// ("1","2",...).
  bool has_default_labels() const {
    const Cells cells = record_.cells;
    const Cells labels =
        cells.subspan(std::max(count_leading_empty(cells), count_index_cells(record_)));
    const CsvRecord next = records_.peek();
    const bool is_quoted = record_.quoted_count == cells.size() && next.quoted_count < cells.size();
    return !has_column_names(record_) && !next.cells.empty() &&
           (is_consecutive_from(0, labels) || (is_quoted && is_consecutive_from(1, labels)));
  }

  bool is_heading() const {
    const Cells cells = record_.cells;
    const std::size_t leading_empty_count = count_leading_empty(cells);
    if (options_.header == true && (header_.line == 0 || has_default_labels())) {
      return true;
    }
    if (options_.header != false && leading_empty_count == 1 && has_default_labels()) {
      const CsvRecord next = records_.peek();
      return next.cells[0] == "0" || is_label(next.cells[0]) || next.quoted_count == 1;
    }
    const Cells values = cells.subspan(std::max(leading_empty_count, count_index_cells(record_)));
    if (values.empty()) { // A title, or else a row label whose values are missing.
      return header_.cells.size() <= 1 && is_label(cells[leading_empty_count]);
    }
    return is_label(values[0]) ||
           (std::ranges::any_of(values, is_label) && std::ranges::none_of(values, is_number));
  }

  void find_first_row() {
    bool has_row = false;
    while ((has_row = records_.read_next(record_)) && is_heading()) {
      header_ = record_;
    }
    const auto label = std::ranges::find_if(header_.cells, is_label);
    if (label != header_.cells.end() && std::ranges::any_of(header_.cells, is_number) &&
        !header_.cells[0].empty() &&
        (!has_row || (options_.header != true && has_column_names(record_)))) {
      reject_line(ErrorCode::invalid_file, header_.line,
                  fmt::format("'{}' is not a number, but other cells on the line are; correct the "
                              "cell, or set {}: true",
                              make_excerpt(*label), has_row ? "header" : "index_column"));
    }
    if (!has_row) {
      throw ModelError(ErrorCode::invalid_file, "the file contains no rows of numbers");
    }
    first_ = record_;
    index_count_ = count_index_cells(first_);
    first_value_column_ = index_count_ > 0 ? index_count_ - 1 : count_leading_empty(first_.cells);
    column_count_ = std::ssize(first_.cells) - static_cast<Index>(first_value_column_);
    may_have_header_ = !options_.header && has_default_labels();
    if (index_count_ == first_.cells.size()) {
      reject_line(ErrorCode::missing_value, first_.line,
                  "this row has a label but no values; add them, or remove index_column");
    }
    check_header();
  }

  /// Throws ModelError if the line above the first row could be a malformed value, or if its cell
  /// count is inconsistent with that row.
  void check_header() const {
    const Cells names = header_.cells;
    if (!options_.header.value_or(false) && names.size() == 1 && column_count_ == 1 &&
        has_decimal(names[0])) {
      reject_line(
          ErrorCode::ambiguous_file, header_.line,
          fmt::format(
              "'{}' could be a header or a value; set header: true, or leave only the number",
              make_excerpt(names[0])));
    }
    const auto has_space = [](std::string_view cell) { return cell.contains(' '); };
    const bool may_be_title =
        records_.get_separator() == ' ' || std::ranges::any_of(names, has_space);
    if (names.size() > first_.cells.size() ? !may_be_title
                                           : options_.header == true && !has_column_names(first_)) {
      reject_line(ErrorCode::shape_mismatch, first_.line,
                  fmt::format("this row has {} cells, but the header on line {} has {}; fill in "
                              "the missing cells, or put # before that line to mark a title",
                              first_.cells.size(), header_.line, names.size()));
    }
  }

  static void check_no_missing_row(int line) {
    if (line > 0) {
      reject_line(ErrorCode::missing_value, line,
                  "this row's values are missing; fill them in, or remove the line");
    }
  }

  double parse_value(std::size_t column) {
    const std::string_view cell = record_.cells[column];
    const std::optional<double> value = parse_cell(cell);
    if (column < index_count_) {
      has_text_index_ |= !value;
      return value.value_or(0);
    }
    if (cell.empty()) {
      reject_line(ErrorCode::missing_value, record_.line,
                  fmt::format("column {} is empty; fill in the value", column + 1));
    }
    if (!value || std::isnan(*value)) {
      reject_line(ErrorCode::invalid_file, record_.line,
                  fmt::format("'{}' in column {} is not a number; use the form -1234.5, with no "
                              "units or thousands separators",
                              make_excerpt(cell), column + 1));
    }
    decimal_separators_.record_cell(cell, record_.line);
    return *value;
  }

  void read_row() {
    const Cells cells = record_.cells;
    const bool is_below_names = options_.header != false && has_column_names(record_);
    if (row_count_ > 0 || is_below_names || (header_.line == 0 && first_value_column_ == 0)) {
      check_no_missing_row(record_.empty_row_line);
    }
    if (first_.cells.size() == 1 && row_count_ > 0) {
      check_no_missing_row(record_.blank_line);
    } else if (first_.cells.size() == 1 && is_below_names && record_.blank_line > 0) {
      reject_line(ErrorCode::missing_value, record_.blank_line,
                  fmt::format("this row's values are missing; fill them in, remove the line, or "
                              "set header: false if line {} is a title, not a column name",
                              header_.line));
    }
    if (index_count_ == 0 && count_leading_empty(cells) < first_value_column_) {
      reject_line(ErrorCode::missing_value, first_.line,
                  fmt::format("column {} is empty; fill in the value, or set header: true and "
                              "index_column: true if this row and column are labels",
                              first_value_column_));
    }
    for (std::size_t column = first_value_column_; column < cells.size(); ++column) {
      values_.push_back(parse_value(column));
    }
    if (cells.size() != first_.cells.size()) {
      reject_line(
          ErrorCode::shape_mismatch, record_.line,
          fmt::format("this row has {} cells, but line {} has {}; fill in the missing cells{}",
                      cells.size(), first_.line, first_.cells.size(),
                      records_.get_separator() == ',' ? ", and use decimal points" : ""));
    }
    // pandas numbers rows from 0. R numbers them from 1, in quotes or under a short header.
    const Index first_label = first_.cells[first_value_column_] == "1" &&
                              (first_.quoted_count == 1 || is_header_short(first_));
    has_integer_index_ = has_integer_index_ && is_digits(cells[first_value_column_]);
    has_default_index_ = has_default_index_ &&
                         cells[first_value_column_] == std::to_string(first_label + row_count_);
    ++row_count_;
    collect_digit_pairs(cells);
  }

  /// Collects adjacent cells that could be one number with a decimal comma. In a comma-separated
  /// file, such numbers parse as twice as many columns, all of digits.
  void collect_digit_pairs(Cells cells) {
    is_paired_ = is_paired_ && cells.size() % 2 == 0 && index_count_ == 0;
    for (std::size_t column = 1; is_paired_ && column < cells.size(); column += 2) {
      const std::string_view integer_digits = cells[column - 1];
      const std::string_view fraction = cells[column];
      is_paired_ = is_digits(integer_digits.substr(integer_digits.starts_with('-') ? 1 : 0)) &&
                   is_digits(fraction) &&
                   integer_digits.data() + integer_digits.size() + 1 == fraction.data() &&
                   records_.get_separator() == ',';
      digit_pairs_.emplace_back(integer_digits.data(), fraction.data() + fraction.size());
      has_non_integer_ |=
          integer_digits == "-0" || (fraction.size() > 1 && fraction.starts_with('0'));
    }
  }

  std::vector<CsvLayout> list_layouts() const {
    const bool is_index_declared =
        index_count_ > 0 && (options_.index_column || has_text_index_ || has_integer_index_);
    const bool has_row_numbers =
        (has_default_index_ && row_count_ > 1 && !has_column_names(first_)) ||
        (has_integer_index_ && is_header_short(first_) && column_count_ > 2 &&
         records_.get_separator() != ' ');
    const Index columns = is_index_declared ? column_count_ - 1 : column_count_;
    std::vector<CsvLayout> layouts = {{row_count_, columns, false, is_index_declared}};
    if (may_have_header_) {
      layouts.push_back({row_count_ - 1, columns, true, is_index_declared});
    }
    if (!is_index_declared && !options_.index_column && column_count_ > 1 &&
        (index_count_ > 0 || has_row_numbers)) {
      layouts.push_back({row_count_, column_count_ - 1, false, true});
    }
    if (is_paired_ && (has_non_integer_ || 2 * std::ssize(header_.cells) == column_count_)) {
      layouts.push_back(
          {.rows = row_count_, .columns = column_count_ / 2, .has_decimal_commas = true});
    }
    return layouts;
  }

  CsvLayout select_layout(const std::vector<CsvLayout>& layouts) const {
    if (layouts.size() == 1) {
      return layouts.front();
    }
    for (const CsvShape& shape : options_.expected_shapes) {
      const auto is_match = [&](const CsvLayout& layout) { return layout.matches(shape); };
      if (std::ranges::count_if(layouts, is_match) == 1) {
        return *std::ranges::find_if(layouts, is_match);
      }
    }
    if (layouts.back().has_decimal_commas) {
      reject_line(
          ErrorCode::ambiguous_file, first_.line,
          fmt::format(
              "'{0},{1}' could be one number or two; write {0}.{1} if one, or '{0}, {1}' if two",
              make_excerpt(first_.cells[0]), make_excerpt(first_.cells[1])));
    }
    std::string interpretations;
    for (const CsvLayout& layout : layouts) {
      interpretations += fmt::format(
          "{}{} with '{}index_column: {}'", interpretations.empty() ? "" : ", or ",
          format_shape(get_array_shape(layout.rows, layout.columns)),
          may_have_header_ ? fmt::format("header: {}, ", layout.has_header) : "", layout.has_index);
    }
    reject_line(
        ErrorCode::ambiguous_file, first_.line,
        fmt::format("the first {} could be labels or data, so the file is {}; set one of these "
                    "next to 'file'",
                    may_have_header_ ? layouts.size() > 2 ? "row or column" : "row" : "column",
                    interpretations));
  }

  CsvRecordReader records_;
  const CsvOptions& options_;
  CsvRecord record_;
  CsvRecord header_; ///< The last line above the numbers, if there is one.
  CsvRecord first_;  ///< The first row of numbers.
  std::size_t index_count_ = 0;
  /// The number of leading cells of each row that `values_` omits. One index column is kept.
  std::size_t first_value_column_ = 0;
  Index column_count_ = 0;
  Index row_count_ = 0;
  std::vector<double> values_;

  DecimalSeparatorValidator decimal_separators_;
  bool may_have_header_ = false;
  // Properties of the first column of `values_`.
  bool has_text_index_ = false;
  bool has_integer_index_ = true;
  bool has_default_index_ = true;

  std::vector<std::string_view> digit_pairs_;
  bool is_paired_ = true;
  /// Whether a digit pair has a cell such as 05 or -0, which is not the usual form of an integer.
  bool has_non_integer_ = false;
};

} // namespace

Array parse_csv(std::string bytes, const CsvOptions& options) {
  const std::optional<std::string> text = decode_text(std::move(bytes));
  if (!text) {
    throw ModelError(
        ErrorCode::invalid_file,
        "the file is neither NPY, NPZ nor text; save the array as NPY, NPZ or UTF-8 text");
  }
  return CsvTableParser(*text, options).read();
}

} // namespace nef
