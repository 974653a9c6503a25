#include "framework/io/arrays/npy.hpp"

#include "framework/core/memory.hpp"
#include "framework/expression/excerpt.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace nef {
namespace {

constexpr std::size_t max_header_bytes = 65'535;
constexpr std::size_t max_axes = 64;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Boolean {
  std::uint8_t byte;
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

struct Half {
  std::uint16_t bits;
  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent > 0 ? fraction + 1024 : 2 * fraction, exponent - 25);
    if (exponent == 31) {
      size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    }
    return (bits >> 15) != 0 ? -size : size;
  }
};

template <class T> void convert(const char* bytes, std::span<double> values) {
  for (double& value : values) {
    T item;
    std::memcpy(&item, bytes, sizeof item);
    bytes += sizeof item;
    value = static_cast<double>(item);
  }
}

struct ItemType {
  std::string_view code;
  void (*convert)(const char*, std::span<double>);

  std::size_t get_item_size() const { return code.back() - '0'; }
};

constexpr ItemType item_types[] = {
    {"f8", convert<double>},        {"f4", convert<float>},         {"f2", convert<Half>},
    {"i8", convert<std::int64_t>},  {"i4", convert<std::int32_t>},  {"i2", convert<std::int16_t>},
    {"i1", convert<std::int8_t>},   {"u8", convert<std::uint64_t>}, {"u4", convert<std::uint32_t>},
    {"u2", convert<std::uint16_t>}, {"u1", convert<std::uint8_t>},  {"b1", convert<Boolean>}};

struct Header {
  ItemType type{};
  bool is_byte_swapped = false;
  bool fortran_order = false;
  Shape shape{};
};

[[noreturn]] void reject_header() {
  throw ModelError(ErrorCode::invalid_file,
                   "the NPY header is corrupt; save the array again with numpy.save");
}

std::string_view skip_characters(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// Returns the text that follows `key` and its colon in a Python dictionary literal.
std::string_view find_dictionary_value(std::string_view dictionary, std::string_view key) {
  const std::size_t offset = dictionary.find(key);
  if (offset == std::string_view::npos) {
    reject_header();
  }
  return skip_characters(skip_characters(dictionary.substr(offset + key.size()), "'\""), ": ");
}

Shape parse_shape(std::string_view text) {
  if (!text.starts_with('(')) {
    reject_header();
  }
  Shape shape;
  for (text = skip_characters(text, "( "); !text.starts_with(')');
       text = skip_characters(text, "L, ")) {
    Index extent = -1;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), extent).ptr;
    if (extent < 0 || shape.size() == max_axes) {
      reject_header();
    }
    shape.push_back(extent);
    text.remove_prefix(end - text.data());
  }
  return shape;
}

Header parse_header(std::string_view dictionary) {
  std::string_view descr = skip_characters(find_dictionary_value(dictionary, "descr"), "'\"");
  descr = descr.substr(0, descr.find_first_of("'\""));
  const auto* type = std::ranges::find(item_types, skip_characters(descr, "<>|="), &ItemType::code);
  if (type == std::end(item_types)) {
    throw ModelError(
        ErrorCode::unsupported,
        fmt::format(
            "the array has {}, expected real numbers of up to 64 bits; save array.astype(float)",
            descr.starts_with('[') ? "a structured dtype"
                                   : fmt::format("dtype '{}'", make_excerpt(descr))));
  }
  const std::string_view order = find_dictionary_value(dictionary, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) {
    reject_header();
  }
  return {*type, descr.starts_with(native_order == '<' ? '>' : '<'), order.starts_with("True"),
          parse_shape(find_dictionary_value(dictionary, "shape"))};
}

