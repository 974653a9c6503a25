#include "tests/unit/training/training_test.hpp"

#include <nef/array_file.hpp>

#include <fmt/core.h>

namespace nef::test {
namespace {

/// Generates a chain of ensembles and expression nodes, with additional random connections that
/// may be recurrent.
class RandomGraphGenerator {
public:
  RandomGraphGenerator(Index seed, std::vector<std::string> neuron_types)
      : random_(seed), seed_(seed), neuron_types_(std::move(neuron_types)) {}

  std::string generate_yaml() {
    constexpr Index chain_length = 4;
    for (Index i = 0; i < chain_length; ++i) {
      add_object(i);
    }
    add_connection(0, 1, false, true);
    for (Index i = 1; i <= chain_length; ++i) {
      add_connection(i, i + 1, false, i == chain_length);
      const Index pre = random_.below(chain_length + 1);
      const Index post = 1 + random_.below(chain_length);
      add_connection(pre, post, pre >= post, false);
    }
    return fmt::format(R"(
seed: {}
dt: 0.01
defaults: {{ensemble: {{dimensions: 3, radius: 1.5, n_eval_points: 60, gain: {{type: Uniform, low: 0.5, high: 2}}, bias: {{type: Uniform, low: 0.5, high: 1.5}}}}}}
nodes:
  o0: {{output: {{type: WhiteNoise, scale: false}}, size_out: 3}}
  o5: {{size_in: 3}}
  expected: {{output: "[sin(9*t), t, 0.3]"}}
{}ensembles:
  unused: {{n_neurons: 2, trainable: [bias]}}
{}connections:
{}probes:
  out: {{target: o5, synapse: {}}}
  expected: expected
train: {{loss: {{output: out, target: expected}}, steps: 14, batch: {}}}
)",
                       seed_, nodes_, ensembles_, connections_, draw_synapse(false),
                       1 + random_.below(8));
  }

private:
  std::string draw_choice(const std::vector<std::string>& choices) {
    return choices[random_.below(std::ssize(choices))];
  }

  std::string draw_synapse(bool is_required) {
    return !is_required && random_.below(2) == 0
               ? "none"
               : draw_choice(
                     {"0", "0.02", "{type: Alpha, tau: 0.01}", "{type: Triangle, t: 0.04}"});
  }

  void add_object(Index i) {
    neuron_counts_.push_back(i == 1 || random_.below(3) > 0 ? 4 + random_.below(30) : 0);
    if (neuron_counts_.back() > 0) {
      ensembles_ += fmt::format("  o{}: {{n_neurons: {}, neuron_type: {}, trainable: {}}}\n", i + 1,
                                neuron_counts_.back(), draw_choice(neuron_types_),
                                draw_choice({"[bias]", "[encoders]", "[bias, encoders]"}));
    } else {
      nodes_ +=
          fmt::format("  o{}: {{size_in: 3, output: \"{}\"}}\n", i + 1,
                      draw_choice({"tanh(x) + t", "[x[0]*x[1], sin(x[2]), x[0]]", "x[::-1]"}));
    }
  }

  std::string draw_endpoint(Index object) {
    const bool has_neurons = object < std::ssize(neuron_counts_) && neuron_counts_[object] > 0;
    return fmt::format("\"o{}{}\"", object,
                       has_neurons && random_.below(2) == 0
                           ? draw_choice({".neurons", ".neurons[1:4]", ".neurons[::2]"})
                           : draw_choice({"", "", "[1:]", "[[2, 0]]"}));
  }

  void add_connection(Index pre, Index post, bool is_feedback, bool trainable) {
    const std::string pre_endpoint = draw_endpoint(pre);
    const bool from_neurons = pre_endpoint.find("neurons") != std::string::npos;
    connections_ +=
        fmt::format("  - {{pre: {}, post: {}, synapse: {}, trainable: {}, {}transform: {{type: "
                    "Gaussian, std: 0.3}}}}\n",
                    pre_endpoint, draw_endpoint(post), draw_synapse(is_feedback),
                    trainable || random_.below(2) == 0,
                    pre > 0 && !from_neurons && random_.below(2) == 0 ? "function: sin(x), " : "");
  }

