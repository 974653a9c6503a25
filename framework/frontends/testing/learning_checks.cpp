#include "framework/frontends/testing/check_helpers.hpp"

#include <nef/model.hpp>
#include <nef/parts/distributions.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

namespace nef {
namespace {

using DoubleVector = std::vector<double>;

constexpr Index pre_neuron_count = 37;
constexpr Index post_neuron_count = 21;
constexpr Index dimensions = 2;

class ScopedTemporaryDirectory {
public:
  ScopedTemporaryDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "nefsim-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
      throw FileError(fmt::format("cannot create the directory '{}'", pattern));
    }
    path_ = pattern;
  }
  ScopedTemporaryDirectory(const ScopedTemporaryDirectory&) = delete;
  ScopedTemporaryDirectory& operator=(const ScopedTemporaryDirectory&) = delete;
  ~ScopedTemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& get_path() const { return path_; }

private:
  std::filesystem::path path_;
};

/// Two spiking ensembles with a common stimulus, and a connection of the kind that `rule` modifies.
class LearningModel {
public:
  explicit LearningModel(const LearningRuleType& rule) {
    const Node stimulus = model_.node("stimulus", "[0.6*sin(30*t), 0.6*cos(17*t)]");
    const Ensemble pre = model_.ensemble("pre", pre_neuron_count, dimensions);
    const Ensemble post = model_.ensemble("post", post_neuron_count, dimensions);
    model_.connect(stimulus, pre);
    model_.connect(stimulus, post, {.transform = 0.5});
    learned_connection_ =
        rule->learns() == Learns::weights
            ? model_.connect(pre.neurons(), post.neurons(),
                             {.transform = Gaussian{0, 1e-5}, .learning_rule_type = rule})
            : model_.connect(pre, post, {.transform = 0.5, .learning_rule_type = rule});
    if (const Index size = get_input_size(rule); size > 0) {
      model_.connect(stimulus[0], learned_connection_.learning_rule(),
                     {.transform = Array::filled({size, 1}, 0.5)});
    }
    matrix_probe_ = rule->learns() == Learns::encoders
                        ? model_.output("matrix", post, {.attr = "scaled_encoders"})
                        : model_.output("matrix", learned_connection_, {.attr = "weights"});
    currents_probe_ = model_.output("currents", post.neurons(), {.attr = "input"});
  }

  Simulation make_simulation(const SimulatorOptions& options = {}) const {
    return Simulation(model_, options);
  }
  const Connection& get_learned_connection() const { return learned_connection_; }

  /// Runs `step_count` steps and returns the learned matrix.
  DoubleVector run_and_get_matrix(Simulation& simulation, Index step_count) const {
    simulation.run_steps(step_count);
    const auto values = simulation.latest(matrix_probe_);
    return {values.begin(), values.end()};
  }

  /// Runs `step_count` steps and returns the learned matrix, followed by the post neurons' input
  /// currents.
  DoubleVector run_and_get_results(Simulation& simulation, Index step_count) const {
    DoubleVector results = run_and_get_matrix(simulation, step_count);
    const auto currents = simulation.latest(currents_probe_);
    results.append_range(currents);
    return results;
  }

private:
  static Index get_input_size(const LearningRuleType& rule) {
    switch (rule->input()) {
    case RuleInput::nothing:
      return 0;
    case RuleInput::scalar:
      return 1;
    case RuleInput::error:
      return rule->learns() == Learns::decoders ? dimensions : post_neuron_count;
    case RuleInput::decoded_error:
      break;
    }
    return dimensions;
  }

  Model model_;
  Connection learned_connection_;
  Probe matrix_probe_;
  Probe currents_probe_;
};

void check_model(const LearningModel& model, Index steps, Failures& failures) {
  Simulation reference_simulation = model.make_simulation();
  const DoubleVector expected = model.run_and_get_results(reference_simulation, steps);
  require(std::ranges::all_of(expected, [](double x) { return std::isfinite(x); }),
          "the learned matrix contains infinity or NaN");
  const auto run_new_simulation = [&](const SimulatorOptions& options, Index step_count) {
    Simulation simulation = model.make_simulation(options);
    return model.run_and_get_results(simulation, step_count);
  };
  const auto does_matrix_change = [&](Simulation& simulation) {
    const DoubleVector initial_matrix = model.run_and_get_matrix(simulation, 1);
    return model.run_and_get_matrix(simulation, steps) != initial_matrix;
  };

  run_check(failures, "learns", [&] {
    Simulation simulation = model.make_simulation({.precision = Precision::full});
    require(does_matrix_change(simulation), "the matrix never changes");
  });
  run_check(failures, "repeatable", [&] {
    require(run_new_simulation({}, steps) == expected, "the result differs in a second simulation");
  });
  run_check(failures, "reset", [&] {
    reference_simulation.reset();
    require(model.run_and_get_results(reference_simulation, steps) == expected,
            "the result differs after a reset");
  });
  run_check(failures, "zero rate", [&] {
    Simulation simulation = model.make_simulation({.precision = Precision::full});
    simulation.set_learning_rate(model.get_learned_connection(), 0);
    require(!does_matrix_change(simulation),
            "the matrix changes although LearningStep::learning_rate is 0");
  });
  run_check(failures, "blocks", [&] {
    require(run_new_simulation({.block_steps = 1}, steps) == expected &&
                run_new_simulation({.block_steps = 7}, steps) == expected,
            "the result depends on SimulatorOptions::block_steps");
  });
  run_check(failures, "resume", [&] {
    const ScopedTemporaryDirectory directory;
    const std::filesystem::path file = directory.get_path() / "half.npz";
    Simulation partial_simulation = model.make_simulation();
    partial_simulation.run_steps(steps / 2);
    partial_simulation.save(file);
    require(run_new_simulation({.resume = file}, steps - steps / 2) == expected,
            "the result differs after resuming from a checkpoint; keep all state in "
            "LearningStep::state");
  });
}

} // namespace

Failures check_learning_rule(const LearningRuleType& rule, Index steps) {
  if (!rule) {
    throw ModelError(ErrorCode::missing_value, "rule is empty, expected a learning rule");
  }
  if (steps < 2) {
    throw ModelError(ErrorCode::invalid_value,
                     fmt::format("steps must be at least 2, got {}", steps));
  }
  Failures failures;
  run_check(failures, "finite", [&] { check_model(LearningModel(rule), steps, failures); });
  return failures;
}

} // namespace nef