/// Reads the header, and subtracts its length from `remaining_bytes`.
Header read_header(const ReadBytes& read, std::uint64_t& remaining_bytes) {
  const auto read_next_bytes = [&](std::size_t count) {
    if (count > remaining_bytes) {
      throw ModelError(ErrorCode::invalid_file,
                       "the data ends within the NPY header; copy or save the file again");
    }
    std::string bytes(count, '\0');
    read(bytes);
    remaining_bytes -= count;
    return bytes;
  };
  if (read_next_bytes(npy_magic.size()) != npy_magic) {
    throw ModelError(ErrorCode::invalid_file,
                     "the data is not in NPY format; save the array with numpy.save");
  }
  const int version = static_cast<unsigned char>(read_next_bytes(2).front());
  if (version < 1 || version > 3) {
    throw ModelError(ErrorCode::unsupported,
                     fmt::format("NPY version {} is not supported, expected 1 to 3", version));
  }
  std::size_t length = 0;
  for (int shift = 0; const char byte : read_next_bytes(version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > max_header_bytes) {
    reject_header();
  }
  return parse_header(read_next_bytes(length));
}

void check_size(const Header& header, std::uint64_t remaining_bytes) {
  const std::uint64_t count = count_elements(header.shape);
  if (count != remaining_bytes / header.type.get_item_size() ||
      remaining_bytes % header.type.get_item_size() != 0) {
    throw ModelError(ErrorCode::invalid_file,
                     fmt::format("the NPY header declares {} of {} bytes each, but {} bytes "
                                 "follow; copy or save the truncated or corrupt file again",
                                 format_shape({static_cast<Index>(count)}),
                                 header.type.get_item_size(), remaining_bytes));
  }
}

std::vector<double> read_values(const ReadBytes& read, const Header& header, std::size_t count) {
  constexpr std::size_t chunk_items = 1 << 14;
  const std::size_t item_size = header.type.get_item_size();
  std::vector<char> bytes(std::min(chunk_items, count) * item_size);
  std::vector<double> values;
  values.reserve(count); // Memory is touched only as data arrive.
  while (values.size() < count) {
    const std::size_t item_count = std::min(chunk_items, count - values.size());
    read({bytes.data(), item_count * item_size});
    for (std::size_t item = 0; header.is_byte_swapped && item < item_count; ++item) {
      std::reverse(bytes.data() + item * item_size, bytes.data() + (item + 1) * item_size);
    }
    values.resize(values.size() + item_count);
    header.type.convert(bytes.data(), std::span(values).last(item_count));
  }
  return values;
}

std::vector<double> to_row_major(const std::vector<double>& column_major, const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  }
  std::vector<double> result(column_major.size());
  Shape index(shape.size());
  Index source = 0;
  for (double& value : result) {
    value = column_major[source];
    for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      source += strides[axis];
      if (++index[axis] < shape[axis]) {
        break;
      }
      source -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return result;
}

} // namespace

Array read_npy(const ReadBytes& read, std::uint64_t size) {
  const Header header = read_header(read, size);
  check_size(header, size);
  const Index count = count_elements(header.shape);
  if (const auto memory_error =
          check_available_memory(static_cast<double>(count) * sizeof(double))) {
    throw ModelError(ErrorCode::insufficient_memory, "the array " + *memory_error);
  }
  std::vector<double> values = read_values(read, header, count);
  if (header.fortran_order && !values.empty()) {
    values = to_row_major(values, header.shape);
  }
  return Array::from(header.shape, std::move(values));
}

Shape read_npy_shape(const ReadBytes& read, std::uint64_t size) {
  return read_header(read, size).shape;
}

void read_npy_rows(const ReadBytes& read, std::uint64_t size, const ConsumeRows& consume) {
  constexpr Index values_per_chunk = 1 << 14;
  const Header header = read_header(read, size);
  check_size(header, size);
  if (header.shape.empty() || (header.fortran_order && header.shape.size() > 1)) {
    throw ModelError(ErrorCode::unsupported,
                     "the array is a scalar or in Fortran order, expected rows in C order");
  }
  const Index row_size = count_elements(Shape(header.shape.begin() + 1, header.shape.end()));
  const Index rows_per_chunk = values_per_chunk / (row_size + 1) + 1;
  for (Index row = 0; row < header.shape.front(); row += rows_per_chunk) {
    const Index row_count = std::min(rows_per_chunk, header.shape.front() - row);
    const std::vector<double> values = read_values(read, header, row_count * row_size);
    consume({values.data(), row_count, row_size, row_size});
  }
}

std::string format_npy_header(const Shape& shape) {
  constexpr std::size_t prefix_bytes = 10;
  constexpr std::size_t alignment = 64;
  std::string text =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': (", native_order);
  for (const Index extent : shape) {
    text += fmt::format("{}, ", extent);
  }
  text += ")}";
  text.append(alignment - 1 - (prefix_bytes + text.size()) % alignment, ' ');
  text += '\n';
  return fmt::format("{}\x01{}{}{}{}", npy_magic, '\0', static_cast<char>(text.size() & 0xFF),
                     static_cast<char>(text.size() >> 8), text);
}

} // namespace nef
