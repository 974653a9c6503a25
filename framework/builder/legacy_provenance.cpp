#include "framework/builder/legacy_provenance.hpp"

#include "framework/builder/saved_arrays.hpp"
#include "framework/builder/weights.hpp"
#include "framework/core/digest.hpp"

#include <nef/expression.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace nef {
namespace {

Digest digest_decoding(const Graph& graph, const Port& source, const Solver& solver) {
  Digest digest;
  digest.add(graph.get_object(source.kind, source.id).path).add(solver.to_string());
  for (const Selection::Span& span : source.selection.get_spans()) {
    digest.add(fmt::format("{}+{},", span.start, span.size));
  }
  return digest;
}

double compute_recipe(const Graph& graph, const ProbeData& probe) {
  return digest_decoding(graph, probe.target, probe.options.solver).to_double();
}

double compute_recipe(const Graph& graph, const ConnectionData& connection) {
  const ConnectionOptions& options = connection.options;
  Digest digest =
      connection.decoded ? digest_decoding(graph, connection.pre, options.solver) : Digest();
  if (connection.decoded && options.function) {
    // Only an expression's key is the same from one process to the next.
    digest.add(options.function.as<Expression>() != nullptr ? options.function->key()
                                                            : options.function->text());
  }
  if (options.table) {
    digest.add(options.table->points).add(options.table->targets);
  }
  const Values& transform = options.transform.values();
  digest.add(transform.array()).add(transform.distribution().to_string());
  return digest.add(options.transform.type().key()).to_double();
}

/// Returns nullopt if sampling fails: a distribution that is valid with the original seed can give
/// invalid values with another.
std::optional<Tuning> try_sample_tuning(const EnsembleData& ensemble, Index seed) {
  try {
    return sample_tuning(ensemble, seed);
  } catch (const ModelError&) {
    return {};
  }
}

Index count_differences(const Array& first, const Array& second) {
  return std::ranges::count(
      std::views::zip_transform(std::not_equal_to(), first.values(), second.values()), true);
}

} // namespace

NamedArrays compute_recipes(const Graph& graph) {
  NamedArrays arrays;
  for (const ConnectionData& connection : graph.connections) {
    if (!connection.is_plastic()) {
      arrays[get_meta_key(connection, "recipe")] = compute_recipe(graph, connection);
    }
  }
  for (const ProbeData& probe : graph.probes) {
    if (probe.decoded) {
      arrays[get_meta_key(probe, "probe_recipe")] = compute_recipe(graph, probe);
    }
  }
  return arrays;
}

LegacyEditDetector::LegacyEditDetector(const BuiltModel& model, const NamedArrays& saved,
                                       ThreadPool& pool)
    : model_(model), saved_(saved), pool_(pool),
      is_unaltered_(saved.contains(checkpoint_digest_key) &&
                    saved.at(checkpoint_digest_key) == Array(compute_checkpoint_digest(saved))) {
  for (const char* key : {"meta/seed", "meta/array_seed"}) {
    const std::optional<Index> seed = find_saved_seed(saved, key);
    if (seed && std::ranges::any_of(model.graph->ensembles, [&](const EnsembleData& ensemble) {
          return was_sampled_with(ensemble, *seed);
        })) {
      build_seed_ = seed;
      break;
    }
  }
}

std::optional<std::string> LegacyEditDetector::find_edited_key(const EnsembleData& ensemble) const {
  const std::optional<Tuning> tuning = try_sample_tuning(ensemble, build_seed_.value_or(0));
  if (!is_unaltered_ || !tuning) {
    return {};
  }
  const auto is_comparable = [&](const Values& values) {
    return !values.distribution() || is_reproducible(ensemble);
  };
  const auto compare_key = [&](const std::string& key, const Values& values,
                               const Array& sampled) -> std::optional<std::string> {
    if (!is_comparable(values) || matches_saved(ensemble.path + "/" + key, sampled)) {
      return {};
    }
    return values.distribution() ? key + " or seed" : key;
  };
  const EnsembleOptions& options = ensemble.options;
  if (auto key = compare_key("encoders", options.encoders, tuning->encoders);
      key && !may_be_trained(ensemble, "encoders")) {
    return key;
  }
  // Training a bias also changes the saved max_rates and intercepts, but never the gain.
  const bool is_bias_comparable = !may_be_trained(ensemble, "bias");
  if (options.gain.has_value()) {
    return compare_key("gain", options.gain, tuning->gain).or_else([&] {
      return is_bias_comparable ? compare_key("bias", options.bias, tuning->bias) : std::nullopt;
    });
  }
  if (matches_saved(ensemble.path + "/gain", tuning->gain)) {
    return {};
  }
  if (is_bias_comparable) {
    return compare_key("max_rates", options.max_rates, tuning->max_rates).or_else([&] {
      return compare_key("intercepts", options.intercepts, tuning->intercepts);
    });
  }
  if (is_comparable(options.max_rates) && is_comparable(options.intercepts)) {
    return "max_rates or intercepts";
  }
  return {};
}

