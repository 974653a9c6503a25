#include "framework/frontends/cli/run_outputs.hpp"

#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/sample_schedule.hpp"
#include "framework/io/arrays/interruptible_io.hpp"
#include "framework/io/arrays/npz_reader.hpp"
#include "framework/io/arrays/output_file.hpp"
#include "framework/io/arrays/zip_writer.hpp"

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace nef::cli {
namespace {

/// Prefix of a checkpoint's ZIP comment, which lists the digests of the outputs written with it.
constexpr std::string_view output_digests_label = "nefsim outputs:";

bool has_contents(const std::filesystem::path& path) {
  return !is_standard_output(path) && resolve_regular_file(path) && std::filesystem::exists(path) &&
         !std::filesystem::is_empty(path);
}

std::string format_digest(const OutputSink& sink) {
  return fmt::format(" {:016x}", sink.compute_digest());
}

} // namespace

RunOutputs::RunOutputs(const RunOptions& options, const Simulation& simulation, Index step_count,
                       ProbeSinks& sinks)
    : options_(options), simulation_(simulation) {
  for (const std::filesystem::path& path : options.output_paths) {
    auto sink = (get_extension(path) == ".npz" ? make_npz_sink : make_csv_sink)(path, simulation);
    outputs_.push_back({.path = path, .sink = sink.get()});
    sinks.push_back(std::move(sink));
    if (options.resume_path.empty() || !has_contents(path)) {
      continue;
    }
    try {
      continue_file(outputs_.back(), simulation.steps() + step_count);
    } catch (const ModelError& error) {
      throw ModelError(error.code(),
                       fmt::format("--out '{}' cannot be continued from --resume '{}', at t = "
                                   "{:g}: {}; choose another --out, or remove the file",
                                   path.string(), options.resume_path.string(), simulation.time(),
                                   error.faults().front().message));
    }
  }
}

void RunOutputs::continue_file(Output& output, Index last_step) const {
  const SampleSchedule schedule(simulation_);
  output.existing_last_step = output.sink->copy_samples(output.path, schedule);
  if (output.existing_last_step == 0) {
    return;
  }
  const std::string digests = NpzReader(options_.resume_path).get_comment();
  if (digests.starts_with(output_digests_label) && !digests.contains(format_digest(*output.sink))) {
    throw ModelError(ErrorCode::checkpoint_mismatch,
                     "the file's samples are not from the run that saved the checkpoint");
  }
  if (output.existing_last_step > last_step) {
    throw ModelError(
        ErrorCode::conflict,
        fmt::format("the file has samples up to t = {:g}, but --time ends this run at t = {:g}",
                    schedule.get_time(output.existing_last_step), schedule.get_time(last_step)));
  }
}

bool RunOutputs::commit(std::vector<std::exception_ptr>& errors) const {
  bool are_files_complete = true;
  for (const Output& output : outputs_) {
    try {
      if (simulation_.steps() < output.existing_last_step) {
        throw FileError(
            fmt::format("'{}' is unchanged, because the file has samples after t = {:g}",
                        output.path.string(), simulation_.time()));
      }
      output.sink->finish();
    } catch (const FileError& error) {
      errors.push_back(std::current_exception());
      // Neither error discards a file's samples: a stalled pipe is not a file, and a failed rename
      // keeps the temporary file.
      are_files_complete &= dynamic_cast<const StalledWriteError*>(&error) != nullptr ||
                            dynamic_cast<const RenameError*>(&error) != nullptr;
    }
  }
  return are_files_complete;
}

void RunOutputs::save_checkpoint() const {
  simulation_.save(options_.save_path);
  std::string digests;
  for (const Output& output : outputs_) {
    const std::string digest = format_digest(*output.sink);
    digests += digests.contains(digest) ? "" : digest;
  }
  if (!digests.empty() && resolve_regular_file(options_.save_path)) {
    append_zip_comment(options_.save_path, std::string(output_digests_label) + digests);
  }
}

} // namespace nef::cli
