#pragma once

#include <nef/compare.hpp>

#include <charconv>
#include <cstdio>
#include <string>

// Helpers for the programs that compare solvers.
namespace study {

/// Implements `main` for a program run as `NAME [SEEDS [PAGE.html]]`, and returns the exit status.
/// `measure(seed_count, report)` fills the report, and returns whether the results are as expected.
/// With no arguments, uses `default_seed_count` and writes the report to the working directory.
template <class Measure>
int run(int argc, char** argv, const char* title, nef::Index default_seed_count,
        const Measure& measure) {
  const std::filesystem::path program_name = std::filesystem::path(argv[0]).filename();
  const std::string seed_argument = argc > 1 ? argv[1] : std::to_string(default_seed_count);
  nef::Index seed_count = 0;
  const char* const end = seed_argument.data() + seed_argument.size();
  if (argc > 3 || std::from_chars(seed_argument.data(), end, seed_count).ptr != end ||
      seed_count < 2) {
    std::fprintf(stderr, "usage: %s [SEEDS [PAGE.html]], with at least 2 seeds\n",
                 program_name.c_str());
    return 2;
  }
  const std::string output_path = argc > 2 ? argv[2] : program_name.string() + ".html";
  try {
    std::printf("%s, over %td seeds\n", title, seed_count);
    nef::Report report(title);
    const bool passed = measure(seed_count, report);
    report.save(output_path);
    std::printf("Plots: %s\n", output_path.c_str());
    if (!passed) {
      std::fputs("these results are not as expected; try more seeds\n", stderr);
    }
    return passed ? 0 : 1;
  } catch (const nef::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

/// Prints `table` to stdout, and adds it to `report`.
inline void show_table(const nef::TextTable& table, nef::Report& report) {
  std::fputs(table.text().c_str(), stdout);
  report.table(table);
}

/// Appends the mean of `samples` to `series` at `x`, with its 95% confidence interval as the band.
inline nef::Estimate add_point(nef::Series& series, double x, const std::vector<double>& samples) {
  const nef::Estimate estimate = nef::Estimate::from_samples(samples);
  series.x.push_back(x);
  series.y.push_back(estimate.mean);
  series.low.push_back(estimate.mean - estimate.margin.value_or(0));
  series.high.push_back(estimate.mean + estimate.margin.value_or(0));
  return estimate;
}

} // namespace study
