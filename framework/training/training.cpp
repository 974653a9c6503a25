#include <nef/training.hpp>

#include "framework/graph/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nef {
namespace {

constexpr double max_trial_count = 1e12;

const ProbeData& find_probe(const Graph& graph, const std::string& name, const char* key) {
  const auto found = graph.probe_ids.find(name);
  if (found == graph.probe_ids.end()) {
    std::vector<std::string> known_names(graph.probes.size());
    std::ranges::transform(graph.probes, known_names.begin(), &ProbeData::path);
    throw ModelError(
        ErrorCode::unknown_name,
        fmt::format("the loss's {} must name a probe, but there is no probe '{}'; {}", key, name,
                    known_names.empty() ? "add one" : format_suggestion(name, known_names)),
        key);
  }
  return graph.probes[found->second];
}

void check_loss(Loss loss, const Graph& graph) {
  Parameters::from_object(loss).find("skip")->check();
  const Index output_size = count_elements(find_probe(graph, loss.output, "output").shape);
  const Index target_size = count_elements(find_probe(graph, loss.target, "target").shape);
  if (output_size != target_size) {
    throw ModelError(ErrorCode::shape_mismatch,
                     fmt::format("the loss's output '{}' has size {}, but its target '{}' has size "
                                 "{}; make the sizes equal",
                                 loss.output, output_size, loss.target, target_size),
                     "target");
  }
  if (loss.output == loss.target) {
    throw ModelError(ErrorCode::conflict,
                     fmt::format("the loss's output and target are both '{}'; set target to a "
                                 "probe of the expected values",
                                 loss.output),
                     "target");
  }
}

} // namespace

void Loss::declare(Parameters& parameters) {
  parameters.add("output", output, "The name of the probe that records the model's output.")
      .required();
  parameters.add("target", target, "The name of the probe that records the expected output.")
      .required();
  parameters
      .add("skip", skip, "The number of steps at the start of each trial that the loss excludes.")
      .at_least(0);
}

void Schedule::declare(Parameters& parameters) {
  parameters.add("type", type, "The shape of the learning rate decay.")
      .one_of({"constant", "cosine", "linear"});
  parameters
      .add("warmup", warmup,
           "The number of initial updates over which the learning rate rises linearly.")
      .at_least(0);
  parameters.add("hold", hold, "The fraction of the updates before the decay starts.")
      .at_least(0)
      .at_most(1);
  parameters
      .add("final", final, "The final learning rate, as a fraction of the base learning rate.")
      .at_least(0)
      .at_most(1);
}

double Schedule::get_scale(Index update_index, Index update_count) const {
  const double warmup_factor =
      update_index < warmup ? static_cast<double>(update_index + 1) / warmup : 1;
  const double fraction =
      static_cast<double>(update_index) / std::max(update_count, update_index + 1);
  if (type == "constant" || fraction <= hold) {
    return warmup_factor;
  }
  const double progress = (fraction - hold) / (1 - hold);
  const double decay_factor =
      type == "cosine" ? (1 + std::cos(std::numbers::pi * progress)) / 2 : 1 - progress;
  return warmup_factor * (final + (1 - final) * decay_factor);
}

void Training::declare(Parameters& parameters) {
  parameters
      .add("steps", steps,
           "The number of steps in a trial. Defaults to the model's time, or to the length of a "
           "recording.")
      .at_least(1);
  parameters
      .add("trials", trials,
           "The number of training trials. Defaults to 1000, or to the recording count if that is "
           "greater.")
      .at_least(0)
      .at_most(max_trial_count);
  parameters.add("batch", batch, "The number of trials in each update.")
      .at_least(1)
      .at_most(max_signal_size);
  parameters.add("optimizer", optimizer,
                 "The algorithm that computes parameter updates from gradients.");
  parameters
      .add(
          "clip", clip,
          "The maximum norm of the gradient over all parameters. A larger gradient is scaled down.")
      .above(0);
  parameters.add(
      "relative", relative,
      "Whether each parameter's learning rate is multiplied by the RMS of its initial values.");
  parameters
      .add("test_trials", test_trials,
           "The number of evaluation trials. Defaults to the recording count of a data set, or "
           "else to 100.")
      .at_least(1)
      .at_most(max_signal_size);
}

Training get_training_config(const Network& model) {
  const std::shared_ptr<const Training> training = model.graph()->settings.train;
  if (!training) {
    throw ModelError(ErrorCode::missing_value,
                     "the model has no train section; add one such as 'train: {loss: {output: "
                     "PROBE, target: PROBE}, trials: 1000}'",
                     "train");
  }
  return *training;
}

void validate(const Training& training, const Graph& graph) {
  Training copy = training;
  Object{.path = "train", .origin = training.origin}.with_error_context([&] {
    Parameters::from_object(copy).check();
    Parameters::from_object(copy.schedule).check();
    if (!copy.optimizer) {
      throw ModelError(ErrorCode::missing_value,
                       "optimizer is empty; set an optimizer such as Adam", "optimizer");
    }
    if (copy.schedule.type == "constant" && (copy.schedule.hold != 0 || copy.schedule.final != 0)) {
      throw ModelError(ErrorCode::conflict,
                       fmt::format("a constant schedule requires hold = 0 and final = 0, got {} "
                                   "and {}; set type to cosine or linear",
                                   copy.schedule.hold, copy.schedule.final),
                       "schedule");
    }
  });
  Object{.path = "train", .origin = training.loss.origin}.with_error_context(
      [&] { check_loss(training.loss, graph); });
}

} // namespace nef
