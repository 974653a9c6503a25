#include "framework/io/model/keys.hpp"
#include "framework/io/model/limits.hpp"
#include "framework/io/model/literals.hpp"
#include "framework/io/model/value_reader.hpp"

#include <nef/array_file.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nef::reader {
namespace {

void check_size(double count, Index limit, const YamlNode& node) {
  if (count > static_cast<double>(limit)) {
    throw node.make_error(
        ErrorCode::limit_exceeded,
        fmt::format("this array would have {:.0f} values, which exceeds the limit of {}", count,
                    limit));
  }
}

/// Formats `flat_index` as a multidimensional index: "[1, 0]" for index 2 of a 2 x 2 array.
std::string format_index(Index flat_index, const Shape& shape) {
  std::string text;
  Index stride = count_elements(shape);
  for (const Index extent : shape) {
    stride /= extent;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", flat_index / stride % extent);
  }
  return "[" + text + "]";
}

/// Computes the shape of `list`, whose `item_arrays` are either its rows, or numbers and vectors to
/// concatenate.
Shape compute_list_shape(const YamlNode& list, std::span<const Array> item_arrays) {
  const bool has_rows =
      std::ranges::any_of(list.items, &YamlNode::is_list) ||
      std::ranges::any_of(item_arrays, [](const Array& a) { return a.rank() > 1; });
  Index total = 0;
  for (std::size_t index = 0; index < item_arrays.size(); ++index) {
    if (has_rows && item_arrays[index].shape() != item_arrays.front().shape()) {
      throw list.items[index]->make_error(
          ErrorCode::shape_mismatch,
          fmt::format("rows must have the same shape, but this row is {} and the first is {}",
                      format_shape(item_arrays[index].shape()),
                      format_shape(item_arrays.front().shape())));
    }
    total += item_arrays[index].size();
  }
  check_size(static_cast<double>(total), limits::max_list_values, list);
  if (!has_rows) {
    return {total};
  }
  Shape shape = item_arrays.front().shape();
  shape.insert(shape.begin(), std::ssize(item_arrays));
  return shape;
}

Array require_finite(Array array, const YamlNode& node, std::string_view key) {
  const auto values = array.values();
  const auto invalid = std::ranges::find_if_not(values, [](double v) { return std::isfinite(v); });
  if (invalid == values.end()) {
    return array;
  }
  const std::string subject =
      array.rank() == 0 ? "the value"
                        : "element " + format_index(invalid - values.begin(), array.shape());
  throw node.make_error(ErrorCode::not_finite,
                        fmt::format("{} must be finite, but {} is {}", key, subject,
                                    std::isnan(*invalid) ? "NaN" : "infinite"),
                        key);
}

} // namespace

Array ValueReader::read_finite_array(const YamlNode& node, const ValueContext& context) {
  const auto read = [&] { return require_finite(read_constant(node, context), node, context.key); };
  try {
    return parse_number_literal(node.text)
               ? read()
               : finite_arrays_.get_or_read(node, *context.scope, log_, read);
  } catch (const ModelError&) {
    // An ambiguous CSV file may be resolved by this object's expected shapes. The result is valid
    // only for this object, so it bypasses the node and param caches.
    const ScopedNode source = resolve(node, context);
    const GetShapes* get_shapes = context.outer != nullptr ? context.outer->get_shapes : nullptr;
    if (get_shapes == nullptr || source.node->find("file") == nullptr) {
      throw;
    }
    return require_finite(read_file_array(*source.node, source.context, (*get_shapes)(context.key)),
                          node, context.key);
  }
}

Array ValueReader::read_constant(const YamlNode& node, const ValueContext& context) {
  if (node.is_none()) {
    throw node.make_type_error(context.key, "a number or an array");
  }
  if (node.is_scalar()) {
    if (const auto literal = parse_number_literal(node.text)) {
      return *literal;
    }
  }
  return constants_.get_or_read(node, *context.scope, log_, [&] {
    return node.with_error_location([&] {
      if (node.is_scalar()) {
        return read_expression_array(node, context);
      }
      return node.is_list() ? read_list_array(node, context) : read_map_array(node, context);
    });
  });
}

void ValueReader::count_allocated_values(double value_count, const YamlNode& node) {
  check_size(value_count, limits::max_array_values, node);
  if (allocated_value_count_ + value_count > limits::max_array_values) {
    throw node.make_error(
        ErrorCode::limit_exceeded,
        fmt::format("with this array, the model's arrays exceed the limit of {} values in total; "
                    "share an array through a param, or omit a distribution's shape",
                    limits::max_array_values));
  }
  allocated_value_count_ += value_count;
}

Array ValueReader::read_expression_array(const YamlNode& node, const ValueContext& context) {
  Array result = evaluate(node.text, *context.scope);
  if (!Formula::is_name(node.text)) { // A param's array is shared.
    count_allocated_values(static_cast<double>(result.size()), node);
  }
  return result;
}

