#pragma once

#include <nef/array.hpp>

#include <compare>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace nef {

/// The shape of a CSV table. A shape with one column denotes a vector, and also matches one row.
struct CsvShape {
  std::optional<Index> rows{}; ///< Empty for any number of rows.
  Index columns = 1;

  auto operator<=>(const CsvShape&) const = default;
};

/// Selects the interpretation of a CSV file whose first row or column could be labels or data.
struct CsvOptions {
  std::optional<bool> header{};       ///< Whether the first row holds column labels.
  std::optional<bool> index_column{}; ///< Whether the first column holds row labels.
  /// The first shape that matches exactly one interpretation selects it. The shapes are not used to
  /// validate an unambiguous file.
  std::vector<CsvShape> expected_shapes{};

  auto operator<=>(const CsvOptions&) const = default;
};

/// Reads an array from a CSV, NPY or NPZ file. `key` selects an array of an NPZ file. It may be
/// empty if that file has one array, and must be empty for the other formats. Throws ModelError,
/// naming the file, if the file is unreadable, malformed or ambiguous, or contains NaN.
Array read_array(const std::filesystem::path& file, std::string_view key = {},
                 const CsvOptions& csv = {});
/// Reads every array of an NPZ file. Throws ModelError if the file is unreadable or malformed.
NamedArrays read_npz(const std::filesystem::path& file);
/// Writes `arrays` as an NPZ file, replacing `file` atomically. On failure, throws FileError and
/// leaves `file` unchanged.
void write_npz(const std::filesystem::path& file, const NamedArrays& arrays);

} // namespace nef