  Random random_;
  Index seed_;
  std::vector<std::string> neuron_types_;
  std::vector<Index> neuron_counts_{0};
  std::string nodes_;
  std::string ensembles_;
  std::string connections_;
};

/// Neuron types with rates near 1, so that recurrent dynamics are not chaotic.
const std::vector<std::string> rate_types{"{type: Tanh, tau_ref: 0.5}",
                                          "{type: Sigmoid, tau_ref: 0.5}", "ReLU", "LeakyReLU"};

/// Compares the gradient with a central difference along a random direction in each parameter.
void expect_matches_finite_differences(const std::string& yaml) {
  SCOPED_TRACE(yaml);
  constexpr double step = 1e-7;
  const Trials trials{.first = 2, .count = 3};
  Trainer trainer(parse_training_model(yaml), double_precision_options);
  const NamedArrays gradients = trainer.gradients(trials);
  Random random(1);
  for (const auto& [name, values] : trainer.parameters()) {
    std::vector<double> direction(values.size());
    random.fill_normal(direction);
    double analytic_slope = 0;
    double numerical_slope = 0;
    for (const double sign : {1, -1}) {
      Array perturbed = values;
      for (Index i = 0; i < values.size(); ++i) {
        perturbed.edit()[i] += sign * step * direction[i];
        analytic_slope += gradients.at(name)[i] * direction[i] / 2;
      }
      trainer.set_parameter(name, perturbed);
      numerical_slope += sign * trainer.loss(trials) / (2 * step);
    }
    trainer.set_parameter(name, values);
    EXPECT_NEAR(analytic_slope, numerical_slope,
                1e-5 * std::abs(numerical_slope) + 2e-8 * trainer.loss(trials))
        << name;
  }
}

TEST(GradientTest, MatchesFiniteDifferencesOnRandomGraphs) {
  std::vector<std::string> types = rate_types;
  types.emplace_back("{type: LIF, amplitude: 0.02}");
  for (Index seed = 0; seed < 60; ++seed) {
    expect_matches_finite_differences(RandomGraphGenerator(seed, types).generate_yaml());
  }
}

TEST(GradientTest, ForwardPassMatchesSimulation) {
  for (Index seed = 0; seed < 60; ++seed) {
    const std::string yaml = RandomGraphGenerator(seed, rate_types).generate_yaml();
    const Network model = parse_training_model(yaml);
    Simulation simulation(model, {.precision = Precision::full, .threads = 1});
    simulation.run_steps(14);
    const ConstRows actual = simulation.samples(model.find_probe("out"));
    const ConstRows expected = simulation.samples(model.find_probe("expected"));
    double loss = 0;
    for (Index i = 0; i < actual.rows * 3; ++i) {
      loss += std::pow(actual(i / 3, i % 3) - expected(i / 3, i % 3), 2) / (actual.rows * 3.0);
    }
    EXPECT_NEAR(Trainer(model, double_precision_options).loss({0, 1}), loss, 1e-11 * loss) << yaml;
    EXPECT_NEAR(Trainer(model).loss({0, 1}), loss, 1e-4 * loss) << yaml;
  }
}

std::string make_chain_yaml(const std::string& node, const std::string& connection = "") {
  return fmt::format(R"(
params: {{M: [[1, 2, -1], [0.5, 0, 3]]}}
nodes:
  u: {{output: {{type: WhiteNoise, dist: {{type: Uniform, low: 0.2, high: 0.9}}, scale: false}}, size_out: 3}}
  f: {{size_in: 3, {}}}
  g: {{size_in: 3}}
  zero: {{output: 0}}
connections:
  - {{pre: u, post: g, synapse: none, trainable: true}}
  - {{pre: g, post: f, synapse: none, {}}}
probes: {{out: "f[0]", zero: zero}}
train: {{loss: {{output: out, target: zero}}, steps: 6}}
)",
                     node, connection);
}

TEST(GradientTest, PropagatesThroughAllExpressionOperations) {
  for (const char* expression :
       {"x[0] - x[1]/x[2]", "sum(-abs(x - 0.5))", "prod(sqrt(x))", "sum(exp(x) + expm1(x))",
        "sum(log(x) + log1p(x) + log2(x) + log10(x))", "sum(sin(x)*cos(x)*tan(x))",
        "arcsin(x[0]) + arccos(x[1]) + arctan(x[2])", "sum(sinh(x) + cosh(x)*tanh(x))",
        "x[0]**x[1] + (-x[2])**3", "arctan2(x[0], x[1])*hypot(x[1], x[2])", "max(x) + 2*min(x)",
        "sum(max(x, 0.5) + min(x[0], x) + clip(x, 0.4, 0.7))", "x[0] % x[1] + floor(3*x[2])",
        "x[0] if x[1] > 0.5 else x[2]**2", "norm(M @ x) + dot(x, x)", "x[argmax(x)]*t/dt",
        "sum([x[1:], x[0]*x]**2)", "sqrt(x[0] - 0.5) if x[0] > 0.5 else x[1]"}) {
    expect_matches_finite_differences(make_chain_yaml(fmt::format("output: \"{}\"", expression)));
  }
}

