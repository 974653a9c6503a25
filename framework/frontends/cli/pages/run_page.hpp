#pragma once

#include "framework/frontends/cli/commands.hpp"
#include "framework/frontends/cli/pages/probe_figures.hpp"

namespace nef::cli {

/// The HTML report of `nefsim run --report`. `options` and `simulation` must outlive this object.
class RunPage : public ProbeSink {
public:
  RunPage(const RunOptions& options, const Simulation& simulation);

  /// Sets the text and warnings at the top of the report. Must precede `finish`.
  void set_summary(std::string summary, std::vector<Diagnostic> warnings);

  void consume_samples(const Simulation& simulation) override;
  void finish() override;

private:
  void add_probes(Report& report) const;

  const RunOptions& options_;
  const Simulation& simulation_;
  std::vector<ProbeFigures> probes_;
  Index omitted_probe_count_ = 0;
  std::string summary_;
  std::vector<Diagnostic> warnings_;
};

} // namespace nef::cli