Array ValueReader::read_list_array(const YamlNode& node, const ValueContext& context) {
  std::vector<Array> item_arrays;
  item_arrays.reserve(node.items.size());
  for (const YamlNode* item : node.items) {
    // Each sampled item needs a distinct key, which selects its random stream.
    const std::string key =
        item->is_scalar() ? "" : fmt::format("{}[{}]", context.key, item_arrays.size());
    ValueContext item_context = context;
    item_context.key = key.empty() ? context.key : key;
    item_arrays.push_back(read_constant(*item, item_context));
  }
  const Shape shape = compute_list_shape(node, item_arrays);
  count_allocated_values(static_cast<double>(count_elements(shape)), node);
  Array result = Array::zeros(shape);
  auto out = result.edit().begin();
  for (const Array& item_array : item_arrays) {
    out = std::ranges::copy(item_array.values(), out).out;
  }
  return result;
}

Array ValueReader::read_map_array(const YamlNode& node, const ValueContext& context) {
  if (node.find("type") != nullptr) {
    return sample_distribution_array(node, context);
  }
  if (node.find("file") != nullptr) {
    return read_file_array(node, context);
  }
  if (node.find("formula") != nullptr) {
    return read_formula_array(node, context);
  }
  throw node.make_error(
      ErrorCode::missing_value,
      fmt::format("{} is missing 'type', 'file' or 'formula'; add 'type' for a typed "
                  "value, or one of the others for an array",
                  context.key),
      context.key);
}

std::optional<bool> ValueReader::read_csv_flag(const YamlNode& map, std::string_view key,
                                               const ValueContext& context) {
  const YamlNode* node = map.find(key);
  if (node == nullptr || (!node->is_blank() && resolve(*node, context).node->is_none())) {
    return {};
  }
  // To pandas, header=0 and index_col=0 mean true.
  if (parse_integer_literal(node->text)) {
    throw node->make_type_error(key, "true or false");
  }
  return read_boolean(*node, context.make_child(key));
}

Array ValueReader::read_file_array(const YamlNode& node, const ValueContext& context,
                                   std::vector<CsvShape> expected_shapes) {
  check_keys(node, {"file", "key", "header", "index_column"});
  const YamlNode& name = require_key(node, "file");
  const std::filesystem::path file = read_path(name, context.make_child("file"));
  const YamlNode* key_node = node.find("key");
  const bool has_key = key_node != nullptr && (key_node->is_blank() || !key_node->is_none());
  const std::string key = has_key ? interpolate_text(*key_node, context.make_child("key")) : "";
  const CsvOptions csv{.header = read_csv_flag(node, "header", context),
                       .index_column = read_csv_flag(node, "index_column", context),
                       .expected_shapes = std::move(expected_shapes)};

  const auto [entry, inserted] = files_.try_emplace({file.lexically_normal().string(), key, csv});
  if (inserted) {
    try {
      entry->second = name.with_error_location([&] { return read_array(file, key, csv); });
    } catch (const ModelError& error) {
      entry->second = error;
    }
  }
  if (const auto* error = std::get_if<ModelError>(&entry->second)) {
    throw ModelError(*error);
  }
  return std::get<Array>(entry->second);
}

Array ValueReader::read_formula_array(const YamlNode& node, const ValueContext& context) {
  check_keys(node, {"shape", "formula"});
  const Shape shape = read_shape(node, context);
  const YamlNode& source = require_key(node, "formula");
  const Formula parsed = read_formula(source, context.make_child("formula"));
  return source.with_error_location([&] { return evaluate(parsed, *context.scope, &shape); });
}

Array ValueReader::sample_distribution_array(const YamlNode& node, const ValueContext& context) {
  const Distribution distribution = read_distribution_(node, context);
  if (node.find("shape") == nullptr) {
    throw node.make_error(
        ErrorCode::missing_value,
        fmt::format(
            "{} must be an array here; give the distribution a shape, such as shape: [10, 2]",
            context.key),
        context.key);
  }
  const Shape shape = read_shape(node, context);
  if (!seed_) {
    throw node.make_error(
        ErrorCode::cycle,
        "the model's seed cannot depend on a value that is sampled with that seed");
  }
  has_sampled_arrays_ = true;
  log_.mark_uncacheable();
  const std::string path = context.get_path();
  // Unnamed connections with the same endpoints have the same path.
  const Index sample_index = context.in_param ? 0 : sample_counts_by_path_[path]++;
  const Random random = Random(*seed_).child("arrays").child(path).child(sample_index);
  const Index count = count_elements(shape);
  const Index width = shape.size() > 1 ? shape.back() : 1;
  return distribution->sample({.count = count / width, .width = width}, random).reshape(shape);
}

Shape ValueReader::read_shape(const YamlNode& map, const ValueContext& context) {
  const YamlNode& node = require_key(map, "shape");
  Shape shape = read_integers(node, context.make_child("shape"));
  double count = 1;
  for (const Index extent : shape) {
    if (extent < 1) {
      throw node.make_error(ErrorCode::invalid_value,
                            fmt::format("each size in shape must be at least 1, not {}", extent),
                            "shape");
    }
    count *= static_cast<double>(extent);
  }
  count_allocated_values(count, node);
  return shape;
}

} // namespace nef::reader
