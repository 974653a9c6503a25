#pragma once

#include "framework/io/arrays/output_file.hpp"

#include <nef/array.hpp>

#include <filesystem>
#include <memory>
#include <string>

namespace nef {

/// Writes an NPZ file of float64 arrays whose lengths need not be known in advance. Appended rows
/// are buffered in a scratch file, not in memory. Every write failure throws a FileError.
class NpzWriter {
public:
  /// Opens the file immediately, as OutputFile does.
  explicit NpzWriter(const std::filesystem::path& target);
  NpzWriter(NpzWriter&&) noexcept;
  NpzWriter& operator=(NpzWriter&&) noexcept;
  /// Leaves the target unchanged unless `commit` was called.
  ~NpzWriter();

  /// Adds a complete array. `name` must be unique in the archive.
  void add(const std::string& name, const Array& array);
  /// Adds an array of shape (rows appended, row_shape...), and returns its index for `append`. An
  /// empty `row_shape` gives a vector.
  Index start_array(const std::string& name, const Shape& row_shape);
  /// Appends `rows` to an array. `rows.cols` must equal the element count of its `row_shape`.
  void append(Index array, ConstRows rows);
  /// Writes the archive and replaces the target.
  void commit();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace nef
