#include <nef/array_file.hpp>

#include "framework/expression/excerpt.hpp"
#include "framework/io/arrays/csv.hpp"
#include "framework/io/arrays/npy.hpp"
#include "framework/io/arrays/npz_reader.hpp"
#include "framework/io/arrays/npz_writer.hpp"

#include <nef/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>

namespace nef {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_csv_bytes = std::uint64_t{1} << 30;

enum class Format { csv, npy, npz };

class InputFile {
public:
  explicit InputFile(const fs::path& path) {
    if (!fs::exists(path)) {
      throw ModelError(ErrorCode::read_failed, "the file does not exist");
    }
    if (!fs::is_regular_file(path)) {
      throw ModelError(ErrorCode::read_failed,
                       "the path is a directory or a device, expected a regular file");
    }
    size_ = fs::file_size(path);
    file_.reset(std::fopen(path.c_str(), "rb"));
    if (!file_) {
      throw ModelError(ErrorCode::read_failed, std::generic_category().message(errno));
    }
    format_ = detect_format(path.extension());
  }

  std::uint64_t size() const { return size_; }
  Format get_format() const { return format_; }

  void read(std::span<char> bytes) {
    if (std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
      throw ModelError(ErrorCode::read_failed, "reading failed before the end of the file");
    }
  }

private:
  /// Detects the format from the magic bytes, or else from `extension`.
  Format detect_format(const fs::path& extension) {
    std::string prefix(std::min<std::uint64_t>(size_, npy_magic.size()), '\0');
    read(prefix);
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      throw ModelError(ErrorCode::read_failed, "the file is not seekable");
    }
    if (prefix.starts_with("PK\3\4") || prefix.starts_with("PK\5\6")) {
      return Format::npz;
    }
    if (prefix == npy_magic || extension == ".npy") {
      return Format::npy;
    }
    return extension == ".npz" ? Format::npz : Format::csv;
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::uint64_t size_ = 0;
  Format format_ = Format::csv;
};

/// Calls `read`, and rethrows any failure as a ModelError whose message names `file`. The error has
/// no source location, so that the caller can attach that of the reference to `file`.
template <class Read> auto with_file_context(const fs::path& file, const Read& read) {
  const auto make_error = [&](ErrorCode code, std::string_view cause, int line = 0) {
    return ModelError(code, fmt::format("cannot read '{}'{}: {}", file.string(),
                                        line > 0 ? fmt::format(", line {}", line) : "", cause));
  };
  try {
    return read();
  } catch (const ModelError& error) {
    const Diagnostic& diagnostic = error.faults().front();
    throw make_error(diagnostic.code, diagnostic.message, diagnostic.location.line);
  } catch (const fs::filesystem_error& error) {
    throw make_error(ErrorCode::read_failed, error.code().message());
  } catch (const std::bad_alloc&) {
    throw make_error(ErrorCode::insufficient_memory, "not enough memory to load the file");
  }
}

Array read_csv(InputFile& input, const CsvOptions& options) {
  if (input.size() > max_csv_bytes) {
    throw ModelError(ErrorCode::limit_exceeded,
                     fmt::format("the file has {} bytes, but a CSV file may have at most 1 GiB; "
                                 "save the array with numpy.save",
                                 input.size()));
  }
  std::string bytes(input.size(), '\0');
  input.read(bytes);
  return parse_csv(std::move(bytes), options);
}

Array read_member(const NpzReader& archive, std::string_view key) {
  const std::vector<std::string> names = archive.get_names();
  if (names.empty()) {
    throw ModelError(ErrorCode::invalid_file, "the archive contains no arrays");
  }
  if (key.empty() && names.size() > 1) {
    std::string name_list = names.front();
    for (const std::string& name : std::span(names).subspan(1)) {
      name_list += ", " + name;
    }
    throw ModelError(ErrorCode::ambiguous_file,
                     fmt::format("the archive contains {} arrays; choose one with key: {}",
                                 names.size(), make_excerpt(name_list)));
  }
  return archive.read(key.empty() ? names.front() : key);
}

Array read_any_format(const fs::path& file, std::string_view key, const CsvOptions& csv) {
  InputFile input(file);
  if (input.get_format() != Format::csv && (csv.header || csv.index_column)) {
    throw ModelError(ErrorCode::conflict,
                     "header and index_column apply only to CSV files; remove them");
  }
  if (input.get_format() == Format::npz) {
    return read_member(NpzReader(file), key);
  }
  if (!key.empty()) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("key = '{}' applies only to NPZ files; remove key", make_excerpt(key)));
  }
  if (input.get_format() == Format::csv) {
    return read_csv(input, csv);
  }
  return read_npy([&](std::span<char> bytes) { input.read(bytes); }, input.size());
}

void reject_nan(const Array& array) {
  const std::span<const double> values = array.values();
  Index flat_index =
      std::ranges::find_if(values, [](double value) { return std::isnan(value); }) - values.begin();
  if (flat_index == array.size()) {
    return;
  }
  std::string index;
  for (Index axis = array.rank() - 1; axis >= 0; flat_index /= array.shape()[axis--]) {
    index = fmt::format("{}{}{}", axis > 0 ? ", " : "", flat_index % array.shape()[axis], index);
  }
  throw ModelError(ErrorCode::not_finite,
                   fmt::format("element [{}] is NaN; replace the NaN with a number", index));
}

} // namespace

Array read_array(const fs::path& file, std::string_view key, const CsvOptions& csv) {
  return with_file_context(file, [&] {
    Array array = read_any_format(file, key, csv);
    reject_nan(array);
    return array;
  });
}

NamedArrays read_npz(const fs::path& file) {
  return with_file_context(file, [&] {
    if (InputFile(file).get_format() != Format::npz) {
      throw ModelError(ErrorCode::invalid_file, "the file is not in NPZ format");
    }
    const NpzReader archive(file);
    NamedArrays arrays;
    for (const std::string& name : archive.get_names()) {
      arrays.emplace(name, archive.read(name));
    }
    return arrays;
  });
}

void write_npz(const fs::path& file, const NamedArrays& arrays) {
  NpzWriter writer(file);
  for (const auto& [name, array] : arrays) {
    writer.add(name, array);
  }
  writer.commit();
}

} // namespace nef
