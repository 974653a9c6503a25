#pragma once

#include <nef/catalogue.hpp>
#include <nef/simulation.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Each command has an options struct here, a function in its own source file, and argument
// definitions in command_line.cpp. A command reports failure by throwing: ModelError maps to exit
// status 2, and any other exception to 1.
namespace nef::cli {

/// The model file and its command-line overrides.
struct ModelArguments {
  std::filesystem::path file{};
  std::vector<std::string> assignments{}; ///< Each is "NAME=VALUE".
  std::optional<Index> seed{};
  NeuronMode neuron_mode = NeuronMode::as_given;
};

struct RunOptions {
  ModelArguments model{};
  std::optional<double> time{};
  Precision precision = Precision::single;
  Index thread_count = 0;
  bool realtime = false;
  std::vector<std::filesystem::path> output_paths{};
  std::filesystem::path stats_path{};
  std::filesystem::path report_path{};
  std::filesystem::path save_path{};
  std::filesystem::path load_path{};
  std::filesystem::path resume_path{};
};
void execute_run_command(const RunOptions& options, const Catalogue& catalogue);

struct TrainOptions {
  ModelArguments model{};
  std::optional<Index> trial_count{};
  Precision precision = Precision::single;
  Index thread_count = 0;
  std::filesystem::path stats_path{};
  std::filesystem::path report_path{};
  std::filesystem::path save_path{};
  double save_interval = 10; ///< Seconds.
  std::filesystem::path weights_path{};
  std::filesystem::path load_path{};
  std::filesystem::path resume_path{};
};
void execute_train_command(const TrainOptions& options, const Catalogue& catalogue);

struct SweepOptions {
  ModelArguments model{}; ///< Each assignment is "NAME=VALUE,VALUE,...".
  Index seed_count = 1;
  std::optional<double> time{};
  double settling_time = 0;   ///< Initial seconds excluded from the statistics.
  std::string format = "npz"; ///< Probe file format: "npz", "csv" or "none".
  Precision precision = Precision::single;
  Index thread_count = 0;
  bool retry_failed = false;
  std::filesystem::path output_path{};
  std::filesystem::path report_path{};
};
void execute_sweep_command(const SweepOptions& options, const Catalogue& catalogue);

struct CheckOptions {
  ModelArguments model{};
  Precision precision = Precision::single;
  bool print_dot = false;
};
void execute_check_command(const CheckOptions& options, const Catalogue& catalogue);

struct CompareArguments {
  ModelArguments model{};
  std::vector<std::string> solvers{}; ///< Each is a comma-separated list.
  Index seed_count = 20;
  Index thread_count = 0;
  std::filesystem::path output_path{};
  std::filesystem::path report_path{};
};
void execute_compare_command(const CompareArguments& options, const Catalogue& catalogue);

struct ListOptions {
  std::string name{}; ///< A type or family name, or empty to list all types.
  bool markdown = false;
};
void execute_list_command(const ListOptions& options, const Catalogue& catalogue);

} // namespace nef::cli
