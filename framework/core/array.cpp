#include <nef/array.hpp>

#include <nef/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace nef {

Index count_elements(const Shape& shape) {
  constexpr Index max_element_count = std::numeric_limits<Index>::max() / Index{sizeof(double)};
  Index count = 1;
  for (const Index extent : shape) {
    if (extent < 0 || (extent > 0 && count > max_element_count / extent)) {
      throw ModelError(
          ErrorCode::invalid_value,
          fmt::format(
              "shape [{}] is invalid: extents must be at least 0, and their product at most {}",
              fmt::join(shape, ", "), max_element_count));
    }
    count *= extent;
  }
  return count;
}

std::string format_shape(const Shape& shape) {
  if (shape.empty()) {
    return "a number";
  }
  if (shape.size() == 1) {
    return fmt::format("{} value{}", shape.front(), shape.front() == 1 ? "" : "s");
  }
  return fmt::format("a {} array", fmt::join(shape, " x "));
}

Array::Array(double scalar) : Array(filled({}, scalar)) {}

Array::Array(std::vector<double> vector)
    : shape_{std::ssize(vector)},
      values_(std::make_shared<std::vector<double>>(std::move(vector))) {}

Array::Array(std::initializer_list<std::initializer_list<double>> rows) {
  const Index col_count = rows.size() == 0 ? 0 : std::ssize(*rows.begin());
  std::vector<double> flat_values;
  for (const auto& row : rows) {
    if (std::ssize(row) != col_count) {
      throw ModelError(ErrorCode::shape_mismatch,
                       fmt::format("a row has length {}, expected the first row's length {}",
                                   row.size(), col_count));
    }
    flat_values.insert(flat_values.end(), row);
  }
  *this = from({std::ssize(rows), col_count}, std::move(flat_values));
}

Array Array::zeros(Shape shape) { return filled(std::move(shape), 0); }

Array Array::filled(Shape shape, double value) {
  std::vector<double> flat_values(static_cast<std::size_t>(count_elements(shape)), value);
  return from(std::move(shape), std::move(flat_values));
}

Array Array::from(Shape shape, std::vector<double> values) {
  return Array(std::move(values)).reshape(std::move(shape));
}

Array Array::identity(Index size) {
  Array result = zeros({size, size});
  const Rows entries = result.edit_matrix();
  for (Index i = 0; i < size; ++i) {
    entries(i, i) = 1;
  }
  return result;
}

Index Array::cols() const {
  Index count = 1;
  for (std::size_t axis = 1; axis < shape_.size(); ++axis) {
    count *= shape_[axis];
  }
  return count;
}

std::span<double> Array::edit() {
  if (!has_value()) {
    return {};
  }
  if (values_.use_count() > 1) {
    values_ = std::make_shared<std::vector<double>>(*values_);
  }
  return *values_;
}

Array Array::reshape(Shape shape) const {
  if (count_elements(shape) != size()) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("cannot reshape {} to {}: the element counts differ",
                                 format_shape(shape_), format_shape(shape)));
  }
  Array result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Array Array::transpose() const {
  const ConstRows in = matrix();
  Array result = zeros({in.cols, in.rows});
  const Rows out = result.edit_matrix();
  // Rows are read in blocks, so that each output cache line is written completely.
  constexpr Index block_rows = 16;
  for (Index first = 0; first < in.rows; first += block_rows) {
    for (Index col = 0; col < in.cols; ++col) {
      for (Index row = first; row < std::min(first + block_rows, in.rows); ++row) {
        out(col, row) = in(row, col);
      }
    }
  }
  return result;
}

bool Array::is_finite() const {
  return std::ranges::all_of(values(), [](double value) { return std::isfinite(value); });
}

bool Array::operator==(const Array& other) const {
  return has_value() == other.has_value() && shape_ == other.shape_ &&
         std::ranges::equal(values(), other.values());
}

} // namespace nef
