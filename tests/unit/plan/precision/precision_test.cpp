#include "framework/plan/precision.hpp"
#include "tests/support/samples.hpp"

#include <nef/model.hpp>
#include <nef/state_rounding.hpp>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

namespace nef::test {
namespace {

using Paths = std::set<std::string>;

Network parse_yaml(std::string_view yaml) {
  return parse_model(yaml, "precision.yaml", standard_catalogue());
}

/// Returns the paths of the ensembles, and of the connections with large fixed transforms, that are
/// marked for double precision.
Paths find_double_precision_paths(const Network& network) {
  ThreadPool pool(1);
  const BuiltModel model = build(network.graph(), 0, pool);
  Plan plan = make_plan(model);
  mark_double_precision(plan);
  Paths paths;
  for (const Operation& operation : plan.operations) {
    const auto* neurons = operation.as<NeuronOp>();
    const auto* transform = operation.as<TransformOp>();
    const auto* product = operation.as<MatrixOp>();
    const PlanMatrix* matrix = product != nullptr ? &plan.matrices[product->matrix] : nullptr;
    if ((neurons != nullptr && neurons->needs_double) ||
        (transform != nullptr && transform->needs_double) ||
        (matrix != nullptr && matrix->needs_double && !matrix->is_plastic &&
         matrix->values.size() > 1024)) {
      paths.insert(model.graph->get_object(operation.owner.kind, operation.owner.id).path);
    }
  }
  return paths;
}

Array run_and_get_last_probe(const Network& model, Precision precision = Precision::single) {
  Simulation simulation(model, {.precision = precision, .threads = 1});
  simulation.run(model.graph()->settings.time);
  return drain_probe_samples(simulation).back();
}

/// Expects the default precision to match double precision within 1e-4 of the max absolute value.
void expect_matches_double(std::string_view yaml) {
  SCOPED_TRACE(yaml);
  const Network model = parse_yaml(yaml);
  const Array actual = run_and_get_last_probe(model);
  const Array expected = run_and_get_last_probe(model, Precision::full);
  double scale = 0;
  double error = 0;
  for (Index i = 0; i < expected.size(); ++i) {
    scale = std::max(scale, std::abs(expected[i]));
    error = std::max(error, std::abs(actual[i] - expected[i]));
  }
  EXPECT_GT(scale, 0);
  EXPECT_LE(error, 1e-4 * scale);
}

Index count_spikes(std::string_view yaml) {
  const Array spikes = run_and_get_last_probe(parse_yaml(yaml));
  return spikes.size() - std::ranges::count(spikes.values(), 0.0);
}

TEST(PrecisionTest, PreservesSlowDecayOfLinearLoops) {
  // Each transform scales a constant vector by 0.99999998, which rounds to 1 as a float.
  for (const char* transform :
       {"0.99999998*ones([256, 256])/256",
        "{type: Convolution, n_filters: 16, input_shape: [16, 16], kernel_size: [1], "
        "init: 0.99999998/16}"}) {
    const Array state = run_and_get_last_probe(parse_yaml(fmt::format(R"yaml(
      dt: 1
      time: 2001
      nodes: {{impulse: {{output: "ones(256)*(t < 1.5)"}}, state: {{size_in: 256}}}}
      connections:
        - {{pre: impulse, post: state, synapse: none}}
        - pre: state
          post: state
          synapse: 0
          transform: {}
      probes: {{p: {{target: "state[3]", sample_every: 2001}}}})yaml",
                                                                      transform)));
    EXPECT_NEAR(state[0], std::pow(0.99999998, 2000), 1e-10) << transform;
  }
}

TEST(PrecisionTest, UsesDoubleOnlyForMapsInsideLinearLoop) {
  EXPECT_EQ(find_double_precision_paths(parse_yaml(R"yaml(
    defaults: {connection: {transform: {type: Gaussian, mean: 0, std: 0.05}}}
    nodes: {u: {output: "sin(t*arange(50))"}, state: {size_in: 50}, out: {size_in: 50}}
    connections:
      - {name: before, pre: u, post: state}
      - {name: dense, pre: state, post: state}
      - {name: sparse, pre: state, post: state, transform: {type: Sparse, indices: [[0, 1]], init: 1}}
      - {name: after, pre: state, post: out}
    probes: {p: out})yaml")),
            (Paths{"dense", "sparse"}));
}

TEST(PrecisionTest, PreservesSlowDecayThroughLinearNeurons) {
  for (const char* type : {"ReLU", "LeakyReLU"}) {
    const Array rate = run_and_get_last_probe(parse_yaml(fmt::format(R"yaml(
      dt: 1
      time: 20001
      nodes: {{impulse: {{output: "1*(t < 1.5)"}}}}
      ensembles: {{a: {{n_neurons: 1, dimensions: 1, gain: 1, bias: 0, neuron_type: {}}}}}
      connections:
        - {{pre: impulse, post: a.neurons, synapse: none}}
        - {{pre: a.neurons, post: a.neurons, synapse: 0, transform: 0.99999998}}
      probes: {{p: {{target: a.neurons, sample_every: 20001}}}})yaml",
                                                                     type)));
    EXPECT_NEAR(rate[0], std::pow(0.99999998, 20000), 1e-10) << type;
  }
}

TEST(PrecisionTest, MatchesDoubleWithIllConditionedDecoders) {
  for (const char* connection :
       {"post: out", "post: out, writable: true", "post: b", "post: out, eval_points: points"}) {
    expect_matches_double(fmt::format(R"yaml(
      time: 0.1
      params: {{points: {{shape: [200, 1], formula: i/800}}}}
      nodes: {{u: {{output: 0.125 + 0.1*sin(60*t)}}, out: {{size_in: 1}}}}
      ensembles:
        a: {{n_neurons: 60, dimensions: 1, neuron_type: Tanh}}
        b: {{n_neurons: 30, dimensions: 1, neuron_type: ReLU}}
      connections:
        - {{pre: u, post: a, synapse: none}}
        - {{pre: a, synapse: none, function: sign(x - 0.1), solver: {{type: Lstsq, rcond: 1e-12}}, {}}}
        - {{pre: b, post: out, synapse: none}}
      probes: {{p: out}})yaml",
                                      connection));
  }
}

