// Rank 0 opens the output directory and lists the remaining runs. All ranks then claim runs from
// that list and write their results to the directory, from which rank 0 generates the summary.
#include "framework/core/memory.hpp"
#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/output_paths.hpp"
#include "framework/frontends/cli/progress.hpp"
#include "framework/frontends/cli/signals.hpp"
#include "framework/frontends/cli/sweep/ranks.hpp"
#include "framework/frontends/cli/sweep/summary.hpp"
#include "framework/frontends/cli/sweep/sweep_directory.hpp"
#include "framework/frontends/cli/sweep/swept_model.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

namespace nef::cli {
namespace {

/// Calls `action` on every rank, and returns whether all calls succeeded. If any failed, only rank
/// 0 throws, so that the failure is reported once and no rank blocks.
bool run_on_all_ranks(Ranks& ranks, const std::function<void()>& action) {
  std::exception_ptr failure;
  std::string message;
  try {
    action();
  } catch (const std::exception& error) {
    failure = std::current_exception();
    message = fmt::format("rank {}: {}", ranks.get_rank(), error.what());
  }
  for (const std::string& rank_message : ranks.gather(message)) {
    if (!rank_message.empty()) {
      if (ranks.get_rank() == 0) {
        // Only text is gathered. A ModelError's text already ends in its code.
        std::rethrow_exception(
            failure ? failure
                    : std::make_exception_ptr(Error(ErrorCode::unspecified, rank_message)));
      }
      return false;
    }
  }
  return true;
}

/// Returns this rank's processor count, divided by the number of ranks with the same host and
/// affinity mask.
Index count_rank_processors(Ranks& ranks) {
  utsname host{};
  uname(&host);
  cpu_set_t affinity_mask{};
  sched_getaffinity(0, sizeof affinity_mask, &affinity_mask);
  const std::string affinity_key =
      host.nodename +
      std::string(reinterpret_cast<const char*>(&affinity_mask), sizeof affinity_mask);
  const std::vector<std::string> affinity_keys = ranks.gather(affinity_key);
  return std::max<Index>(1, ThreadPool().size() / std::count(affinity_keys.begin(),
                                                             affinity_keys.end(), affinity_key));
}

/// One rank's state in a sweep.
class Sweep {
public:
  Sweep(const SweepOptions& options, const Catalogue& catalogue, Ranks& ranks, Index thread_count)
      : options_(options), ranks_(ranks), thread_count_(thread_count), model_(options, catalogue),
        directory_(options, get_grid().get_run_count()) {}

  /// Opens the output directory, and returns the runs to execute. Call only on rank 0.
  SweepSchedule create_schedule() {
    check_report_extension(options_.report_path);
    if (is_standard_output(options_.report_path)) {
      throw ModelError(ErrorCode::invalid_output,
                       "a sweep's --report must be a file, not standard output");
    }
    SweepSchedule schedule{.metadata = model_.collect_metadata(thread_count_)};
    directory_.open(format_manifest(options_, get_grid(), schedule.metadata));
    check_outputs({{"--out", directory_.get_summary_path()}, {"--report", options_.report_path}},
                  {{"the model file", options_.model.file}});
    const std::vector<RunRecord> records = directory_.read_records();
    for (Index run_index = 0; run_index < get_grid().get_run_count(); ++run_index) {
      const RunStatus status = records[run_index].status;
      if (status == RunStatus::pending || (status == RunStatus::failed && options_.retry_failed)) {
        schedule.run_indices.push_back(run_index);
      }
    }
    return schedule;
  }

  void load_schedule(const std::string& schedule) {
    schedule_ = parse_schedule(schedule);
    directory_.check_manifest(format_manifest(options_, get_grid(), schedule_.metadata));
  }

  void execute_runs(const StopRequest& stop_request) {
    const Index worker_count = compute_worker_count();
    ProgressBar progress_bar("sweeping", std::ssize(schedule_.run_indices),
                             {.log_without_terminal = true});
    const auto run_worker = [&] {
      try {
        process_runs(thread_count_ / worker_count, progress_bar, stop_request);
      } catch (...) {
        is_aborted_ = true;
        throw;
      }
    };
    // A ThreadPool's calling thread would busy-wait until the last run ends, so use std::async.
    std::vector<std::future<void>> results(worker_count);
    for (std::future<void>& result : results) {
      result = std::async(std::launch::async, run_worker);
    }
    for (std::future<void>& result : results) {
      result.get();
    }
  }

