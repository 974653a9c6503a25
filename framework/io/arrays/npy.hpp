#pragma once

#include <nef/array.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace nef {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// Fills its argument with the next bytes, or throws.
using ReadBytes = std::function<void(std::span<char>)>;

/// Reads an entire NPY stream of `size` bytes. Throws ModelError, without a location.
Array read_npy(const ReadBytes& read, std::uint64_t size);

/// Reads only the header of an NPY stream of `size` bytes, and returns the array's shape.
Shape read_npy_shape(const ReadBytes& read, std::uint64_t size);

/// Receives consecutive slices of an array along its first axis, each flattened to one row.
using ConsumeRows = std::function<void(ConstRows)>;

/// Reads an NPY stream in bounded memory, passing its rows to `consume`. Throws ModelError unless
/// the array has rank 1 or more and is in row-major order.
void read_npy_rows(const ReadBytes& read, std::uint64_t size, const ConsumeRows& consume);

/// Returns the NPY header for a row-major float64 array of `shape`, in native byte order.
std::string format_npy_header(const Shape& shape);

} // namespace nef