TEST(PrecisionTest, MatchesDoubleWithIllConditionedFullWeights) {
  expect_matches_double(R"yaml(
    time: 0.1
    nodes: {u: {output: sin(60*t)}}
    ensembles:
      a: {n_neurons: 60, dimensions: 1, neuron_type: Tanh}
      b: {n_neurons: 30, dimensions: 1, neuron_type: ReLU}
    connections:
      - {pre: u, post: a, synapse: none}
      - {pre: a, post: b, function: sign(x), solver: {type: Lstsq, rcond: 1e-11, weights: true}}
    probes: {p: b.neurons})yaml");
}

TEST(PrecisionTest, MatchesDoubleWhenTransformCancelsOffset) {
  for (const char* transform : {"eye(256) - 1/256", "{type: Convolution, n_filters: 16, "
                                                    "input_shape: [16, 16], kernel_size: [1], "
                                                    "init: kernel}"}) {
    expect_matches_double(fmt::format(R"yaml(
      time: 0.01
      params: {{kernel: {{shape: [1, 16, 16], formula: (-1)**j}}}}
      nodes: {{u: {{output: "1e6 + sin(100*t*arange(256))"}}, out: {{size_in: 256}}}}
      connections:
        - pre: u
          post: out
          transform: {}
      probes: {{p: out}})yaml",
                                      transform));
  }
}

TEST(PrecisionTest, MatchesDoubleWhenLaterSumCancelsMatrixOutput) {
  expect_matches_double(R"yaml(
    time: 0.01
    params: {w: {shape: [40, 40], formula: sin(i*j + i + 1)}}
    nodes: {u: {output: "cos(100*t*arange(40))"}, out: {size_in: 40}}
    connections:
      - {pre: u, post: out, transform: w*(1 + 1e-6)}
      - {pre: u, post: out, transform: -w}
    probes: {p: out})yaml");
}

