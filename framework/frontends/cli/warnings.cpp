#include "framework/frontends/cli/warnings.hpp"

#include "framework/frontends/cli/console.hpp"

#include <nef/decoding_problem.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace nef::cli {
namespace {

constexpr std::size_t max_reported_objects = 3;
/// Maximum fraction of the run in which an input may exceed the radius. A startup transient is
/// shorter.
constexpr double max_saturation_fraction = 0.05;
/// Maximum RMSE relative to the function's RMS. Smooth functions of adequately sized ensembles have
/// 0.01 to 0.15.
constexpr double max_relative_decoding_error = 0.25;

struct RankedWarning {
  double severity = 0;
  Diagnostic diagnostic{};
};

std::vector<Diagnostic> select_most_severe(std::vector<RankedWarning> warnings,
                                           std::string_view noun,
                                           std::string_view summary_message) {
  std::stable_sort(
      warnings.begin(), warnings.end(),
      [](const RankedWarning& a, const RankedWarning& b) { return a.severity > b.severity; });
  std::vector<Diagnostic> diagnostics;
  for (std::size_t i = 0; i < std::min(warnings.size(), max_reported_objects); ++i) {
    diagnostics.push_back(warnings[i].diagnostic);
  }
  if (warnings.size() > max_reported_objects) {
    const auto omitted_count = static_cast<Index>(warnings.size() - max_reported_objects);
    diagnostics.push_back(
        {.code = diagnostics.front().code,
         .message = fmt::format("{} {}", format_count(omitted_count, noun), summary_message)});
  }
  return diagnostics;
}

/// Returns whether the ensemble is scalar with encoders of one sign, as in a thalamus or a cleanup
/// memory. By design, its input exceeds its radius and it ignores half of its range.
bool is_threshold(const Tuning& tuning) {
  const std::span<const double> encoders = tuning.encoders.values();
  return tuning.dimensions() == 1 && std::ranges::all_of(encoders, [&](double encoder) {
           return encoder * encoders.front() > 0;
         });
}

RankedWarning make_decoding_warning(const Object& consumer, double error) {
  return {error, consumer.make_diagnostic(
                     ErrorCode::unspecified,
                     fmt::format("the decoding error is {:.0f}% of the function's RMS; use more "
                                 "neurons, a smoother function or a smaller radius",
                                 100 * error),
                     "function")};
}

} // namespace

std::vector<Diagnostic> collect_decoding_warnings(const BuiltModel& model, ThreadPool& pool) {
  std::vector<RankedWarning> warnings;
  const auto check_decoding = [&](const Object& consumer, const Port& source,
                                  const std::optional<DecodingError>& error) {
    if (error && error->get_relative_error() > max_relative_decoding_error &&
        !is_threshold(model.ensembles[source.id])) {
      warnings.push_back(make_decoding_warning(consumer, error->get_relative_error()));
    }
  };
  const DecodingErrors errors = compute_held_out_errors(model, pool);
  const Graph& graph = *model.graph;
  for (std::size_t id = 0; id < graph.connections.size(); ++id) {
    const ConnectionData& connection = graph.connections[id];
    if (!connection.is_plastic()) {
      check_decoding(connection, connection.pre, errors.connections[id]);
    }
  }
  for (std::size_t id = 0; id < graph.probes.size(); ++id) {
    check_decoding(graph.probes[id], graph.probes[id].target, errors.probes[id]);
  }
  return select_most_severe(std::move(warnings), "more function", "with a large decoding error");
}

std::vector<Diagnostic> collect_radius_warnings(const Simulation& simulation) {
  const Graph& graph = simulation.graph();
  std::vector<RankedWarning> warnings;
  for (Index id = 0; id < std::ssize(graph.ensembles); ++id) {
    const Ensemble handle = Endpoint{.kind = Kind::ensemble, .id = id, .model = graph.identity};
    if (graph.ensembles[id].direct) {
      continue;
    }
    const Tuning& tuning = simulation.tuning(handle);
    const double saturation_fraction = simulation.get_saturation_fraction(handle);
    if (saturation_fraction > max_saturation_fraction && !is_threshold(tuning)) {
      warnings.push_back({saturation_fraction,
                          graph.ensembles[id].make_diagnostic(
                              ErrorCode::unspecified,
                              fmt::format("the input exceeded radius = {:g} for {:.0f}% of the "
                                          "run; increase the radius, or scale the input down",
                                          tuning.radius, 100 * saturation_fraction),
                              "radius")});
    }
  }
  return select_most_severe(std::move(warnings), "more ensemble",
                            "with an input that exceeded the radius");
}

std::vector<Diagnostic> collect_direct_mode_warnings(const Graph& graph) {
  std::vector<RankedWarning> warnings;
  for (const EnsembleData& ensemble : graph.ensembles) {
    if (!ensemble.direct) {
      warnings.push_back(
          {.diagnostic = ensemble.make_diagnostic(
               ErrorCode::unspecified,
               "the ensemble uses rate neurons despite --neurons direct, because its neurons are "
               "connected, probed, used by a learning rule, or decoded with a table or NoSolver")});
    }
  }
  return select_most_severe(std::move(warnings), "more ensemble",
                            "with rate neurons despite --neurons direct");
}

} // namespace nef::cli