TEST(GradientTest, PropagatesThroughSparseTransform) {
  expect_matches_finite_differences(make_chain_yaml(
      "label: f",
      "transform: {type: Sparse, shape: [3, 3], indices: [[0, 1], [0, 2]], init: [2, -1]}"));
}

TEST(GradientTest, PropagatesThroughTrainableTarget) {
  expect_matches_finite_differences(R"(
nodes: {u: {output: "[sin(300*t), 1]"}}
ensembles: {a: {n_neurons: 20, dimensions: 2, neuron_type: Tanh, max_rates: 0.9, trainable: [bias, encoders]}}
connections: [{pre: u, post: a}]
probes:
  rates: {target: a.neurons, sample_every: 0.003}
  currents: {target: a.neurons, attr: input}
train: {loss: {output: rates, target: currents, skip: 4}, steps: 20}
)");
}

/// The neuron count exceeds the block size, the step count exceeds the chunk size, and each batch
/// has several trials.
TEST(GradientTest, IsAccurateForLargeRecurrentNetworkInBothPrecisions) {
  const std::string yaml = R"(
dt: 1
networks: {rnn: {file: models/place_cell_network.yaml, params: {n: 450, size: 5}}}
probes: {places: rnn.places.neurons, target: rnn.target}
train: {loss: {output: places, target: target}, steps: 70, batch: 8}
)";
  expect_matches_finite_differences(yaml);
  const NamedArrays single_precision_gradients =
      Trainer(parse_training_model(yaml)).gradients({0, 1});
  for (const auto& [name, expected] :
       Trainer(parse_training_model(yaml), double_precision_options).gradients({0, 1})) {
    EXPECT_LT(compute_max_relative_error(single_precision_gradients.at(name), expected), 1e-4)
        << name;
  }
}

TEST(GradientTest, TenAdamUpdatesMatchPyTorch) {
  const NamedArrays reference = read_npz("tests/unit/training/pytorch_reference.npz");
  Trainer trainer(parse_training_model(R"(
dt: 1
defaults:
  ensemble: {dimensions: 1, gain: 1, bias: 0, trainable: [bias]}
  connection: {synapse: none, transform: {type: Gaussian}, trainable: true}
nodes:
  u: {output: {type: Playback, data: {file: tests/unit/training/pytorch_reference.npz, key: inputs}}}
  y: {output: {type: Playback, data: {file: tests/unit/training/pytorch_reference.npz, key: targets}}}
  one: {output: 1}
ensembles:
  hidden: {n_neurons: 20, neuron_type: ReLU}
  places: {n_neurons: 9, neuron_type: LeakyReLU}
connections:
  - {name: input, pre: u, post: hidden.neurons}
  - {name: offset, pre: one, post: hidden.neurons}
  - {name: recurrent, pre: hidden.neurons, post: hidden.neurons, synapse: 0}
  - {name: readout, pre: hidden.neurons, post: places.neurons}
probes: {places: places.neurons, y: y}
train: {loss: {output: places, target: y}, steps: 24, trials: 20, batch: 2, optimizer: {type: Adam, learning_rate: 0.01}}
)"),
                  double_precision_options);
  ASSERT_EQ(trainer.parameters().size(), 6);
  for (const auto& parameter : trainer.parameters()) {
    trainer.set_parameter(parameter.first, reference.at("before/" + parameter.first));
  }
  double max_error = 0;
  for (const double loss : reference.at("losses").values()) {
    max_error = std::max(max_error, std::abs(trainer.update() / loss - 1));
  }
  EXPECT_TRUE(trainer.finished());
  for (const auto& [name, values] : trainer.parameters()) {
    max_error =
        std::max(max_error, compute_max_relative_error(values, reference.at("after/" + name)));
  }
  RecordProperty("relative_error", fmt::format("{}", max_error));
  EXPECT_LT(max_error, 1e-9);
}

} // namespace
} // namespace nef::test