bool LegacyEditDetector::is_edited(DecoderConsumer consumer) const {
  const Graph& graph = *model_.graph;
  if (consumer.kind == Kind::probe) {
    const ProbeData& probe = graph.probes[consumer.id];
    const Array recipe = find_saved_array(saved_, get_meta_key(probe, "probe_recipe"));
    return recipe.has_value() &&
           (recipe != Array(compute_recipe(graph, probe)) ||
            has_edited_decoders(consumer, "probes/" + probe.path + "/decoders"));
  }
  const ConnectionData& connection = graph.connections[consumer.id];
  const Array recipe = find_saved_array(saved_, get_meta_key(connection, "recipe"));
  if (!recipe.has_value() || recipe != Array(compute_recipe(graph, connection))) {
    return recipe.has_value();
  }
  const std::string transform_key = connection.path + "/transform";
  if (is_unaltered_ && is_reproducible(connection) && saved_.contains(transform_key) &&
      !matches_saved(transform_key, sample_transform(connection, build_seed_.value_or(0)))) {
    return true;
  }
  return connection.decoded && has_edited_decoders(consumer, connection.path + "/decoders");
}

bool LegacyEditDetector::matches_saved(const std::string& key, const Array& array) const {
  // A solver amplifies the rounding differences between processors.
  constexpr double relative_tolerance = 1e-6;
  double scale = 0;
  for (const double value : array.values()) {
    scale = std::max(scale, std::abs(value));
  }
  const Array saved = find_saved_array(saved_, key);
  return std::ranges::equal(saved.values(), array.values(), [&](double a, double b) {
    return std::abs(a - b) <= relative_tolerance * scale;
  });
}

bool LegacyEditDetector::was_sampled_with(const EnsembleData& ensemble, Index seed) const {
  // Fewer seed-dependent elements, such as a few encoders of +1 or -1, could match by chance.
  constexpr Index min_random_elements = 8;
  if (ensemble.direct || ensemble.seed) {
    return false;
  }
  const std::optional<Tuning> tuning = try_sample_tuning(ensemble, seed);
  const std::optional<Tuning> other = try_sample_tuning(ensemble, seed + 1);
  if (!tuning || !other) {
    return false;
  }
  const auto confirms_seed = [&](const char* name, Array Tuning::* member) {
    return count_differences((*tuning).*member, (*other).*member) >= min_random_elements &&
           matches_saved(ensemble.path + "/" + name, (*tuning).*member);
  };
  return confirms_seed("encoders", &Tuning::encoders) || confirms_seed("gain", &Tuning::gain) ||
         confirms_seed("max_rates", &Tuning::max_rates) ||
         confirms_seed("intercepts", &Tuning::intercepts);
}

bool LegacyEditDetector::may_be_trained(const EnsembleData& ensemble, std::string_view key) const {
  return saved_.contains("meta/loss_history") ||
         std::ranges::contains(ensemble.options.trainable, key);
}

bool LegacyEditDetector::has_edited_decoders(DecoderConsumer consumer,
                                             const std::string& key) const {
  const Graph& graph = *model_.graph;
  const DecodingJob job = make_decoding_job(graph, consumer);
  const EnsembleData& ensemble = graph.ensembles[job.ensemble];
  const Function& function = job.targets.front().function;
  const bool is_comparable =
      !job.solver->fits_targets() ||
      (is_reproducible(ensemble) && is_reproducible(*job.points_owner) &&
       !may_be_trained(ensemble, "bias") && !may_be_trained(ensemble, "encoders") &&
       (!function || function->pure()));
  if (!is_unaltered_ || !is_comparable || !saved_.contains(key)) {
    return false;
  }
  try {
    const Tuning& tuning = model_.ensembles[job.ensemble];
    return !matches_saved(
        key, job.make_problem(graph, tuning, build_seed_.value_or(0), pool_).solve(job.solver));
  } catch (const ModelError&) {
    return true; // Rebuilding reports the error, with its source location.
  }
}

} // namespace nef
