#include "framework/graph/resolve.hpp"
#include "framework/graph/step_order.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace nef {
namespace {

/// Collects the errors that can be detected only once dt is known.
class TimestepValidator {
public:
  explicit TimestepValidator(double dt) : dt_(dt) {}

  void check(const Object& object, const Process& process, const char* key) {
    if (process) {
      collect_errors([&] {
        object.with_error_context([&] { call_with_error_key(key, [&] { process->check(dt_); }); });
      });
    }
  }

  void check(const Object& object, const Synapse& synapse, const char* key) {
    if (synapse && checked_synapses_.insert(synapse.key()).second) {
      collect_errors([&] {
        object.with_error_context(
            [&] { call_with_error_key(key, [&] { synapse->discretise(dt_); }); });
      });
    }
  }

  template <class Check> void collect_errors(const Check& action) {
    try {
      action();
    } catch (const ModelError& error) {
      diagnostics_.append_range(error.faults());
    }
  }

  void throw_collected_errors() const {
    if (!diagnostics_.empty()) {
      throw ModelError(diagnostics_);
    }
  }

private:
  double dt_;
  std::unordered_set<std::string> checked_synapses_;
  std::vector<Diagnostic> diagnostics_;
};

} // namespace

void check_locked_dt(const NetworkData& network, double dt) {
  if (network.locked_dt.value_or(dt) != dt) {
    throw ModelError(network.make_diagnostic(
        ErrorCode::conflict,
        fmt::format(
            "dt = {}, but this {} contains values that were computed for dt = {}; set dt in "
            "the model file, or before adding the network",
            dt, network.path.empty() ? "model" : "network", *network.locked_dt),
        "dt"));
  }
}

void validate(const Graph& graph) {
  Settings settings = graph.settings;
  Parameters::from_object(settings).check();

  TimestepValidator validator(settings.dt);
  for (const NetworkData& network : graph.networks) {
    validator.collect_errors([&] { check_locked_dt(network, settings.dt); });
  }
  for (const NodeData& node : graph.nodes) {
    if (const auto* process = std::get_if<Process>(&node.output)) {
      validator.check(node, *process, "output");
    }
  }
  for (const EnsembleData& ensemble : graph.ensembles) {
    validator.check(ensemble, ensemble.options.noise, "noise");
  }
  for (const ConnectionData& connection : graph.connections) {
    validator.check(connection, connection.options.synapse, "synapse");
    for (const LearningRuleType& rule : connection.options.learning_rule_type.list) {
      for (const Trace& trace : rule->traces()) {
        validator.check(connection, trace.synapse, "learning_rule_type");
      }
    }
  }
  for (const ProbeData& probe : graph.probes) {
    validator.check(probe, probe.options.synapse, "synapse");
  }
  validator.collect_errors([&] { return StepOrder(graph); });
  validator.throw_collected_errors();
}

} // namespace nef
