#include "framework/frontends/cli/sweep/sweep_directory.hpp"

#include "framework/frontends/cli/output_paths.hpp"
#include "framework/io/model/source_text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <set>

namespace nef::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_name = ".nefsim-lock";

/// Returns whether `file` is an OutputFile's temporary file, which remains if its process is
/// killed.
bool is_temporary(const fs::path& file) {
  return file.filename().string().starts_with(".nefsim-") && file.extension() == ".tmp";
}

std::set<fs::path> list_files(const fs::path& directory) {
  return {fs::directory_iterator(directory), fs::directory_iterator()};
}

void remove_temporaries(const fs::path& directory) {
  for (const fs::path& file : list_files(directory)) {
    if (is_temporary(file)) {
      fs::remove(file);
    }
  }
}

void make_directory(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) {
    throw ModelError(ErrorCode::invalid_output,
                     fmt::format("--out: cannot create the directory '{}': {}", directory.string(),
                                 error.message()));
  }
}

} // namespace

SweepDirectory::SweepDirectory(const SweepOptions& options, Index run_count)
    : path_(options.output_path.empty() ? options.model.file.stem().concat("-sweep")
                                        : options.output_path),
      format_(options.format), run_count_(run_count) {
  if (is_standard_output(path_)) {
    throw ModelError(ErrorCode::invalid_output, "--out must be a directory, not standard output");
  }
}

void SweepDirectory::open(const std::string& manifest) {
  make_directory(path_);
  reject_unrelated_files();
  acquire_lock();
  if (!fs::exists(get_manifest_path())) {
    write_text(get_manifest_path(), manifest);
  }
  check_manifest(manifest);
  make_directory(get_runs_directory());
  remove_temporaries(path_);
  remove_temporaries(get_runs_directory());
}

void SweepDirectory::reject_unrelated_files() const {
  const std::set<fs::path> files = list_files(path_);
  if (files.contains(get_manifest_path())) {
    return;
  }
  for (const fs::path& file : files) {
    if (file.filename() != lock_name && !is_temporary(file)) {
      throw ModelError(ErrorCode::invalid_output,
                       fmt::format("'{}' contains files that do not belong to a sweep; set --out "
                                   "to a new or empty directory",
                                   path_.string()));
    }
  }
}

void SweepDirectory::acquire_lock() {
  const fs::path file = path_ / lock_name;
  lock_.emplace(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), file);
  // Some cluster file systems have no locks, and fail with another error.
  if (::flock(lock_->get_fd(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw ModelError(ErrorCode::invalid_output,
                     fmt::format("another sweep is running in '{}'; wait for that sweep to finish, "
                                 "or set --out to another directory",
                                 path_.string()));
  }
}

void SweepDirectory::check_manifest(const std::string& manifest) const {
  if (!fs::exists(get_manifest_path())) {
    throw ModelError(
        ErrorCode::read_failed,
        fmt::format("cannot find '{}'; set --out to a directory that all ranks can access",
                    get_manifest_path().string()));
  }
  const std::string differing_keys =
      find_manifest_differences(manifest, reader::read_bytes(get_manifest_path()));
  if (!differing_keys.empty()) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     fmt::format("'{}' contains another sweep, which differs in {}; set --out to "
                                 "another directory, or delete this one",
                                 path_.string(), differing_keys));
  }
}

fs::path SweepDirectory::get_run_path(Index run_index, std::string_view extension) const {
  return get_runs_directory() / fmt::format("{:06}.{}", run_index, extension);
}

fs::path SweepDirectory::get_probes_path(Index run_index) const {
  return format_ == "none" ? fs::path() : get_run_path(run_index, format_);
}

void SweepDirectory::write_record(Index run_index, const RunRecord& record) const {
  write_text(get_run_path(run_index, "json"), to_json_text(record));
}

std::vector<RunRecord> SweepDirectory::read_records() const {
  // List the directory instead of testing each path: NFS caches negative lookups, and so could
  // report a file as missing after another rank has written it.
  const std::set<fs::path> files = list_files(get_runs_directory());
  std::vector<RunRecord> records(run_count_);
  for (Index run_index = 0; run_index < run_count_; ++run_index) {
    if (const fs::path file = get_run_path(run_index, "json"); files.contains(file)) {
      records[run_index] = parse_record(reader::read_bytes(file));
    }
    // A failed run may have ended before it wrote a probe file.
    const fs::path probe_file = get_probes_path(run_index);
    if (records[run_index].status == RunStatus::ok && !probe_file.empty() &&
        !files.contains(probe_file)) {
      records[run_index] = {};
    }
  }
  return records;
}

} // namespace nef::cli
