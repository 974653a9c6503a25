#include "framework/io/arrays/npz_writer.hpp"

#include "framework/expression/excerpt.hpp"
#include "framework/io/arrays/npy.hpp"
#include "framework/io/arrays/spool.hpp"
#include "framework/io/arrays/zip_writer.hpp"
#include "framework/io/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace nef {
namespace {

constexpr std::size_t max_name_bytes = 65'000;

struct Member {
  std::string name;
  Shape shape;
  Array complete_array{}; ///< Has no value if the rows are in the spool.
  std::size_t stream = 0;
  Index row_size = 0;
};

std::string_view to_byte_view(std::span<const double> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Returns whether extracting an entry named `name` could write outside the output directory.
bool escapes_directory(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return name.starts_with('/') || name.starts_with("../") || name.find("/../") != std::string::npos;
}

ZipEntry make_zip_entry(const Member& member, Spool& spool) {
  std::string header = format_npy_header(member.shape);
  std::string_view values = to_byte_view(member.complete_array.values());
  const bool is_spooled = !member.complete_array.has_value();
  const std::uint64_t size =
      header.size() + (is_spooled ? spool.size(member.stream) : values.size());
  const auto read_chunk = [=, &spool, stream = member.stream](std::span<char> bytes) mutable {
    if (!header.empty()) {
      const std::size_t count = header.copy(bytes.data(), bytes.size());
      header.erase(0, count);
      return count;
    }
    if (is_spooled) {
      return spool.consume(stream, bytes);
    }
    const std::size_t count = values.copy(bytes.data(), bytes.size());
    values.remove_prefix(count);
    return count;
  };
  return {member.name + ".npy", size, read_chunk};
}

} // namespace

struct NpzWriter::State {
  OutputFile file;
  Spool spool;
  std::vector<Member> members;
  std::set<std::string> names;
  bool is_intact = true; ///< False once rows have been lost to a failed write.

  explicit State(const std::filesystem::path& target)
      : file(target), spool(get_scratch_directory(file), target) {}

  void add(Member member) {
    const std::string& name = member.name;
    if (name.size() > max_name_bytes || name.find('\0') != std::string::npos || !is_utf8(name) ||
        escapes_directory(name)) {
      throw_write_error(file.get_target(),
                        fmt::format("'{}' is not a valid array name", make_excerpt(name)));
    }
    if (!names.insert(name).second) {
      throw_write_error(file.get_target(),
                        fmt::format("two arrays are named '{}'", make_excerpt(name)));
    }
    members.push_back(std::move(member));
  }
};

NpzWriter::NpzWriter(const std::filesystem::path& target)
    : state_(std::make_unique<State>(target)) {}
NpzWriter::NpzWriter(NpzWriter&&) noexcept = default;
NpzWriter& NpzWriter::operator=(NpzWriter&&) noexcept = default;
NpzWriter::~NpzWriter() = default;

void NpzWriter::add(const std::string& name, const Array& array) {
  const Array complete_array = array.has_value() ? array : Array::zeros({0});
  state_->add({name, complete_array.shape(), complete_array});
}

Index NpzWriter::start_array(const std::string& name, const Shape& row_shape) {
  Shape shape = row_shape;
  shape.insert(shape.begin(), 0);
  state_->add({name, shape, {}, state_->spool.add_stream(), count_elements(row_shape)});
  return std::ssize(state_->members) - 1;
}

void NpzWriter::append(Index array, ConstRows rows) {
  Member& member = state_->members.at(array);
  if (rows.rows == 0) {
    return;
  }
  if (member.complete_array.has_value() || rows.cols != member.row_size) {
    throw_write_error(state_->file.get_target(),
                      fmt::format("rows of {} cannot be appended to '{}', which {}",
                                  format_shape({rows.cols}), member.name,
                                  member.complete_array.has_value()
                                      ? "is complete"
                                      : "has rows of " + format_shape({member.row_size})));
  }
  const bool was_intact = std::exchange(state_->is_intact, false);
  const ConstRows segments =
      rows.stride == rows.cols ? ConstRows{rows.data, 1, rows.rows * rows.cols, 0} : rows;
  for (Index segment = 0; segment < segments.rows; ++segment) {
    state_->spool.append(member.stream, to_byte_view(segments[segment]));
  }
  member.shape.front() += rows.rows;
  state_->is_intact = was_intact;
}

void NpzWriter::commit() {
  if (!std::exchange(state_->is_intact, false)) {
    throw_write_error(state_->file.get_target(), "an earlier write to the file failed");
  }
  std::vector<ZipEntry> entries;
  for (const Member& member : state_->members) {
    entries.push_back(make_zip_entry(member, state_->spool));
  }
  write_zip(state_->file, entries);
  state_->file.commit();
}

} // namespace nef
