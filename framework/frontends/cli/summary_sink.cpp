#include "framework/frontends/cli/console.hpp"
#include "framework/frontends/cli/probe_sink.hpp"
#include "framework/frontends/cli/running_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nef::cli {
namespace {

constexpr std::size_t max_displayed_probes = 40;
constexpr std::size_t max_displayed_values = 4;

struct ProbeSummary {
  RecordedProbe probe{};
  Index sample_count = 0;
  RunningStatistics running_statistics{};
  std::vector<double> last_values{}; ///< Leading elements of the last sample.

  void add(ConstRows rows) {
    for (Index row = 0; row < rows.rows; ++row) {
      running_statistics.add(rows[row]);
    }
    if (rows.rows > 0) {
      const std::span<const double> final_row = rows[rows.rows - 1];
      const auto displayed_values =
          final_row.first(std::min(final_row.size(), max_displayed_values));
      last_values.assign(displayed_values.begin(), displayed_values.end());
    }
    sample_count += rows.rows;
  }

  std::vector<std::string> format_cells() const {
    std::string shape = std::to_string(sample_count);
    for (const Index extent : probe.data->shape) {
      shape += fmt::format(" x {}", extent);
    }
    if (last_values.empty()) {
      return {probe.data->path, shape};
    }
    std::string values;
    for (const double value : last_values) {
      values += fmt::format("{:.4g} ", value);
    }
    return {probe.data->path,
            shape,
            fmt::format("{:.4g}", running_statistics.get_min()),
            fmt::format("{:.4g}", running_statistics.get_mean()),
            fmt::format("{:.4g}", running_statistics.get_max()),
            values + (probe.sample_size > std::ssize(last_values) ? "..." : "")};
  }
};

class SummarySink : public ProbeSink {
public:
  explicit SummarySink(const std::vector<RecordedProbe>& probes) {
    for (const RecordedProbe& probe : probes) {
      if (summaries_.size() < max_displayed_probes) {
        summaries_.push_back({.probe = probe});
      } else {
        ++omitted_count_;
      }
    }
  }

  void consume_samples(const Simulation& simulation) override {
    for (ProbeSummary& summary : summaries_) {
      summary.add(simulation.samples(summary.probe.handle));
    }
  }

  void finish() override {
    if (summaries_.empty()) {
      print("\nNothing was recorded: the model has no probes.\n");
      return;
    }
    std::vector<std::vector<std::string>> rows{{"probe", "samples", "min", "mean", "max", "last"}};
    for (const ProbeSummary& summary : summaries_) {
      rows.push_back(summary.format_cells());
    }
    print("\n" + format_table(rows, "lrrrrl"));
    if (omitted_count_ > 0) {
      print(fmt::format("and {} more; --out writes all probes\n", format_integer(omitted_count_)));
    }
  }

private:
  std::vector<ProbeSummary> summaries_;
  Index omitted_count_ = 0;
};

} // namespace

std::unique_ptr<ProbeSink> make_summary_sink(const Simulation& simulation) {
  return std::make_unique<SummarySink>(get_recorded_probes(simulation));
}

} // namespace nef::cli