TEST(PrecisionTest, MatchesDoubleBeyondFloatRange) {
  for (const auto& [input, weight] :
       {std::pair{1e45, 1.0}, {1e-45, 1.0}, {1.0, 1e45}, {1.0, 1e-45}}) {
    expect_matches_double(fmt::format(R"yaml(
      time: 0.01
      nodes: {{u: {{output: "{0:e}*cos(t*arange(40))"}}, out: {{size_in: 40}}}}
      connections: [{{pre: u, post: out, transform: "{1:e}*(1 + eye(40))"}}]
      probes: {{p: out}})yaml",
                                      input, weight));
    expect_matches_double(fmt::format(R"yaml(
      time: 0.02
      nodes: {{u: {{output: "{0:e}*cos(100*t)"}}, out: {{size_in: 1}}}}
      ensembles: {{a: {{n_neurons: 20, dimensions: 1, radius: {0:e}, neuron_type: LIFRate}}}}
      connections: [{{pre: u, post: a}}, {{pre: a, post: out, function: "{1:e}*x"}}]
      probes: {{p: out}})yaml",
                                      input, weight));
  }
}

TEST(PrecisionTest, FiresLifJustAboveThreshold) {
  // The first spike is at tau_rc ln(J / (J - 1)), and the second is after the end of the run.
  EXPECT_EQ(count_spikes(R"yaml(
    time: 0.4 # 0.02 ln(1e7) = 0.32
    ensembles: {a: {n_neurons: 1, dimensions: 1, gain: 5, bias: 1.0000001, neuron_type: {type: LIF, initial_state: {voltage: 0}}}}
    probes: {p: a.neurons})yaml"),
            1);
  EXPECT_EQ(count_spikes(R"yaml(
    time: 60 # 5 ln(5e4) = 54
    nodes: {u: {output: 0.100002}}
    ensembles: {a: {n_neurons: 1, dimensions: 1, gain: 10, bias: 0, neuron_type: {type: LIF, tau_rc: 5, initial_state: {voltage: 0}}}}
    connections: [{pre: u, post: a.neurons, synapse: none}]
    probes: {p: a.neurons})yaml"),
            1);
}

TEST(PrecisionTest, FiresWhenConstantInputHoldsNeuronAtThreshold) {
  EXPECT_EQ(count_spikes(R"yaml(
    time: 0.6 # 0.02 ln(1e7) = 0.32
    nodes: {u: {output: 0.25}}
    ensembles: {a: {n_neurons: 1, dimensions: 1, encoders: 1, gain: 8, bias: -1 + 1e-7, neuron_type: {type: LIF, initial_state: {voltage: 0}}}}
    connections: [{pre: u, post: a}]
    probes: {p: a.neurons})yaml"),
            1);
  EXPECT_EQ(count_spikes(R"yaml(
    time: 6 # 1e-4 / 2e-5 = 5
    nodes: {u: {output: 2e-7}}
    ensembles: {a: {n_neurons: 1, dimensions: 1, gain: 100, bias: 0, neuron_type: {type: SpikingRectifiedLinear, initial_state: {voltage: 0.9999}}}}
    connections: [{pre: u, post: a.neurons}]
    probes: {p: a.neurons})yaml"),
            1);
}

TEST(PrecisionTest, IntegratesRatesBelowFloatResolution) {
  // Each step adds 2e-8 to the voltage, which reaches 1 after 5 s.
  for (const char* type : {"SpikingRectifiedLinear", "RegularSpiking, base_type: ReLU"}) {
    EXPECT_EQ(count_spikes(fmt::format(R"yaml(
      time: 6
      ensembles: {{a: {{n_neurons: 1, dimensions: 1, gain: 1, bias: 2e-5,
                       neuron_type: {{type: {}, initial_state: {{voltage: 0.9999}}}}}}}}
      probes: {{p: a.neurons}})yaml",
                                       type)),
              1)
        << type;
  }
}

TEST(PrecisionTest, MatchesDoubleForIzhikevichVoltages) {
  expect_matches_double(R"yaml(
    time: 2
    ensembles: {a: {n_neurons: 3, dimensions: 1, gain: 1, bias: [5, 11, 23], neuron_type: Izhikevich}}
    probes: {p: {target: a.neurons, attr: voltage}})yaml");
}