  /// Writes summary.csv and the report. Throws unless every run succeeded. Call only on rank 0.
  void write_summary(double seconds) const {
    const Summary summary{get_grid(), schedule_.metadata, directory_.read_records()};
    write_text(directory_.get_summary_path(), summary.to_csv());
    if (!options_.report_path.empty()) {
      write_text(options_.report_path, summary.to_html(options_));
    }
    const Index pending_count = summary.count_runs(RunStatus::pending);
    const Index previously_finished_count =
        get_grid().get_run_count() - std::ssize(schedule_.run_indices);
    print(fmt::format(
        "Ran {} of {} in {}{}{}.\nThe summary is {}.\n",
        format_integer(std::ssize(schedule_.run_indices) - pending_count),
        format_count(get_grid().get_run_count(), "run"), format_seconds(seconds),
        ranks_.size() > 1 ? " on " + format_count(ranks_.size(), "rank") : "",
        previously_finished_count > 0
            ? fmt::format("; {} had finished before", format_integer(previously_finished_count))
            : "",
        directory_.get_summary_path().string()));
    if (pending_count > 0) {
      throw Error(ErrorCode::interrupted,
                  fmt::format("interrupted with {} remaining; run the same command to resume",
                              format_count(pending_count, "run")));
    }
    throw_if_runs_failed(summary);
  }

private:
  const Grid& get_grid() const { return model_.get_grid(); }

  /// Returns the number of concurrent runs, limited by the threads, the runs per rank and memory.
  Index compute_worker_count() const {
    const Index runs_per_rank =
        (std::ssize(schedule_.run_indices) + ranks_.size() - 1) / ranks_.size();
    const auto max_runs_in_memory = static_cast<Index>(
        get_available_memory() / std::max(schedule_.metadata.max_run_bytes, 1.0));
    return std::max<Index>(1, std::min({thread_count_, runs_per_rank, max_runs_in_memory}));
  }

  void process_runs(Index thread_count, ProgressBar& progress_bar,
                    const StopRequest& stop_request) {
    while (!stop_request.is_requested() && !is_aborted_) {
      const Index task_index = ranks_.claim_next_task();
      if (task_index >= std::ssize(schedule_.run_indices)) {
        return;
      }
      if (ranks_.get_rank() == 0) {
        const std::scoped_lock lock(progress_mutex_);
        progress_bar.update(task_index);
      }
      const Index run_index = schedule_.run_indices[task_index];
      const RunRecord record =
          model_.execute_job({run_index, thread_count, directory_.get_probes_path(run_index)},
                             schedule_.metadata, stop_request);
      if (record.status != RunStatus::pending) {
        directory_.write_record(run_index, record);
      }
    }
  }

  void throw_if_runs_failed(const Summary& summary) const {
    for (Index run_index = 0; run_index < get_grid().get_run_count(); ++run_index) {
      if (summary.records[run_index].status == RunStatus::failed) {
        const std::string params = get_grid().format_point(get_grid().get_point_index(run_index));
        // The stored message already ends in the run's error code.
        throw ModelError(ErrorCode::unspecified,
                         fmt::format("{} failed; the first was run {} ({}{}seed {}): {}",
                                     format_count(summary.count_runs(RunStatus::failed), "run"),
                                     run_index, params, params.empty() ? "" : ", ",
                                     schedule_.metadata.get_seed(run_index, get_grid()),
                                     summary.records[run_index].message));
      }
    }
  }

  const SweepOptions& options_;
  Ranks& ranks_;
  Index thread_count_;
  SweptModel model_;
  SweepDirectory directory_;
  SweepSchedule schedule_;
  std::mutex progress_mutex_;
  std::atomic<bool> is_aborted_ = false;
};

} // namespace

void execute_sweep_command(const SweepOptions& options, const Catalogue& catalogue) {
  const std::unique_ptr<Ranks> ranks = join_ranks();
  const bool is_root_rank = ranks->get_rank() == 0;
  const Index processor_count = count_rank_processors(*ranks);
  const Stopwatch stopwatch;
  std::unique_ptr<Sweep> rank_sweep;
  std::string schedule;
  if (!run_on_all_ranks(*ranks, [&] {
        rank_sweep = std::make_unique<Sweep>(options, catalogue, *ranks,
                                             options.thread_count > 0 ? options.thread_count
                                                                      : processor_count);
        schedule = is_root_rank ? to_json_text(rank_sweep->create_schedule()) : "";
      })) {
    return;
  }
  schedule = ranks->gather(schedule).front();
  const StopRequest stop_request;
  if (run_on_all_ranks(*ranks, [&] { rank_sweep->load_schedule(schedule); }) &&
      run_on_all_ranks(*ranks, [&] { rank_sweep->execute_runs(stop_request); }) && is_root_rank) {
    rank_sweep->write_summary(stopwatch.get_elapsed_seconds());
  }
}

} // namespace nef::cli
