#pragma once

#include "framework/io/arrays/npy.hpp"

#include <nef/array.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace nef {

/// An open NPZ file. Every failure throws a ModelError without a location.
class NpzReader {
public:
  explicit NpzReader(const std::filesystem::path& file);

  /// Returns the array names in sorted order, without the ".npy" suffix.
  std::vector<std::string> get_names() const;
  Array read(std::string_view name) const;
  Shape read_shape(std::string_view name) const;
  /// Passes the array's rows to `consume`, as read_npy_rows does. The checksum is verified after
  /// the last row.
  void read_rows(std::string_view name, const ConsumeRows& consume) const;
  /// Returns the archive's comment, or an empty string if there is none.
  std::string get_comment() const;

private:
  using ParseEntry = std::function<void(const ReadBytes&, std::uint64_t size)>;

  /// Calls `parse` on the array's NPY stream, and adds `name` to any error.
  void read_entry(std::string_view name, const ParseEntry& parse) const;

  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::uint64_t file_bytes_;
  std::map<std::string, std::uint64_t, std::less<>> entries_;
};

} // namespace nef