struct UndeclaredDynamics : NeuronDynamics {
  std::vector<std::string> variables() const override { return {"value"}; }
  void step(const NeuronTile<float>& /*tile*/) const override {}
  void step(const NeuronTile<double>& /*tile*/) const override {}
};

struct DeclaredDynamics final : UndeclaredDynamics, StateRounding {
  explicit DeclaredDynamics(double step_count) : steps(step_count) {}
  double get_accumulation_steps(double /*current*/, double /*rate*/) const override {
    return steps;
  }
  double steps;
};

struct StatefulNeuron : NeuronModel {
  static constexpr About about{"StatefulNeuron", "Implements StateRounding if tau is nonzero."};
  double tau = 0;

  void declare(Parameters& parameters) { parameters.add("tau", tau, "In seconds."); }
  double rate(double current) const override { return std::max(current, 0.0); }
  std::unique_ptr<NeuronDynamics> dynamics(const NeuronContext& context) const override {
    if (tau == 0) {
      return std::make_unique<UndeclaredDynamics>();
    }
    return std::make_unique<DeclaredDynamics>(tau / context.dt);
  }
};

TEST(PrecisionTest, FollowsPluginDeclaration) {
  Model model;
  const Node input = model.node("input", "sin(t)");
  for (const auto& [name, tau] : {std::pair{"undeclared", 0.0}, {"fast", 0.01}, {"slow", 100.0}}) {
    StatefulNeuron type;
    type.tau = tau;
    model.connect(input, model.ensemble(name, 10, 1, {.neuron_type = type}));
  }
  EXPECT_EQ(find_double_precision_paths(model), (Paths{"undeclared", "slow"}));
}

TEST(PrecisionTest, KeepsTypicalModelsInSinglePrecision) {
  for (const double dt : {1e-3, 1e-4}) {
    for (const double reg : {0.1, 0.01}) {
      EXPECT_EQ(find_double_precision_paths(parse_yaml(fmt::format(R"yaml(
        dt: {0}
        defaults: {{connection: {{solver: {{type: LstsqL2, reg: {1}}}}}}}
        nodes: {{u: {{output: "sin(t*arange(1, 9))"}}, out: {{size_in: 1}}}}
        ensembles:
          memory: {{n_neurons: 200, dimensions: 8}}
          scalar: {{n_neurons: 100, dimensions: 1, intercepts: {{type: Uniform, low: -1, high: 1}}}}
          gate: {{n_neurons: 50, dimensions: 1, intercepts: 0, encoders: 1}}
          rates: {{n_neurons: 100, dimensions: 2, radius: 30, neuron_type: LIFRate}}
          rectifiers: {{n_neurons: 50, dimensions: 1, neuron_type: SpikingRectifiedLinear}}
        connections:
          - {{pre: u, post: memory}}
          - {{pre: memory, post: memory, synapse: 0.1}}
          - {{pre: memory, post: scalar, function: "x[0]*x[1]"}}
          - {{pre: scalar, post: gate, function: sign(x), solver: {{type: LstsqL2, reg: {1}, weights: true}}}}
          - {{pre: gate, post: memory.neurons, transform: "-ones([200, 1])"}}
          - {{pre: scalar, post: rates, function: "[x**2, 1]"}}
          - {{pre: rates, post: rates}}
          - {{pre: "rates[0]", post: rectifiers}}
          - {{pre: rectifiers, post: out}}
        probes: {{p: out}})yaml",
                                                                   dt, reg))),
                Paths{})
          << "dt = " << dt << ", reg = " << reg;
    }
  }
}

TEST(SlowPrecisionTest, KeepsBenchmarksInSinglePrecision) {
  for (const std::string name : {"convolution", "geometric", "learning", "lorenz", "memory",
                                 "rates", "selection", "small"}) {
    EXPECT_EQ(find_double_precision_paths(Model::load("tests/benchmarks/" + name + ".yaml")),
              Paths{})
        << name;
  }
}

} // namespace
} // namespace nef::test
